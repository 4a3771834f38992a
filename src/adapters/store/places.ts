/** The cap on work in progress: who has a place on a board, and who waits for one. */
import type { Redis } from "ioredis";
import type { ItemRef } from "../../core/model/work.ts";
import { type Command, key } from "./redis.ts";

const TAKE = `
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then return 1 end
redis.call('ZADD', KEYS[2], ARGV[2], ARGV[1])
if redis.call('ZRANK', KEYS[2], ARGV[1]) >= ARGV[3] - redis.call('SCARD', KEYS[1]) then return 0 end
redis.call('ZREM', KEYS[2], ARGV[1])
redis.call('SADD', KEYS[1], ARGV[1])
return 1`;

/** A repository is a board by itself. */
function keysOf(repositoryId: number): [held: string, waiting: string] {
  return [key("places", repositoryId, "held"), key("places", repositoryId, "waiting")];
}

export function leavePlace({ repository, number }: ItemRef): Command[] {
  const [held, waiting] = keysOf(repository.id);
  return [
    ["SREM", held, number],
    ["ZREM", waiting, number],
  ];
}

export class Places {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  /** False puts the item on the waiting list. A free place is kept for whoever is ahead on that list. */
  async take({ repository, number }: ItemRef, rank: number, cap: number): Promise<boolean> {
    return (await this.#redis.eval(TAKE, 2, ...keysOf(repository.id), number, rank, cap)) === 1;
  }

  /** Those who would get a place if they asked now. */
  async next(repositoryId: number, cap: number): Promise<number[]> {
    const [held, waiting] = keysOf(repositoryId);
    const free = cap - (await this.#redis.scard(held));
    return free > 0 ? (await this.#redis.zrange(waiting, 0, String(free - 1))).map(Number) : [];
  }
}
