/**
 * Takes runs from the queue, and stores their results.
 *
 * - A run is claimed once. A job that finds its run already claimed has outlived a dead worker.
 * - The result is stored before the item is woken, and the workspace is deleted after both.
 */
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { removeBoxFolder } from "../adapters/sandbox/choose.ts";
import type { Presence } from "../adapters/store/presence.ts";
import type { Queues } from "../adapters/store/queues.ts";
import { endedWith, type RunOrder } from "../core/model/run.ts";
import { itemKey } from "../core/model/work.ts";
import { workerLost, workerStopping } from "../core/wording/runs.ts";
import type { WorkerParts } from "./job.ts";
import { Runner } from "./run.ts";

export interface WorkerSetup extends WorkerParts {
  queues: Queues;
  presence: Presence;
  /** Holds a folder for each worker process, and in that one for each run. */
  folder: string;
  maxRuns: number;
}

const CANCEL_CHECK_MS = 200;

export async function startWorker(setup: WorkerSetup): Promise<{ stop(): Promise<void> }> {
  const { queues, runs, log } = setup;
  const owner = randomUUID();
  const home = join(setup.folder, owner);
  const runner = new Runner(setup);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const deletions = new Set<Promise<void>>();

  const leave = await setup.presence.announce(owner);
  await mkdir(home, { recursive: true });
  await clearAwayTheDead(setup, discard);

  function discard(folder: string): void {
    const deletion = removeBoxFolder(folder)
      .catch((err) => log.warn({ err, folder }, "A workspace could not be deleted"))
      .finally(() => deletions.delete(deletion));
    deletions.add(deletion);
  }

  async function take({ id }: { id: string }): Promise<void> {
    const order = await runs.order(id);
    if (!order) return;
    const folder = join(home, id);
    // The folder comes first: it is how the next start learns of a run that died with this process.
    await mkdir(folder, { recursive: true });
    if (await runs.claim(id)) await carryOut(order, folder);
    else await runs.finish(id, endedWith({ kind: "crashed", cause: workerLost }));
    await queues.wake(order.item);
    discard(folder);
  }

  async function carryOut(order: RunOrder, folder: string): Promise<void> {
    const unwanted = new AbortController();
    const shutDown = (): void => unwanted.abort();
    stopping.signal.addEventListener("abort", shutDown);
    if (stopping.signal.aborted) shutDown();
    const watch = setInterval(
      () =>
        void runs.isWanted(order.id).then(
          (wanted) => wanted || unwanted.abort(),
          () => {},
        ),
      CANCEL_CHECK_MS,
    );
    const runLog = log.child({
      item: itemKey(order.item),
      run: order.id,
      agent: order.kind === "gate" ? "gate" : order.agent,
    });
    runLog.info("A run began");
    const { result, bundle } = await runner.run(order, {
      owner,
      folder,
      signal: unwanted.signal,
      log: runLog,
    });
    clearInterval(watch);
    stopping.signal.removeEventListener("abort", shutDown);
    if (stopping.signal.aborted && result.ending.kind === "cancelled") {
      result.ending = { kind: "delayed", by: "worker", cause: workerStopping };
    }
    const stored = await runs.finish(order.id, result, bundle);
    runLog.info({ ending: result.ending.kind, usd: result.usd, stored }, "A run ended");
  }

  const consumer = queues.consume("runs", setup.maxRuns, take);
  return {
    /** Live runs end at once. What they have built is stored, and they are run again at no retry's cost. */
    async stop() {
      const closed = consumer.close();
      stopping.abort();
      await closed;
      await Promise.all(deletions);
      await removeBoxFolder(home);
      leave();
    },
  };
}

/** Ends the sandboxes of workers that were killed on this data folder, before any of their steps runs again. */
async function clearAwayTheDead(setup: WorkerSetup, discard: (folder: string) => void): Promise<void> {
  const { folder, presence, sandbox, runs, queues, log } = setup;
  for (const owner of await readdir(folder)) {
    if (await presence.isAlive(owner)) continue;
    await sandbox.reap(owner);
    for (const id of await readdir(join(folder, owner)).catch(() => [])) {
      const order = await runs.order(id);
      if (!order || !(await runs.finish(id, endedWith({ kind: "crashed", cause: workerLost })))) continue;
      log.warn({ item: itemKey(order.item), run: id }, "A run died with its worker");
      await queues.wake(order.item);
    }
    discard(join(folder, owner));
  }
}
