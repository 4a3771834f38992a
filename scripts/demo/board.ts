/** What a person would see of one issue on GitHub. */
import { STATUS_MARKER } from "../../src/core/names.ts";
import type { PullView, Simulator } from "../../tests/simulator/index.ts";

export interface Board {
  /** The `factory/` label, without that prefix. */
  stage: string | undefined;
  closed: boolean;
  status: string;
  /** Factory's other comments, oldest first. */
  said: string[];
  pull: PullView | undefined;
}

export function boardOf({ repository, botLogin }: Simulator, number: number): Board {
  const { labels, comments, state } = repository.issue(number);
  const ours = comments.filter(({ author }) => author === botLogin).map(({ body }) => body);
  return {
    stage: labels.find((label) => label.startsWith("factory/"))?.slice("factory/".length),
    closed: state === "closed",
    status: plain(ours.find((body) => body.includes(STATUS_MARKER)) ?? ""),
    said: ours.filter((body) => !body.includes(STATUS_MARKER)).map(plain),
    pull: repository.pulls().findLast(({ branch }) => branch === `factory/issue-${number}`),
  };
}

/** Without the Markdown that only gets in the way in a terminal. */
export function plain(markdown: string): string {
  return markdown.replace(/<!-- factory:.*?-->|\*\*/g, "").trim();
}
