/** Work that no run waits for. */
import { setMaxListeners } from "node:events";
import type { Logger } from "pino";

type Chore = () => Promise<unknown>;

export class Chores {
  readonly #log: Logger;
  readonly #stopping = new AbortController();
  /** Those under way, each with the one to follow it. */
  readonly #next = new Map<string, Chore | undefined>();
  readonly #live = new Set<Promise<unknown>>();

  constructor(log: Logger) {
    this.#log = log;
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** One of each name at a time, and once more if it was asked for meanwhile. */
  start(name: string, chore: Chore): void {
    if (this.signal.aborted) return;
    const underWay = this.#next.has(name);
    this.#next.set(name, underWay ? chore : undefined);
    if (!underWay) this.track(this.#run(name, chore));
  }

  /** `idle` and `stop` wait for this too. */
  track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.#live.delete(work);
    this.#live.add(work);
    work.then(forget, forget);
    return work;
  }

  async idle(): Promise<void> {
    while (this.#live.size > 0) await Promise.allSettled(this.#live);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.idle();
  }

  async #run(name: string, chore: Chore): Promise<void> {
    await chore().catch((err) => {
      if (!this.signal.aborted) this.#log.warn({ err, chore: name }, "A chore of the warm cache failed");
    });
    const next = this.#next.get(name);
    this.#next.delete(name);
    if (next) this.start(name, next);
  }
}
