/** Which workers are alive, and how many runs they take. Redis drops a subscription when its process dies. */
import type { Redis } from "ioredis";
import { key } from "./redis.ts";

export interface Announcement {
  /** The worker is still alive, and takes no more runs. */
  withdraw(): Promise<void>;
  leave(): void;
}

export class Presence {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async announce(workerId: string, runs: number): Promise<Announcement> {
    const subscriber = this.#redis.duplicate().on("error", () => {});
    const offer = this.#channel("offer", workerId, runs);
    await subscriber.subscribe(this.#channel("worker", workerId), offer);
    return {
      withdraw: async () => void (await subscriber.unsubscribe(offer)),
      leave: () => subscriber.disconnect(),
    };
  }

  async isAlive(workerId: string): Promise<boolean> {
    const [, subscribers] = await this.#redis.pubsub("NUMSUB", this.#channel("worker", workerId));
    return Number(subscribers) > 0;
  }

  async capacity(): Promise<number> {
    const offers = (await this.#redis.pubsub("CHANNELS", this.#channel("offer", "*"))) as string[];
    return offers.reduce((sum, offer) => sum + Number(offer.split(":").at(-1)), 0);
  }

  /** Channels are shared by all of a server's databases. */
  #channel(...parts: (string | number)[]): string {
    return key(this.#redis.options.db ?? 0, ...parts);
  }
}
