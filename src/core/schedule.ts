/** Which waiting runs may begin. Pure, so the same rule holds whichever process applies it. */

import { z } from "zod";
import { itemRef } from "./model/work.ts";
import { hasName } from "./names.ts";

export const slotRequest = z.object({
  /** Within a repository, lower goes first. */
  rank: z.number(),
  /** Caps on live runs. */
  allRuns: z.number().nullable(),
  repositoryRuns: z.number().nullable(),
});

export const slot = slotRequest.extend({ id: z.string(), item: itemRef, admitted: z.boolean() });
export type Slot = z.infer<typeof slot>;

const PRIORITIES = ["p0", "p1", "p2", "p3"];
/** Above any time in milliseconds, so that a rank holds three keys. */
const ERA = 1e13;

/** Started work goes first, then `P0` to `P3`, then age. No priority counts as `P2`. */
export function rankOf(started: boolean, labels: string[], since: number): number {
  const given = PRIORITIES.findIndex((name) => hasName(labels, name));
  return ((started ? 0 : PRIORITIES.length) + (given < 0 ? 2 : given)) * ERA + since;
}

/**
 * Each free slot goes to the repository with the fewest live runs, and among those to the one that was
 * served longest ago. So a busy repository cannot starve another.
 */
export function admit(slots: Slot[], capacity: number, lastServed: Map<number, number>): Slot[] {
  const repositories = new Map<number, { live: number; served: number; waiting: Slot[] }>();
  for (const one of slots.toSorted((a, b) => a.rank - b.rank)) {
    const { id } = one.item.repository;
    const repository = repositories.get(id) ?? { live: 0, served: lastServed.get(id) ?? 0, waiting: [] };
    repositories.set(id, repository);
    if (one.admitted) repository.live++;
    else repository.waiting.push(one);
  }
  const admitted: Slot[] = [];
  for (let live = slots.filter((one) => one.admitted).length; live < capacity; live++) {
    const [turn] = [...repositories.values()]
      .filter(
        ({ live: own, waiting: [next] }) =>
          next && own < (next.repositoryRuns ?? Infinity) && live < (next.allRuns ?? Infinity),
      )
      .sort((a, b) => a.live - b.live || a.served - b.served);
    const next = turn?.waiting.shift();
    if (!turn || !next) break;
    turn.live++;
    turn.served = Number.MAX_SAFE_INTEGER - capacity + live;
    admitted.push(next);
  }
  return admitted;
}
