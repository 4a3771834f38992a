/** Runs a script so that it leaves no process or file behind, however it ends. The bench uses it too. */
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { removeBoxFolder } from "../../src/adapters/sandbox/folder.ts";

export class UsageError extends Error {}

export interface Lifetime {
  /** The system's temporary folder. `os.tmpdir()` now names one that is deleted at the end. */
  lastingTmp: string;
  /** Fires when the script is interrupted or over. */
  signal: AbortSignal;
  /** Opens something that is closed at the end, even if the end comes while it opens. */
  keep<T extends { close(): Promise<void> }>(open: () => Promise<T>): Promise<T>;
}

/** `work` returns whether it went well. */
export async function runScript(
  name: string,
  work: (lifetime: Lifetime) => Promise<boolean>,
): Promise<never> {
  const ending = new AbortController();
  const { signal } = ending;
  const interrupted = once(signal, "abort").then(() => signal.reason as number);
  // The listeners stay, because under npm one Ctrl-C arrives twice.
  for (const one of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(one, () => ending.abort(128 + constants.signals[one]));
  }
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", () => ending.abort(128 + constants.signals.SIGPIPE));
  }

  const lastingTmp = tmpdir();
  const scratch = await mkdtemp(join(lastingTmp, `factory-${name}-`));
  process.env.TMPDIR = scratch;
  const kept: Promise<{ close(): Promise<void> }>[] = [];
  const keep: Lifetime["keep"] = (open) => {
    signal.throwIfAborted();
    const opening = open();
    kept.push(opening);
    return opening;
  };

  const finished = work({ lastingTmp, signal, keep }).then(
    (wentWell) => (wentWell ? 0 : 1),
    (error: Error) => {
      if (!signal.aborted) console.error(error.message);
      return error instanceof UsageError ? 2 : 1;
    },
  );
  const code = await Promise.race([interrupted, finished]);
  if (signal.aborted) console.error("\nInterrupted. Cleaning up.");
  ending.abort(code);
  await Promise.allSettled(kept.map(async (opening) => (await opening).close()));
  await removeBoxFolder(scratch);
  // Interrupted work may still hold timers, so the exit is forced, once a slow pipe has had everything.
  await new Promise((resolve) => process.stdout.write("", resolve));
  process.exit(code);
}
