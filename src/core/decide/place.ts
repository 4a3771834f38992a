/** The cap on work in progress, which keeps unmerged pull requests from piling up. */
import type { Snapshot, Status } from "../model/decision.ts";
import type { LiveRun, Work } from "../model/record.ts";
import { rankOf } from "../schedule.ts";
import * as say from "../wording/reasons.ts";
import { whyHeld } from "./hold.ts";
import { activeWork, type Item, type Next, openPull, wait } from "./item.ts";

export function rankOfItem({ record, github, now }: Item): number {
  return rankOf(record.spent.runs > 0, github.subject.labels, record.work?.startedAt ?? now);
}

/** Work that has its pull request is counted, but never held up: finishing it is what frees a place. */
export function needPlace(item: Item, work: Work): Next | undefined {
  const { record, snapshot, limits } = item;
  if (item.github.kind === "pull" || record.place === "held") return undefined;
  if (snapshot.placeRefused) return wait("todo", say.boardIsFull(limits.inProgress));
  record.place = "waiting";
  const cap = work.pull === null ? limits.inProgress : Number.MAX_SAFE_INTEGER;
  return { action: { kind: "take-place", rank: rankOfItem(item), cap } };
}

/** Without a pull request, an item that waits for a person piles nothing up. */
export function keepOrLeavePlace(item: Item, status: Status | null): void {
  const waitsForPerson = status?.stage === "blocked" || whyHeld(item) !== undefined;
  if (!activeWork(item) || (waitsForPerson && !openPull(item))) item.record.place = null;
}

/** An agent's run is counted from when it is ordered, and does not by itself make the work started. */
export function rankOfWaiting({ record, github, observedAt }: Snapshot, run: LiveRun): number {
  return rankOf(
    record.spent.runs > (run.agent ? 1 : 0),
    github.subject.labels,
    record.work?.startedAt ?? observedAt,
  );
}
