import type { Cap } from "../../core/spend.ts";

/** How the model's service has treated one run. Only its own replies count, never an agent's word. */
export interface ModelStatus {
  /** How it last failed, unless it has answered since. */
  readonly failure: ModelFailure | undefined;
  readonly hasAnswered: boolean;
  /** Set once a request was refused at a cap, which also fires `down`. That is never a `failure`. */
  readonly overBudget?: { cap: Cap } | undefined;
  /** What this proxy has metered. A request in flight counts with its reservation. */
  readonly usd: number;
  /** Fires once it is no use for the run to keep trying. */
  readonly down: AbortSignal;
}

export interface ModelFailure {
  /** In an operator's words, and safe to publish. */
  cause: string;
  /** Only the operator can mend it. */
  lasting?: boolean;
  retryAfterMs?: number | undefined;
  /** The request is paid for all the same. */
  paid?: boolean;
}

/** A run that has had no answer has nothing to lose, so it need not hold a worker through an outage. */
const TRIES_BEFORE_FIRST_ANSWER = 3;
/** So that an outage does not use up an item's money. */
const PAID_FAILURES_IN_A_ROW = 3;
/** Well inside a run's allowance of silence. */
const LONGEST_WAIT_MS = 5 * 60_000;

export class ModelHealth implements ModelStatus {
  failure: ModelFailure | undefined;
  hasAnswered = false;
  overBudget: { cap: Cap } | undefined;
  usd = 0;
  readonly #down = new AbortController();
  readonly down = this.#down.signal;
  #failures = 0;
  #paidFailures = 0;

  answered(): void {
    if (this.down.aborted) return;
    this.hasAnswered = true;
    this.#paidFailures = 0;
    this.failure = undefined;
  }

  /** The service works, but refused this request for what it held. */
  rejected(): void {
    if (!this.down.aborted) this.failure = undefined;
  }

  reached(cap: Cap): void {
    if (this.down.aborted) return;
    this.overBudget = { cap };
    this.failure = undefined;
    this.#down.abort();
  }

  failed(failure: ModelFailure): void {
    if (this.down.aborted) return;
    this.failure = failure;
    this.#failures += 1;
    if (failure.paid) this.#paidFailures += 1;
    const waitMs = failure.retryAfterMs ?? 0;
    const neverWorked = !this.hasAnswered && this.#failures >= TRIES_BEFORE_FIRST_ANSWER;
    const tooDear = this.#paidFailures >= PAID_FAILURES_IN_A_ROW;
    if (failure.lasting || tooDear || waitMs > LONGEST_WAIT_MS || neverWorked) this.#down.abort();
  }
}
