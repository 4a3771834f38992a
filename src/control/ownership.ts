/** A pull request is an item by itself, or part of an issue's. It can pass from one to the other. */
import type { Ledger } from "../adapters/store/ledger.ts";
import { topic } from "../core/model/topics.ts";
import type { ItemRef } from "../core/model/work.ts";

/** The issues that have it, and the pull request itself while its own item is at work. */
export async function ownersOf(ledger: Ledger, pull: ItemRef): Promise<number[]> {
  const issues = await ledger.watchers(pull.repository.id, topic.pull(pull.number));
  const work = (await ledger.load(pull))?.record.work;
  return work && !work.ended ? [...issues, pull.number] : issues;
}

/** What was said on it before this time, an issue's item has already obeyed. */
export async function readByIssuesUpTo(ledger: Ledger, { repository, number }: ItemRef): Promise<number> {
  const issues = await ledger.watchers(repository.id, topic.released(number));
  const records = await Promise.all(issues.map((issue) => ledger.load({ repository, number: issue })));
  const releases = records
    .flatMap((stored) => stored?.record.released ?? [])
    .filter(({ pull }) => pull === number);
  return Math.max(0, ...releases.map(({ readUpTo }) => readUpTo));
}
