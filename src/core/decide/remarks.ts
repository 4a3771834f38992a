/** People's feedback on a pull request: collecting it for a builder, and answering it. */
import { isChatter } from "../chatter.ts";
import type { Comment, Thread } from "../model/facts.ts";
import type { Work } from "../model/record.ts";
import type { Remark } from "../model/work.ts";
import * as reply from "../wording/replies.ts";
import { askAccess, authorsOf, isBot, mayGiveFeedback, noteOf, trustedNotes } from "./access.ts";
import { activeWork, comment, headOf, type Item, marked, type Next, openPull, owe } from "./item.ts";
import { dropMergeOrder, remarksIn, resume } from "./pass.ts";

export function threadHolding(item: Item, said: Comment): Thread | undefined {
  return item.github.pull?.threads.find(({ comments }) => comments.some(({ id }) => id === said.id));
}

/** A change request, or an inline comment that is more than thanks. */
export function feedbackOnPull(item: Item, said: Comment): boolean {
  if (activeWork(item)?.goal !== "build") return false;
  if (item.github.pull?.reviews.some(({ id, requestsChanges }) => id === said.id && requestsChanges))
    return true;
  return threadHolding(item, said) !== undefined && !isChatter(said.body);
}

export function takeFeedback(item: Item, work: Work, said: Comment): Next | undefined {
  if (!mayGiveFeedback(item, said.author)) {
    work.withheld.comments ||= !isBot(said.author);
    return undefined;
  }
  const thread = threadHolding(item, said);
  const first = askAccess(item, authorsOf(thread?.comments ?? []));
  if (first) return first;

  if (said.body.trim() !== "") addRemark(item, work, remarkOf(item, said, thread));
  if (!thread && !isBot(said.author)) work.reviewersToAsk.push(said.author);
  // A bot cannot lift a halt, or one that always replies would never let the item rest.
  if (isBot(said.author) || work.remarks.length === 0) return undefined;
  work.counts.unchanged = 0;
  if (item.record.review) item.record.review.answered = true;
  if (work.halt && work.halt.cause !== "stopped") resume(item, work);
  return undefined;
}

/** A later comment in a thread takes the place of an earlier one, which it holds as context. */
export function addRemark(item: Item, work: Work, remark: Remark): void {
  const others = work.remarks.filter(
    ({ id, thread }) => id !== remark.id && (!thread || thread.id !== remark.thread?.id),
  );
  work.remarks = [...others, remark];
  dropMergeOrder(item, work);
}

export function remarkOf(item: Item, said: Comment, thread: Thread | undefined): Remark {
  const remark = { ...noteOf(said), id: `c${said.databaseId}` };
  if (!thread) return remark;
  const { id, path, line, startLine, hunk, comments } = thread;
  const before = comments.slice(
    0,
    comments.findIndex((other) => other.id === said.id),
  );
  const earlier = before.flatMap((other) => (other.ours ? [noteOf(other)] : trustedNotes(item, [other])));
  return { ...remark, thread: { id, path, line, startLine, hunk, earlier } };
}

/** Whose access must be known before `remarksStillOpen`. */
export function accountsInFeedback(item: Item): (string | null)[] {
  const pull = openPull(item);
  const inThreads = pull?.threads.flatMap((thread) => (thread.resolved ? [] : thread.comments)) ?? [];
  return [...authorsOf(inThreads), ...(pull?.changesRequestedBy ?? [])];
}

export function catchUpOnFeedback(item: Item, work: Work): Next | undefined {
  if (!work.missedFeedback) return undefined;
  const first = askAccess(item, accountsInFeedback(item));
  if (first) return first;
  work.missedFeedback = false;
  if (work.goal !== "build") return undefined;
  const known = [...work.notes, ...work.remarks, ...remarksIn(work.pass.brief)];
  for (const remark of remarksStillOpen(item)) {
    if (!known.some(({ body }) => body.endsWith(remark.body))) addRemark(item, work, remark);
  }
  return undefined;
}

/** Threads in which a person has the last word, and open change requests. */
export function remarksStillOpen(item: Item): Remark[] {
  const pull = openPull(item);
  const threads = (pull?.threads ?? []).flatMap((thread) => {
    const last = thread.comments.findLast(({ ours, body }) => ours || !isChatter(body));
    return last && !thread.resolved && mayGiveFeedback(item, last.author)
      ? [remarkOf(item, last, thread)]
      : [];
  });
  const requests = (pull?.changesRequestedBy ?? []).flatMap((login) => {
    const last = pull?.reviews.findLast(({ author, requestsChanges }) => author === login && requestsChanges);
    return last?.body && mayGiveFeedback(item, login) ? [remarkOf(item, last, undefined)] : [];
  });
  return [...requests, ...threads];
}

/** Called once the work that answers them is on GitHub. They stay on as notes, for the reviewer too. */
export function answerRemarks(item: Item, work: Work): void {
  const remarks = remarksIn(work.pass.brief);
  work.pass.brief = work.pass.brief.filter(({ kind }) => kind !== "remarks");
  const general: string[] = [];
  for (const { id, author, body, thread } of remarks) {
    work.notes.push({ author, body: thread ? `On ${thread.path}: ${body}` : body });
    const answer = work.replies.findLast((given) => given.id === id);
    if (!answer) continue;
    // Where the builder did not say, a thread counts as fixed if its lines have changed.
    const linesChanged =
      thread?.line && openPull(item)?.threads.find((now) => now.id === thread.id)?.line === null;
    const fixed = answer.fixed ?? Boolean(linesChanged);
    const text = reply.toRemark({ ...answer, fixed }, headOf(item));
    if (!thread) general.push(text);
    else owe(item, (mark) => ({ kind: "reply", thread: thread.id, body: marked(text, mark) }));
    if (thread && fixed) owe(item, { kind: "resolve", thread: thread.id });
  }
  work.replies = [];
  if (general.length > 0 && work.pull) comment(item, work.pull, [...new Set(general)].join("\n\n"));
}
