// One service, as one long command in a box of its own.

import { once } from "node:events";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type Box, type BoxResult, SandboxError } from "./sandbox.ts";

/** A service is ill-defined, missing, not ready in time, or has exited. The message names it. */
export class ServiceError extends SandboxError {
  readonly service: string;

  constructor(service: string, fault: string, log = "") {
    const tail = log.trim().split("\n").slice(-20).join("\n").slice(-2000);
    super(`The service ${service} ${fault}${tail && ` The end of its log:\n${tail}`}`);
    this.service = service;
  }
}

export interface ServiceStart {
  name: string;
  port: number;
  argv: string[];
  /** Where it starts. */
  folder: string;
  env: Record<string, string>;
  ready: string | undefined;
}

const READY = "ready";
const LIFETIME_MS = 24 * 60 * 60_000;
const MAX_LOG_BYTES = 256 * 1024 * 1024;

/** `ready` runs beside the service, since its program is often only in the service's image. */
const WATCH = `ready=$1; cd "$2" || exit; shift 2
"$@" >&2 & service=$!
(
  until said=$(sh -c "$ready" 2>&1); do
    [ "$said" = "$last" ] || printf 'ready: %s\\n' "$said" >&2
    last=$said
    sleep 0.05 2>/dev/null || sleep 1
  done
  echo ${READY}
) &
wait $service`;

export class RunningService {
  readonly #start: ServiceStart;
  /** Resolves once no process of the service is left. */
  readonly ended: Promise<void>;
  #outcome: BoxResult | Error | undefined;
  #passedCheck = false;
  #dial: ((port: number) => Duplex) | undefined;
  readonly #givingUp = new AbortController();

  constructor(box: Box, start: ServiceStart, signal: AbortSignal) {
    this.#start = start;
    const keep = (outcome: BoxResult | Error): void => {
      this.#outcome = outcome;
    };
    const ending = this.#givingUp;
    if (signal.aborted) ending.abort();
    signal.addEventListener("abort", () => ending.abort(), { once: true });
    this.ended = box
      .run({
        argv: ["sh", "-c", WATCH, "sh", start.ready ?? "", start.folder, ...start.argv],
        env: start.env,
        timeoutMs: LIFETIME_MS,
        maxOutputBytes: MAX_LOG_BYTES,
        captureStdout: true,
        onStdoutLine: (line) => {
          this.#passedCheck ||= line === READY;
        },
        onLoopback: (dial) => {
          this.#dial = dial;
        },
        signal: ending.signal,
      })
      .then(keep, keep);
  }

  connect(): Duplex {
    if (!this.#dial) throw new ServiceError(this.#start.name, "has not started.");
    return this.#dial(this.#start.port);
  }

  /** Resolves once its check has passed and its port accepts a connection. */
  async whenReady(timeoutMs: number): Promise<void> {
    let isLate = false;
    const deadline = setTimeout(() => {
      isLate = true;
      this.#givingUp.abort();
    }, timeoutMs);
    try {
      while (!this.#outcome) {
        if (this.#passedCheck && (await this.#accepts())) return;
        await sleep(20);
      }
    } finally {
      clearTimeout(deadline);
    }
    const { name, port } = this.#start;
    const lack = this.#passedCheck
      ? `Nothing listens on 127.0.0.1:${port}.`
      : "Its ready check never passed.";
    const late = new ServiceError(name, `was not ready in ${timeoutMs / 1000} s. ${lack}`, this.#log());
    throw (!isLate && this.failure()) || late;
  }

  /** Nothing while it runs. */
  failure(): ServiceError | undefined {
    const outcome = this.#outcome;
    return outcome && new ServiceError(this.#start.name, faultOf(outcome), this.#log());
  }

  #log(): string {
    return this.#outcome instanceof Error ? "" : (this.#outcome?.output ?? "");
  }

  async #accepts(): Promise<boolean> {
    const probe = this.connect().resume();
    const [connected] = await Promise.race([
      once(probe, "connect").then(() => [true]),
      once(probe, "end"),
      once(probe, "close"),
    ]);
    probe.destroy();
    return connected === true;
  }
}

function faultOf(outcome: BoxResult | Error): string {
  if (outcome instanceof Error) return `failed. ${outcome.message}`;
  if (outcome.exitCode === 127) return "needs a program that is not installed.";
  if (outcome.exitCode === 0) return "exited. It must stay in the foreground.";
  if (outcome.ended === "exited") return `exited with code ${outcome.exitCode}.`;
  return outcome.ended === "cancelled" ? "was stopped." : `passed its ${outcome.ended} limit.`;
}
