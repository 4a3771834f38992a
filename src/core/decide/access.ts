/** Authority is write access, as GitHub's permission endpoint reports it. */

import type { Comment } from "../model/facts.ts";
import type { Note } from "../model/work.ts";
import { hasName } from "../names.ts";
import { redact } from "../text/secrets.ts";
import { visibleText } from "../text/visible.ts";
import type { Item, Next } from "./item.ts";

const LOOKUPS_AT_ONCE = 20;

export function isBot(login: string | null): boolean {
  return login?.endsWith("[bot]") ?? false;
}

/** Asks about the accounts that are still unknown. A rule returns this before it uses `isWriter`. */
export function askAccess(item: Item, accounts: (string | null)[]): Next | undefined {
  const unknown = [...new Set(accounts)].filter(
    (login): login is string =>
      login !== null && !isBot(login) && !Object.hasOwn(item.snapshot.writers, login),
  );
  if (unknown.length === 0) return undefined;
  return { action: { kind: "check-access", logins: unknown.slice(0, LOOKUPS_AT_ONCE) } };
}

/** Never a bot: one that answers all that we post would start run after run. */
export function isWriter(item: Item, login: string | null): login is string {
  return login !== null && item.snapshot.writers[login] === true;
}

export function isTrustedReviewer(item: Item, login: string | null): boolean {
  return login !== null && hasName(item.manifest["trusted-reviewers"], login);
}

export function mayGiveFeedback(item: Item, login: string | null): login is string {
  return isTrustedReviewer(item, login) || isWriter(item, login);
}

export function authorsOf(comments: Comment[]): (string | null)[] {
  return comments.filter(({ ours }) => !ours).map(({ author }) => author);
}

export function noteOf({ author, body }: Comment): Note {
  return { author: author ?? "ghost", body: redact(visibleText(body).text) };
}

/** Those that an agent may read without a writer asking for it. */
export function trustedNotes(item: Item, comments: Comment[]): Note[] {
  return comments.filter(({ author, body }) => body !== "" && mayGiveFeedback(item, author)).map(noteOf);
}
