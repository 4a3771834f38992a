// One life of the private Redis server.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { open, readdir, readFile, readlink, realpath } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isListening } from "./redis-folder.ts";

export const SOCKET_NAME = "redis.sock";
const LOG_NAME = "redis.log";
const PROGRAMS = ["redis-server", "valkey-server"];
const PATIENCE_MS = 10_000;

const SETTINGS = {
  port: "0",
  // Relative to the server's folder, so that folder's path can be of any length.
  unixsocket: SOCKET_NAME,
  unixsocketperm: "700",
  appendonly: "yes",
  appendfsync: "always",
  // A write that was cut short was never acknowledged, so dropping it loses nothing.
  "aof-load-truncated": "yes",
  save: "",
  "maxmemory-policy": "noeviction",
};

export interface RedisProcess {
  exited: Promise<void>;
  stop(): Promise<void>;
}

/** Resolves once the server has loaded its data. The caller must hold the folder's claim. */
export async function launchRedis(folder: string): Promise<RedisProcess> {
  await endSurvivor(folder);
  const { child, exited } = await spawnServer(folder);
  while ((await ask(folder, "PING")) !== "+PONG") {
    if (child.exitCode !== null || child.signalCode !== null) throw await startFailure(folder);
    await sleep(5);
  }
  return {
    exited,
    async stop() {
      child.kill("SIGTERM");
      const force = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS);
      await exited;
      clearTimeout(force);
    },
  };
}

async function spawnServer(folder: string): Promise<{ child: ChildProcess; exited: Promise<void> }> {
  const args = Object.entries(SETTINGS).flatMap(([name, value]) => [`--${name}`, value]);
  const log = await open(join(folder, LOG_NAME), "w");
  try {
    for (const program of PROGRAMS) {
      // Detached, so that Ctrl-C in the terminal does not reach it while Factory drains.
      const child = spawn(program, args, {
        cwd: folder,
        env: { PATH: process.env.PATH },
        stdio: ["ignore", log.fd, log.fd],
        detached: true,
      });
      const exited = new Promise<void>((resolve) => child.once("exit", () => resolve()));
      try {
        await once(child, "spawn");
        return { child, exited };
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      }
    }
  } finally {
    await log.close();
  }
  throw new Error(
    "Neither redis-server nor valkey-server is on PATH. Install one (`apt-get install redis-server`, " +
      "`dnf install valkey`, `brew install redis`), or set REDIS_URL.",
  );
}

/** Ends the server of a Factory that was killed. Every write it acknowledged is on disk. */
async function endSurvivor(folder: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const pids = await serversIn(folder);
    if (pids.length === 0 && !(await isListening(join(folder, SOCKET_NAME)))) return;
    if ((await ask(folder, "SHUTDOWN")) === undefined) pids.forEach(kill);
    await sleep(10);
  }
  throw new Error(`An earlier Redis still runs in ${await realpath(folder)}. End it, and start again.`);
}

/** Also finds a server that hangs or has no socket yet. Finds nothing where there is no /proc. */
async function serversIn(folder: string): Promise<number[]> {
  const real = await realpath(folder);
  const pids = (await readdir("/proc").catch(() => [])).map(Number).filter(Number.isInteger);
  const found: number[] = [];
  for (const pid of pids) {
    if ((await readlink(`/proc/${pid}/cwd`).catch(() => "")) !== real) continue;
    const name = await readFile(`/proc/${pid}/comm`, "utf8").catch(() => "");
    if (PROGRAMS.includes(name.trim())) found.push(pid);
  }
  return found;
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** The server's reply, empty if it hung up, or nothing if it is unreachable or silent. */
function ask(folder: string, command: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket = connect(join(folder, SOCKET_NAME));
    const settle = (reply?: string): void => {
      socket.destroy();
      resolve(reply);
    };
    socket.setTimeout(2000, settle);
    socket.on("error", () => settle());
    socket.on("end", () => settle(""));
    socket.on("data", (reply) => settle(reply.toString().trim()));
    socket.write(`${command}\r\n`);
  });
}

async function startFailure(folder: string): Promise<Error> {
  const path = join(await realpath(folder), LOG_NAME);
  const lastLines = (await readFile(path, "utf8")).trim().split("\n").slice(-5).join("\n");
  return new Error(`The private Redis did not start. Its log, ${path}, ends:\n${lastLines}`);
}
