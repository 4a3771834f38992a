/** `Existing PR: #N` in an issue makes that pull request the item's own, once it is known to be free. */
import { issueOfBranch } from "../names.ts";
import * as say from "../wording/reasons.ts";
import { activeWork, type Item, type Next, whyNotPushable } from "./item.ts";
import { halt } from "./pass.ts";

const LOOK_AGAIN: Next = { action: { kind: "observe", wholeThread: false } };

/** The pull request that an `Existing PR: #N` line names. */
export function existingPull(body: string): number | null {
  const line = /^[ *_-]{0,8}existing (?:pr|pull request)[*_ ]{0,4}:[*_ ]{0,8}#([1-9]\d{0,8})\b/im.exec(body);
  return line ? Number(line[1]) : null;
}

/** Comes before every other rule, so that none of them takes a pull request for ours that is not. */
export function adopt(item: Item): Next | undefined {
  const { work } = item.record;
  if (!work?.adopting) return undefined;
  if (item.github.askedForPull !== work.adopting) return LOOK_AGAIN;
  const number = work.adopting;
  const problem = whyNotAdoptable(item, number);
  work.adopting = null;
  if (!activeWork(item)) return LOOK_AGAIN;
  if (problem) {
    halt(item, work, "stopped", say.cannotAdopt(problem));
    return LOOK_AGAIN;
  }
  work.pull = number;
  work.adopted = true;
  work.missedFeedback = true;
  return undefined;
}

function whyNotAdoptable(item: Item, number: number): string | undefined {
  const { pull } = item.github;
  if (pull?.number !== number) return say.noSuchPull(number);
  if (!pull.open) return say.pullNotOpen(number);
  if (item.snapshot.pullOwners.includes(number)) return say.pullBusy(number);
  const owners = [...item.snapshot.pullOwners, ...(pull.ours ? [issueOfBranch(pull.branch)] : [])];
  const owner = owners.find((issue) => issue !== undefined && issue !== item.record.item.number);
  return owner ? say.pullTaken(number, owner) : whyNotPushable(item);
}

/** When the issue's work ends unmerged, the pull request is its author's again, and an item of its own. */
export function release({ record }: Item): Next | undefined {
  const { work, consumed } = record;
  if (!work?.adopted || work.pull === null || !work.ended || work.ended === "merged") return undefined;
  record.released.push({
    pull: work.pull,
    readUpTo: Math.max(consumed.from, ...Object.values(consumed.ids)) + 1,
  });
  Object.assign(work, { pull: null, adopted: false, publishing: null });
  record.head = null;
  return LOOK_AGAIN;
}
