import { Answer, type Call } from "./route.ts";

/** One page, with GitHub's Link header. `key` wraps the list in an object that has a `total_count`. */
export function page<T>(
  call: Call,
  records: T[],
  toJson: (record: T) => unknown,
  key?: string,
  extra?: object,
) {
  const size = Math.min(Number(call.query.per_page) || 30, 100);
  const current = Math.max(Number(call.query.page) || 1, 1);
  const last = Math.ceil(records.length / size);
  const targets = {
    ...(current > 1 && { prev: current - 1, first: 1 }),
    ...(current < last && { next: current + 1, last }),
  };
  const link = Object.entries(targets).map(([relation, number]) => {
    const url = new URL(call.url);
    url.searchParams.set("page", String(number));
    return `<${url}>; rel="${relation}"`;
  });
  const list = records.slice((current - 1) * size, current * size).map((record) => toJson(record));
  const body = key ? { ...extra, total_count: records.length, [key]: list } : list;
  return new Answer(200, body, link.length > 0 ? { link: link.join(", ") } : {});
}

interface Dated {
  id: number;
  createdAt: string;
  updatedAt: string;
}

/** Applies `since`, `sort` and `direction`. */
export function arrange<T extends Dated>(
  { query }: Call,
  records: T[],
  defaultDirection: "asc" | "desc",
): T[] {
  const field = query.sort === "updated" ? "updatedAt" : "createdAt";
  const sorted = records
    .filter((record) => !query.since || Date.parse(record.updatedAt) >= Date.parse(query.since))
    .sort((one, other) => one[field].localeCompare(other[field]) || one.id - other.id);
  return (query.direction ?? defaultDirection) === "desc" ? sorted.reverse() : sorted;
}

export function inState({ query }: Call): (item: { state: string }) => boolean {
  return (item) => query.state === "all" || item.state === (query.state ?? "open");
}
