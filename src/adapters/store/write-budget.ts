/** One allowance of GitHub writes for each installation, shared through Redis. */
import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { key } from "./redis.ts";

export interface WriteLimits {
  perMinute: number;
  perHour: number;
}

/** A granted write may go after `waitMs`. A refused one should be asked for again then. */
export interface Grant {
  granted: boolean;
  waitMs: number;
}

/** A needed write may book a slot this far ahead. Waiting longer would hold up its item. */
const LONGEST_BOOKING_MS = 3000;
/** The share of the burst and of the hour that labels and status edits may use. */
const COSMETIC_SHARE = 0.75;

// A cell-rate limiter for the minute (KEYS[1]), and a sliding log for the hour (KEYS[2]).
const TAKE = `
local interval, burst, perHour, patience = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local free = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now)
local wait = math.max(0, free - now - (burst - 1) * interval)
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, now - 3600000)
local blocking = redis.call('ZREVRANGE', KEYS[2], perHour - 1, perHour - 1, 'WITHSCORES')[2]
if blocking then wait = math.max(wait, blocking + 3600000 - now) end
if wait > patience then return {0, math.ceil(wait)} end
redis.call('SET', KEYS[1], math.max(free, now + wait) + interval, 'PX', 3600000)
redis.call('ZADD', KEYS[2], now + wait, ARGV[5])
redis.call('PEXPIRE', KEYS[2], 7200000)
return {1, math.ceil(wait)}`;

export class WriteBudget {
  readonly #redis: Redis;
  readonly #limits: WriteLimits;

  constructor(redis: Redis, limits: WriteLimits) {
    this.#redis = redis;
    this.#limits = limits;
  }

  /** A quarter of the minute's writes may go at once, and the rest are evenly spaced. */
  async take(installationId: number, priority: "needed" | "cosmetic"): Promise<Grant> {
    const { perMinute, perHour } = this.#limits;
    const share = priority === "needed" ? 1 : COSMETIC_SHARE;
    const [granted, waitMs] = (await this.#redis.eval(
      TAKE,
      2,
      key("writes", installationId, "minute"),
      key("writes", installationId, "hour"),
      60_000 / (perMinute * 0.75),
      Math.floor((perMinute / 4) * share),
      Math.floor(perHour * share),
      priority === "needed" ? LONGEST_BOOKING_MS : 0,
      randomUUID(),
    )) as [number, number];
    return { granted: granted === 1, waitMs };
  }
}
