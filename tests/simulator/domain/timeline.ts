import { issueJson } from "../json/issues.ts";
import { pullJson } from "../json/pulls.ts";
import type { Account, EventDetail, Item, Repository, Text, TimelineEvent } from "../state/model.ts";

export function touch(item: Item): void {
  item.updatedAt = item.repository.hub.now();
}

export function record(item: Item, actor: Account, detail: EventDetail): void {
  const { hub } = item.repository;
  item.events.push(hub.create<TimelineEvent>({ ...detail, item, actor, createdAt: hub.now() }));
}

/** Sends `issues` or `pull_request`, and moves `updated_at`. */
export function announce(item: Item, actor: Account, action: string, extra: object = {}): void {
  touch(item);
  const event = item.type === "Issue" ? "issues" : "pull_request";
  const subject = () =>
    item.type === "Issue"
      ? { issue: issueJson(item) }
      : { number: item.number, pull_request: pullJson(item) };
  item.repository.hub.emit(
    "webhook",
    event,
    () => ({ action, ...subject(), ...extra }),
    actor,
    item.repository,
  );
}

export function newText(repository: Repository, author: Account, body: string) {
  const now = repository.hub.now();
  return { repository, author, body, createdAt: now, updatedAt: now, edits: [], reactions: [] };
}

/** Returns the webhook's `changes`, or undefined if the text is the same. */
export function editText(text: Text, editor: Account, body: string): { body: { from: string } } | undefined {
  if (body === text.body) return undefined;
  const changes = { body: { from: text.body } };
  text.body = body;
  text.updatedAt = text.repository.hub.now();
  text.edits.push({ editor, at: text.updatedAt });
  return changes;
}
