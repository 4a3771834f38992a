/** Work that several callers wait for. It goes on until the last of them has left. */
interface Work<Result> {
  result: Promise<Result>;
  unwanted: AbortController;
  waiting: number;
}

export class SharedWork<Result> {
  readonly #byKey = new Map<string, Work<Result>>();

  async join(
    key: string,
    signal: AbortSignal,
    begin: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    signal.throwIfAborted();
    const work = this.#byKey.get(key) ?? this.#start(key, begin);
    work.waiting++;
    let leave = (): void => {};
    const left = new Promise<never>((_, reject) => {
      leave = () => reject(signal.reason);
    });
    signal.addEventListener("abort", leave);
    try {
      return await Promise.race([work.result, left]);
    } finally {
      signal.removeEventListener("abort", leave);
      if (--work.waiting === 0) {
        this.#byKey.delete(key);
        work.unwanted.abort();
      }
    }
  }

  #start(key: string, begin: (signal: AbortSignal) => Promise<Result>): Work<Result> {
    const unwanted = new AbortController();
    const work = { result: begin(unwanted.signal), unwanted, waiting: 0 };
    this.#byKey.set(key, work);
    return work;
  }
}
