/**
 * The last checkpoint: from an approved commit to a merged one.
 *
 * Factory merges only a head that has passed the gate with the current base in it, is approved, and is
 * green. A person's merge can still land between our last read and our merge.
 */
import { type CiState, expectedChecks, judgeCi } from "../ci.ts";
import type { Base, Pull } from "../model/facts.ts";
import type { Landing, Work } from "../model/record.ts";
import { type GateReport, provesSomething, stepsRedOnBase } from "../model/work.ts";
import * as say from "../wording/landing.ts";
import { waitingForGitHub } from "../wording/reasons.ts";
import { askAccess, isBot, mayGiveFeedback } from "./access.ts";
import {
  headOf,
  type Item,
  type Next,
  nextLook,
  openPull,
  owe,
  type Waiting,
  wait,
  waitOutPause,
} from "./item.ts";
import { beginPass, gatePass, halt, standDown } from "./pass.ts";
import { handleRedCi } from "./red-ci.ts";
import type { Ground } from "./runs.ts";

/** GitHub works out mergeability and its rules in the background, and sends no event when it has. */
const SETTLING_MS = 20_000;

interface Candidate {
  work: Work;
  pull: Pull;
  base: Base;
  gate: GateReport;
  landing: Landing;
}

export function land(item: Item, work: Work, ground: Ground): Next | undefined {
  const pull = openPull(item);
  const head = headOf(item);
  const { gate } = work;
  if (!pull || pull.head !== head) return wait("review", waitingForGitHub, item.now + 1000);
  if (gate?.commit !== head || !gate.ranCommands || work.unpublished || item.record.approved !== head) {
    return recheck(item, work, { updating: false });
  }
  // The verdict, and whatever else changes the pull request, must be on GitHub before anything rests on it.
  if (item.record.outbox.some(({ write }) => write.kind !== "react" && write.kind !== "comment"))
    return wait("review", waitingForGitHub);

  const { base } = ground;
  const behind = gate.base !== base.commit;
  if (behind && (pull.mergeable === "conflict" || stepsRedOnBase(gate).length > 0)) {
    return recheck(item, work, { updating: true });
  }
  if (pull.draft && work.drafted)
    return wait("blocked", say.draftForRedBase(stepsRedOnBase(gate), base.name));

  if (work.landing?.commit !== head) {
    const since = item.record.head?.seenAt ?? item.now;
    work.landing = {
      commit: head,
      since,
      rerun: [],
      superseded: null,
      askedToEnqueue: false,
      outsiderObjected: false,
      enqueuedAt: null,
      lastDrop: null,
      unsureSince: null,
    };
  }
  const { landing } = work;
  const expected = expectedChecks(item.manifest.checks, base.rules.requiredChecks, work.usualChecks ?? []);
  if (expected.source === "none" && work.usualChecks === null) {
    return { action: { kind: "read-usual-checks", base: base.name } };
  }
  const ci = judgeCi(pull.checks, expected, landing.since, item.now, item.limits);
  const later = nextLook(item, landing.since);
  if (ci.state === "pending") return wait("review", say.awaitingCi(ci.names), Math.min(later, ci.deadline));
  if (ci.state === "missing") return wait("blocked", say.ciNeverStarted(ci.names), later);
  if (ci.state === "overdue") return wait("blocked", say.ciNeverFinished(ci.names), later);
  if (ci.state === "red")
    return handleRedCi(item, { work, ground, gate, landing, failed: ci.failed, checks: pull.checks });
  work.counts.ciRepairs = 0;
  return whenGreen(item, { work, pull, base, gate, landing }, ci);
}

function recheck(item: Item, work: Work, how: { updating: boolean }): undefined {
  beginPass(item, work, gatePass(item, how));
  return undefined;
}

function whenGreen(item: Item, candidate: Candidate, ci: CiState): Next | undefined {
  const { work, pull, base, gate, landing } = candidate;
  const first = askAccess(item, pull.changesRequestedBy);
  if (first) return first;
  for (const reviewer of new Set(work.reviewersToAsk.splice(0))) {
    if (reviewer !== pull.author) owe(item, { kind: "request-review", pull: pull.number, reviewer });
  }
  const objectors = pull.changesRequestedBy.filter((login) => mayGiveFeedback(item, login));
  const outsiders = pull.changesRequestedBy.filter((login) => !isBot(login) && !objectors.includes(login));
  landing.outsiderObjected ||= outsiders.length > 0;
  if (outsiders.length > 0) standDown(item);
  if (objectors.length > 0) {
    standDown(item);
    return wait("blocked", say.changesRequested(objectors));
  }
  const unread = item.record.review?.unread ?? [];
  const cautions = [
    ...cautionsOf(gate, ci),
    ...(unread.length > 0 ? [say.unreadFiles(unread)] : []),
    ...(landing.outsiderObjected ? [say.outsiderObjected] : []),
  ];
  const ordered = work.mergeOrder?.commit === pull.head;
  const holds = [
    ...rulesHolding(pull, base),
    ...(ordered && outsiders.length > 0 ? [say.outsiderObjected] : []),
  ];
  const automatic = item.manifest.merge === "auto" && item.github.kind === "issue";
  const cleared = ordered || (automatic && cautions.length === 0);
  if (!cleared || holds.length > 0) {
    const behind = pull.mergeState === "behind" && !cleared;
    const reason = say.ready({ cautions, holds, behind, cleared, automatic });
    return wait("ready", reason, gate.base !== base.commit ? whileUnsure(item, candidate).wakeAt : undefined);
  }
  return pull.hasMergeQueue ? throughQueue(item, candidate) : throughLine(item, candidate);
}

