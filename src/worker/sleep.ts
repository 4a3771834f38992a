/** Notices that the host has slept, or the process was frozen: timers then fire for no fault of the run. */
const TICK_MS = 500;
const GAP_MS = 4000;

export class SleepWatch {
  readonly #timer = setInterval(() => this.#look(), TICK_MS).unref();
  #lastLook = Date.now();
  #wokeAt = 0;

  sleptSince(time: number): boolean {
    this.#look();
    return this.#wokeAt > time;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #look(): void {
    const now = Date.now();
    if (now - this.#lastLook > GAP_MS) this.#wokeAt = now;
    this.#lastLook = now;
  }
}
