// The Redis that `factory serve` runs in its data folder when no REDIS_URL is set.

import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { claimFolder, redisFolder } from "./redis-folder.ts";
import { launchRedis, type RedisProcess, SOCKET_NAME } from "./redis-process.ts";

export interface PrivateRedis {
  /** The server's unix socket. */
  path: string;
  stop(): Promise<void>;
}

type Log = Pick<Logger, "warn" | "error">;

const LONGEST_PAUSE_MS = 5000;

/** Where another process on the same data folder finds the server. */
export function privateRedisPath(dataDir: string): string {
  return join(redisFolder(dataDir), SOCKET_NAME);
}

/** Resolves once the data is loaded, and restarts the server whenever it dies, until `stop`. */
export async function startPrivateRedis(dataDir: string, log: Log): Promise<PrivateRedis> {
  const release = await claimFolder(redisFolder(dataDir));
  if (!release) {
    throw new Error(
      `Another \`factory serve\` is using ${dataDir}. Stop it, choose another FACTORY_DATA_DIR, ` +
        "or add a worker with `factory worker`.",
    );
  }
  const first = await launchRedis(redisFolder(dataDir)).catch(async (error: unknown) => {
    await release();
    throw error;
  });
  const stopping = new AbortController();
  const stopped = keepRunning(first, dataDir, log, stopping.signal).finally(release);
  return {
    path: privateRedisPath(dataDir),
    stop() {
      stopping.abort();
      return stopped;
    },
  };
}

async function keepRunning(first: RedisProcess, dataDir: string, log: Log, stop: AbortSignal): Promise<void> {
  const stopAsked = once(stop, "abort");
  let server: RedisProcess | undefined = first;
  while (server) {
    await Promise.race([server.exited, stopAsked]);
    if (stop.aborted) return server.stop();
    log.warn({ dataDir }, "The private Redis died; restarting it");
    server = await relaunch(dataDir, log, stop);
  }
}

async function relaunch(dataDir: string, log: Log, stop: AbortSignal): Promise<RedisProcess | undefined> {
  for (let pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await sleep(pause, undefined, { signal: stop }).catch(() => {});
    if (stop.aborted) return undefined;
    try {
      return await launchRedis(redisFolder(dataDir));
    } catch (err) {
      log.error({ err, dataDir }, "The private Redis did not restart; trying again");
    }
  }
}
