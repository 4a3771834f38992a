import type { Json } from "../api/people.ts";
import { allows, read } from "../domain/access.ts";
import type { Hub } from "../state/hub.ts";
import type { Account, Node, Repository, Viewer } from "../state/model.ts";
import { Refusal } from "../state/refusal.ts";

export interface Context {
  hub: Hub;
  viewer: Viewer & { account: Account };
  rateLimit: { limit: number; used: number; remaining: number; reset: number };
  cost: number;
}

/** A type's fields: a function, or the name of the record's property. What is absent is not simulated. */
export type Resolvers<T> = Record<string, keyof T | ((source: T, args: Json, context: Context) => unknown)>;

export const nodeFields = { id: "nodeId", databaseId: "id" } satisfies Resolvers<Node>;

export const actor = (account: Account | null | undefined) => (account && !account.deleted ? account : null);

/** Refuses a field that the token's permissions do not reach. */
export function mayRead({ viewer }: Context, repository: Repository, scope: string): void {
  if (!allows(viewer, repository, read(scope)))
    throw new Refusal(403, "Resource not accessible by integration");
}

export function connection<T>(records: T[], { first, last, after, before }: Json) {
  const cursor = (index: number) => Buffer.from(`cursor:${index}`).toString("base64");
  const indexOf = (text: string) => {
    const index = Number(Buffer.from(text, "base64").toString().replace("cursor:", ""));
    if (!Number.isInteger(index)) throw new Refusal(422, `\`${text}\` does not appear to be a valid cursor.`);
    return index;
  };
  let start = after ? indexOf(after) + 1 : 0;
  let end = Math.min(before ? indexOf(before) : records.length, records.length);
  if (first) end = Math.min(end, start + first);
  if (last) start = Math.max(start, end - last);
  const nodes = records.slice(start, end);
  return {
    totalCount: records.length,
    nodes,
    edges: nodes.map((node, offset) => ({ node, cursor: cursor(start + offset) })),
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < records.length,
      startCursor: nodes.length > 0 ? cursor(start) : null,
      endCursor: nodes.length > 0 ? cursor(end - 1) : null,
    },
  };
}

export function ordered<T extends { id: number; createdAt: string; updatedAt: string }>(
  records: T[],
  orderBy: Json,
): T[] {
  const field = orderBy?.field === "UPDATED_AT" ? "updatedAt" : "createdAt";
  const sorted = records.toSorted(
    (one, other) => one[field].localeCompare(other[field]) || one.id - other.id,
  );
  return orderBy?.direction === "DESC" ? sorted.reverse() : sorted;
}
