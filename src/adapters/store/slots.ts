/**
 * Live and waiting runs, across workers. A run enters the queue only when it may begin.
 *
 * They are all in one hash with a version, so that any process can admit runs: it reads, applies the
 * rule, and writes only if nothing has changed meanwhile.
 */
import type { Redis } from "ioredis";
import type { RunOrder } from "../../core/model/run.ts";
import { admit, type Slot, slot } from "../../core/schedule.ts";
import type { Presence } from "./presence.ts";
import type { Queues } from "./queues.ts";
import { type Command, ifFieldIs, key } from "./redis.ts";

const SLOTS = key("slots");
const CHANGED: Command = ["HINCRBY", SLOTS, "version", 1];

export function runKey(id: string): string {
  return key("run", id);
}

function put(one: Slot): Command {
  return ["HSET", SLOTS, `run:${one.id}`, JSON.stringify(one)];
}

export function askForSlot({ id, item, slot: request }: RunOrder): Command[] {
  return [put({ ...request, id, item, admitted: false }), CHANGED];
}

export function freeSlot(id: string): Command[] {
  return [["HDEL", SLOTS, `run:${id}`], CHANGED];
}

export class Slots {
  readonly #redis: Redis;
  readonly #queues: Queues;
  readonly #presence: Presence;

  constructor(redis: Redis, queues: Queues, presence: Presence) {
    this.#redis = redis;
    this.#queues = queues;
    this.#presence = presence;
  }

  async admitted(): Promise<Slot[]> {
    return (await this.#read()).slots.filter(({ admitted }) => admitted);
  }

  async rerank(id: string, rank: number): Promise<void> {
    const field = `run:${id}`;
    const stored = await this.#redis.hget(SLOTS, field);
    const waiting = stored && slot.parse(JSON.parse(stored));
    if (!waiting || waiting.rank === rank) return;
    // If it has been admitted or has ended meanwhile, its rank no longer matters.
    await ifFieldIs(this.#redis, { key: SLOTS, field, value: stored }, [put({ ...waiting, rank }), CHANGED]);
  }

  /** Items are woken to show that their wait is over, apart from those whose runs the caller has just ordered. */
  async dispatch(justOrdered: string[] = []): Promise<void> {
    for (;;) {
      const [{ version, slots, served }, capacity] = await Promise.all([
        this.#read(),
        this.#presence.capacity(),
      ]);
      const chosen = admit(slots, capacity, served);
      if (chosen.length === 0) return;
      const commands = chosen.flatMap((one, index): Command[] => [
        put({ ...one, admitted: true }),
        ["HSET", runKey(one.id), "state", "queued"],
        ["HSET", SLOTS, `served:${one.item.repository.id}`, Number(version) * 1000 + index],
      ]);
      if (
        !(await ifFieldIs(this.#redis, { key: SLOTS, field: "version", value: version }, [
          ...commands,
          CHANGED,
        ]))
      )
        continue;
      await Promise.all(chosen.map(({ id }) => this.#queues.run(id)));
      await Promise.all(
        chosen.filter(({ id }) => !justOrdered.includes(id)).map(({ item }) => this.#queues.wake(item)),
      );
      return;
    }
  }

  async #read(): Promise<{ version: string; slots: Slot[]; served: Map<number, number> }> {
    const { version = "", ...fields } = await this.#redis.hgetall(SLOTS);
    const named = (prefix: string): [string, string][] =>
      Object.entries(fields).filter(([name]) => name.startsWith(prefix));
    return {
      version,
      slots: named("run:").map(([, stored]) => slot.parse(JSON.parse(stored))),
      served: new Map(named("served:").map(([name, turn]) => [Number(name.split(":")[1]), Number(turn)])),
    };
  }
}
