/** Which worker processes are alive. Redis drops a subscription the moment that its process dies. */
import type { Redis } from "ioredis";
import { key } from "./redis.ts";

export class Presence {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  /** Lasts until the returned function is called. */
  async announce(workerId: string): Promise<() => void> {
    const subscriber = this.#redis.duplicate().on("error", () => {});
    await subscriber.subscribe(key("worker", workerId));
    return () => subscriber.disconnect();
  }

  async isAlive(workerId: string): Promise<boolean> {
    const [, subscribers] = await this.#redis.pubsub("NUMSUB", key("worker", workerId));
    return Number(subscribers) > 0;
  }
}
