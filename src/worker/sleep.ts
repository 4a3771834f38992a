/** Notices that the host has slept, or the process was frozen: timers then fire for no fault of the run. */
const TICK_MS = 500;
const GAP_MS = 4000;
const BUSY_MS = 1000;

export class SleepWatch {
  readonly #timer = setInterval(() => this.#look(), TICK_MS).unref();
  #lastLook = Date.now();
  #lastCpu = process.cpuUsage();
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
    const { user, system } = process.cpuUsage(this.#lastCpu);
    // A process that was merely busy is no excuse: the same run would stall it again, for ever.
    if (now - this.#lastLook > GAP_MS && (user + system) / 1000 < BUSY_MS) this.#wokeAt = now;
    this.#lastCpu = process.cpuUsage();
    this.#lastLook = now;
  }
}
