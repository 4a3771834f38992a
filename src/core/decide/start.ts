/** Starting work, and starting it again. */

import { type Pass, type Work, zeroCounts } from "../model/record.ts";
import { issueBranch } from "../names.ts";
import * as say from "../wording/reasons.ts";
import { askAccess } from "./access.ts";
import { existingPull } from "./adoption.ts";
import { activeWork, comment, type Item, type Next, openPull, owe } from "./item.ts";
import { beginPass, buildPass, gatePass, resume, unfinishedFeedback } from "./pass.ts";
import { accountsInTask, isEditedSince, isSameText, type Request, readTask } from "./task.ts";

/** What must be known before the task's text can be frozen. */
export function readThreadFirst(item: Item): Next | undefined {
  if (!item.github.wholeThread) return { action: { kind: "observe", wholeThread: true } };
  return askAccess(item, accountsInTask(item));
}

/** Asks again when the text is no longer the text that the writer saw. */
export function refuseIfEdited(item: Item, request: Request): boolean {
  if (!isEditedSince(item.github.subject, request)) return false;
  if (activeWork(item) || item.github.kind === "pull") comment(item, request.on, say.editedSinceRequest);
  else item.record.refusal = say.editedSinceRequest;
  return true;
}

/** The label, `build` and `retry`: all read the issue afresh, and all keep the work done so far. */
export function startWork(item: Item, request: Request): void {
  if (refuseIfEdited(item, request)) return;
  const { record, github } = item;
  const { work } = record;
  record.refusal = null;
  record.holdLiftedByOther = false;
  if (!work || work.ended === "merged" || (github.pull && !github.pull.open)) {
    startAfresh(item, request);
    return;
  }
  const read = readTask(item);
  const reworded = !isSameText(work.task, read.task);
  resume(item, work);
  Object.assign(work, read, { requestedBy: request.by });
  adoptAgain(work, request);
  if (!reworded || github.kind === "pull") return;
  if (record.review) record.review.answered = true;
  record.approved = null;
  beginPass(item, work, buildPass(item, unfinishedFeedback(work) ?? []));
}

/** What was said on that pull request before now was said to another item. */
export function adoptAgain(work: Work, request: Request): void {
  if (work.pull !== null) return;
  work.adopting = existingPull(work.task.body);
  if (work.adopting) work.startedAt = request.at;
}

function startAfresh(item: Item, request: Request): void {
  const { record, github } = item;
  const { pull, branchHead } = github;
  const work = newWork(item, request, buildPass(item, []), "build");
  work.pull = openPull(item)?.number ?? null;
  if (work.pull === null) work.adopting = existingPull(work.task.body);
  else work.missedFeedback = true;
  // GitHub keeps a closed pull request's commits, so its branch can make way for the new attempt.
  if (pull && !pull.open && pull.branch === issueBranch(record.item.number) && pull.head === branchHead) {
    owe(item, { kind: "delete-branch", branch: pull.branch, commit: pull.head });
    record.head = null;
  }
  for (const run of record.runs) Object.assign(run, { cancelled: true, keepsWork: false });
  Object.assign(record, { work, review: null, approved: null });
}

/** The work that `fix`, `update` or `merge` acts on. On a person's pull request, they begin it. */
export function workOnPull(item: Item, request: Request, goal: Work["goal"]): Work | undefined {
  const { record, github } = item;
  const work = github.kind === "issue" ? record.work : activeWork(item);
  if (work) {
    if (goal === "build") work.goal = goal;
    work.handingBack = false;
    return work;
  }
  if (refuseIfEdited(item, request)) return undefined;
  record.refusal = null;
  record.work = newWork(item, request, gatePass(item, { updating: false }), goal);
  record.work.pull = github.pull?.number ?? null;
  return record.work;
}

function newWork(item: Item, request: Request, pass: Pass, goal: Work["goal"]): Work {
  return {
    ...readTask(item),
    requestedBy: request.by,
    startedAt: request.at,
    goal,
    notes: [],
    pull: null,
    adopting: null,
    adopted: false,
    openedAt: null,
    competes: false,
    pass,
    halt: null,
    ended: null,
    counts: zeroCounts(),
    unpublished: null,
    partlyBuilt: false,
    description: null,
    redescribed: false,
    conflict: null,
    baseHealth: null,
    gate: null,
    publishing: null,
    wantsUpdate: false,
    handingBack: false,
    missedFeedback: false,
    handingOver: false,
    drafted: false,
    remarks: [],
    refusedHosts: [],
    replies: [],
    usualChecks: null,
    landing: null,
    mergeOrder: null,
    reviewersToAsk: [],
  };
}
