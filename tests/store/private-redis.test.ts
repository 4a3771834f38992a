import { once } from "node:events";
import { appendFile, mkdtemp, readdir, readFile, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { Redis } from "ioredis";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  type PrivateRedis,
  privateRedisPath,
  startPrivateRedis,
} from "../../src/adapters/store/private-redis.ts";

const MODULE = new URL("../../src/adapters/store/private-redis.ts", import.meta.url).href;

async function scratch(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "factory-redis-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

async function start(dataDir: string): Promise<PrivateRedis> {
  const redis = await startPrivateRedis(dataDir, pino({ level: "silent" }));
  onTestFinished(() => redis.stop());
  return redis;
}

/** One connection with no retry, so a server that is not ready fails the test. */
async function ask(dataDir: string, command: string, ...args: string[]): Promise<unknown> {
  const client = new Redis({ path: privateRedisPath(dataDir), retryStrategy: null, enableReadyCheck: false });
  try {
    return await client.on("error", () => {}).call(command, ...args);
  } finally {
    client.disconnect();
  }
}

async function serverPid(dataDir: string): Promise<number> {
  return Number(String(await ask(dataDir, "info", "server")).match(/process_id:(\d+)/)?.[1]);
}

async function isRunning(pid: number): Promise<boolean> {
  return /\) [^Z]/.test(await readFile(`/proc/${pid}/stat`, "utf8").catch(() => ""));
}

/** Another process, leading its own group as in a terminal. On Ctrl-C it says so, and keeps going. */
async function serve(dataDir: string) {
  const script = `const { startPrivateRedis } = await import(${JSON.stringify(MODULE)});
    await startPrivateRedis(process.argv[1], console);
    process.on("SIGINT", () => console.log("draining"));
    console.log("ready");`;
  const child = execa(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script, dataDir], {
    detached: true,
    reject: false,
  });
  await once(child.stdout, "data");
  const redisPid = await serverPid(dataDir);
  const kill = async (): Promise<void> => {
    child.kill("SIGKILL");
    await child;
  };
  onTestFinished(async () => {
    await kill();
    if (await isRunning(redisPid)) process.kill(redisPid, "SIGKILL");
  });
  return { pid: Number(child.pid), stdout: child.stdout, redisPid, kill };
}

async function appendToLog(dataDir: string, text: string): Promise<void> {
  const folder = join(dataDir, "redis");
  const log = (await readdir(folder, { recursive: true })).find((name) => name.endsWith(".aof"));
  await appendFile(join(folder, String(log)), text);
}

test("listens on a socket only, syncs every write and evicts nothing", async () => {
  const dataDir = await scratch();
  expect((await start(dataDir)).path).toBe(privateRedisPath(dataDir));
  const wanted = { port: "0", appendonly: "yes", appendfsync: "always", "maxmemory-policy": "noeviction" };
  for (const [name, value] of Object.entries(wanted)) {
    expect(JSON.stringify(await ask(dataDir, "config", "get", name))).toContain(`"${value}"`);
  }
});

test("keeps its data over a stop, in a folder whose path is too long for a socket", async () => {
  const dataDir = join(await scratch(), "lång ".repeat(30));
  const first = await start(dataDir);
  onTestFinished(() => rm(dirname(first.path)));
  await ask(dataDir, "eval", "for n = 1, 50000 do redis.call('set', n, n) end", "0");
  const pid = await serverPid(dataDir);
  await first.stop();
  expect(await isRunning(pid)).toBe(false);

  await start(dataDir);
  expect(await ask(dataDir, "dbsize")).toBe(50_000);
});

test.each([
  { fate: "survived", befall: async () => {} },
  { fate: "hangs", befall: async (pid: number) => void process.kill(pid, "SIGSTOP") },
  { fate: "lost its socket", befall: (_: number, dataDir: string) => rm(privateRedisPath(dataDir)) },
  {
    fate: "was killed in the middle of a write",
    befall: async (pid: number, dataDir: string) => {
      process.kill(pid, "SIGKILL");
      await appendToLog(dataDir, "*3\r\n$3\r\nset\r\n$4\r\nto");
    },
  },
])("comes back after serve was killed and its Redis $fate", async ({ befall }) => {
  const dataDir = await scratch();
  const killed = await serve(dataDir);
  await ask(dataDir, "set", "item", "kept");
  await killed.kill();
  await befall(killed.redisPid, dataDir);

  await start(dataDir);
  expect(await ask(dataDir, "get", "item")).toBe("kept");
  await expect.poll(() => isRunning(killed.redisPid)).toBe(false);
});

test("of several starts on one folder, one wins and the others are told why", async () => {
  const dataDir = await scratch();
  const starts = await Promise.allSettled([start(dataDir), start(dataDir), start(dataDir)]);
  expect(starts.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  const pid = await serverPid(dataDir);
  await expect(start(dataDir)).rejects.toThrow(`Another \`factory serve\` is using ${dataDir}`);
  expect(await serverPid(dataDir)).toBe(pid);
});

test("restarts a Redis that dies", async () => {
  const dataDir = await scratch();
  await start(dataDir);
  await ask(dataDir, "set", "item", "kept");
  const pid = await serverPid(dataDir);
  process.kill(pid, "SIGKILL");
  await expect.poll(() => serverPid(dataDir)).not.toBe(pid);
  await expect.poll(() => ask(dataDir, "get", "item")).toBe("kept");
});

test("Ctrl-C does not reach Redis", async () => {
  const dataDir = await scratch();
  const terminal = await serve(dataDir);
  process.kill(-terminal.pid, "SIGINT");
  await once(terminal.stdout, "data");
  expect(await readFile(`/proc/${terminal.redisPid}/stat`, "utf8")).toMatch(
    new RegExp(`\\) \\w \\d+ ${terminal.redisPid} `),
  );
  expect(await serverPid(dataDir)).toBe(terminal.redisPid);
});

test("damaged data is reported and left for a person", async () => {
  const dataDir = await scratch();
  await (await start(dataDir)).stop();
  await appendToLog(dataDir, "not a command\r\n");
  await expect(start(dataDir)).rejects.toThrow(/did not start.*check-aof/s);
});

test("says what to install, and accepts Valkey", async () => {
  const [dataDir, bin] = [await scratch(), await scratch()];
  const { stdout: server } = await execa("sh", ["-c", "command -v redis-server || command -v valkey-server"]);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PATH", bin);
  await expect(start(dataDir)).rejects.toThrow("apt-get install redis-server");

  await symlink(server, join(bin, "valkey-server"));
  await start(dataDir);
  expect(await ask(dataDir, "ping")).toBe("PONG");
});
