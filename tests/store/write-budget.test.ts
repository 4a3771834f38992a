import { expect, test } from "vitest";
import { WriteBudget } from "../../src/adapters/store/write-budget.ts";
import { redisForFile } from "../support/redis.ts";

const redis = await redisForFile();

function take(budget: WriteBudget, installation: number, priority: "needed" | "cosmetic", count: number) {
  return Promise.all(Array.from({ length: count }, () => budget.take(installation, priority)));
}

// With 8 a minute the burst is 2 and the spacing 10 s, so nothing here depends on how fast the test runs.
test("a burst goes at once, cosmetic writes leave part of it, and the rest must wait", async () => {
  const budget = new WriteBudget(redis, { perMinute: 8, perHour: 500 });
  expect((await take(budget, 1, "cosmetic", 2)).map(({ granted }) => granted)).toEqual([true, false]);
  const [second, third] = await take(budget, 1, "needed", 2);
  expect(second).toEqual({ granted: true, waitMs: 0 });
  expect(third?.granted).toBe(false);
  expect(await budget.take(2, "needed")).toEqual({ granted: true, waitMs: 0 });
});

test("the hour's allowance holds across processes", async () => {
  const [one, other] = [1, 2].map(() => new WriteBudget(redis, { perMinute: 6000, perHour: 8 })) as [
    WriteBudget,
    WriteBudget,
  ];
  expect((await take(one, 3, "cosmetic", 10)).filter(({ granted }) => granted)).toHaveLength(6);
  const needed = await take(other, 3, "needed", 10);
  expect(needed.filter(({ granted }) => granted)).toHaveLength(2);
  expect(needed.at(-1)?.waitMs).toBeGreaterThan(3_000_000);
});
