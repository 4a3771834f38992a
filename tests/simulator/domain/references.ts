import type { Account, Issue, Item, Pull, Repository } from "../state/model.ts";
import { findRepository } from "./repositories.ts";
import { record } from "./timeline.ts";

const NAME = String.raw`(?<![\w.-])[\w.-]+/[\w.-]+`;
const REFERENCE = String.raw`(?:https?://[^/\s]+/(${NAME})/(?:issues|pull)/|(${NAME})#|(?<!\w)(?:#|GH-))(\d+)\b`;
const MENTION = new RegExp(REFERENCE, "gi");
const CLOSING = new RegExp(String.raw`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+${REFERENCE}`, "gi");

function itemsIn(repository: Repository, text: string, pattern: RegExp): Item[] {
  return [...text.matchAll(pattern)].flatMap(([, inUrl, inText, number]) => {
    const name = inUrl ?? inText;
    return (name ? findRepository(repository.hub, name) : repository)?.items.get(Number(number)) ?? [];
  });
}

/** GitHub links nothing inside code or HTML comments. */
function prose(markdown: string): string {
  return markdown.replace(/(`+)[\s\S]*?\1|<!--[\s\S]*?-->/g, "\0");
}

export function issuesClosedByText(repository: Repository, text: string): Issue[] {
  return [...new Set(itemsIn(repository, text, CLOSING))].filter((item) => item.type === "Issue");
}

export function issuesClosedBy(pull: Pull): Issue[] {
  if (pull.baseRef !== pull.repository.defaultBranch) return [];
  return issuesClosedByText(pull.repository, prose(pull.body));
}

/** A mention shows once in the target's timeline. It sends no webhook, and leaves `updated_at` alone. */
export function crossReference(source: Item, actor: Account, markdown: string): void {
  for (const target of itemsIn(source.repository, prose(markdown), MENTION)) {
    const known = target.events.some(
      (event) => event.type === "CrossReferencedEvent" && event.source === source,
    );
    if (target !== source && !known) record(target, actor, { type: "CrossReferencedEvent", source });
  }
}