/** Reasons why a person should look before this is merged. */
function cautionsOf(gate: GateReport, ci: CiState): string[] {
  const redOnBase = stepsRedOnBase(gate);
  const ignored = ci.state === "green" ? ci.ignoredFailures : [];
  return [
    ...(ci.state === "none" ? [say.noCi] : []),
    ...(provesSomething(gate) ? [] : [say.noCommands]),
    ...(redOnBase.length > 0 ? [say.gateRedOnBase(redOnBase)] : []),
    ...(ignored.length > 0 ? [say.otherChecksFailed(ignored)] : []),
    ...gate.tampering.map(say.tampering),
  ];
}

function rulesHolding(pull: Pull, { rules }: Base): string[] {
  const unresolved = rules.requiresResolvedThreads
    ? pull.threads.filter(({ resolved }) => !resolved).length
    : 0;
  return [
    ...(pull.draft ? [say.isDraft] : []),
    ...(pull.needsApproval ? [say.needsApproval(rules.requiredApprovals, pull.awaitedReviewers)] : []),
    ...(unresolved > 0 ? [say.needsResolvedThreads(unresolved)] : []),
  ];
}

/** Looks again soon, for a while, when GitHub has not made up its mind. */
function whileUnsure(item: Item, { pull, landing }: Candidate): Pick<Waiting, "wakeAt"> {
  if (pull.mergeable !== "unknown" && pull.mergeState !== "blocked") {
    landing.unsureSince = null;
    return {};
  }
  landing.unsureSince ??= item.now;
  const waited = item.now - landing.unsureSince;
  return waited < SETTLING_MS ? { wakeAt: item.now + Math.max(250, waited) } : {};
}

/** Only the first in line is updated, so N pull requests cost N runs of CI, not N squared. */
function throughLine(item: Item, candidate: Candidate): Next | undefined {
  const { work, pull, base, gate, landing } = candidate;
  const { line } = item.snapshot;
  if (pull.mergeState === "blocked") {
    const { wakeAt } = whileUnsure(item, candidate);
    if (!wakeAt) return wait("ready", say.heldByRule(base), nextLook(item, landing.since));
    return wait("review", waitingForGitHub, wakeAt);
  }
  item.record.inLine = true;
  if (!line || !item.snapshot.record.inLine) return { action: { kind: "observe", wholeThread: false } };
  if (line.first !== item.record.item.number) {
    return wait("review", say.inLine(line.first), nextLook(item, landing.since));
  }
  if (line.replacedBase === base.commit) return wait("review", waitingForGitHub, item.now + 500);
  if (gate.base !== base.commit) return recheck(item, work, { updating: true });
  const paused = waitOutPause(item, "review");
  if (paused) return paused;
  const [method] = base.rules.mergeMethods;
  if (!method) return wait("ready", say.heldByRule(base));
  const target = { pull: pull.number, commit: pull.head, base: base.name, baseCommit: base.commit };
  return { action: { kind: "merge", method, ...target } };
}

/** GitHub's queue tests the commit with the base itself. */
function throughQueue(item: Item, { work, pull, landing }: Candidate): Next {
  if (pull.queueEntry) {
    landing.enqueuedAt ??= item.now;
    return wait("review", say.inMergeQueue, nextLook(item, landing.enqueuedAt));
  }
  if (landing.enqueuedAt === null) {
    const paused = waitOutPause(item, "review");
    if (paused) return paused;
    landing.askedToEnqueue = true;
    landing.lastDrop = lastDrop(pull);
    return { action: { kind: "enqueue", pullId: pull.id, commit: pull.head } };
  }
  const { enqueuedAt } = landing;
  if (lastDrop(pull) === landing.lastDrop)
    return wait("review", say.inMergeQueue, nextLook(item, enqueuedAt));
  landing.enqueuedAt = null;
  return halt(item, work, "stuck", say.leftMergeQueue);
}

function lastDrop({ events }: Pull): string | null {
  return events.findLast(({ kind }) => kind === "left-queue")?.id ?? null;
}
