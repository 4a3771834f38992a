// Builds the Dockerfile on the test image, offline, and runs it with the options of compose.yaml.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ulimitFlags } from "../../src/adapters/sandbox/container-engine.ts";
import { TEST_IMAGE } from "../support/sandboxes.ts";
import type { World } from "../support/world.ts";
import { ROOT, services } from "./compose.ts";
import { mainJobWorld, readyLine, runMainJob } from "./main-job.ts";

const IMAGE = `localhost/factory-app-${randomUUID()}`;
/** Podman prefers crun, which refuses hosts with hybrid cgroups. */
const RUNTIME = ["--runtime", "runc"];

const podman = (...args: string[]) => execa("podman", [...RUNTIME, ...args], { cwd: ROOT, reject: false });

beforeAll(async () => {
  const folder = await mkdtemp(join(tmpdir(), "factory-npmrc-"));
  try {
    const { stdout: registry } = await execa("npm", ["config", "get", "registry"], { cwd: ROOT });
    await writeFile(join(folder, "npmrc"), `offline=true\nlogs-max=0\nregistry=${registry}\n`);
    const { exitCode, stderr } = await podman(
      ...["build", "--network=none", "--pull-never", "--layers=false", "--format=docker"],
      ...["--security-opt=label=disable", ...(await ulimitFlags())],
      // `scripts/setup.mjs test` fills this cache.
      ...["--volume", `${ROOT}.cache/npm:/root/.npm`, "--volume", `${folder}/npmrc:/root/.npmrc:ro`],
      ...["--build-arg", `BASE_IMAGE=${TEST_IMAGE}`, "--tag", IMAGE, "."],
    );
    expect(exitCode, stderr).toBe(0);
  } finally {
    await rm(folder, { recursive: true });
  }
}, 600_000);

afterAll(() => podman("rmi", "--force", IMAGE));

async function freePort(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return String(port);
}

async function openWorld(shell?: string): Promise<World> {
  const world = await mainJobWorld(shell);
  onTestFinished(() => world.close());
  return world;
}

async function startRedis(world: World) {
  const [program, ...args] = services.redis.command;
  const port = await freePort();
  const server = execa(program, [...args, "--bind", "127.0.0.1", "--port", port, "--dir", world.home], {
    reject: false,
  });
  const url = `redis://127.0.0.1:${port}`;
  const client = new Redis(url, { maxRetriesPerRequest: null }).on("error", () => {});
  const stop = async () => {
    client.disconnect();
    server.kill();
    await server;
  };
  onTestFinished(stop);
  return { url, client, stop };
}

/** On the host's network, where the simulator and the model listen on loopback. */
async function start(world: World, service: "app" | "worker", { redisUrl = "", without = "none" } = {}) {
  const { read_only, tmpfs, cap_drop, security_opt, mem_limit, pids_limit, command = [] } = services[service];
  const env = world.environment({
    HOST: "127.0.0.1",
    REDIS_URL: redisUrl,
    FACTORY_HEALTH_PORT: await freePort(),
    FACTORY_DATA_DIR: undefined,
    FACTORY_SANDBOX: undefined,
  });
  const each = (flag: string, values: string[]) => values.map((value) => `${flag}=${value}`);
  const name = `factory-${service}-${randomUUID()}`;
  const flags = [
    ...["--name", name, "--network=host", "--http-proxy=false", ...(await ulimitFlags())],
    ...[`--read-only=${read_only}`, `--memory=${mem_limit}`, `--pids-limit=${pids_limit}`],
    ...each("--tmpfs", tmpfs),
    ...each("--cap-drop", cap_drop),
    ...each("--security-opt", [
      ...security_opt.filter((one: string) => !one.startsWith(without)),
      "label=disable",
    ]),
    ...Object.entries(env).flatMap(([key, value]) => (value ? `--env=${key}=${value}` : [])),
  ];
  const ended = podman("run", ...flags, IMAGE, ...command);
  onTestFinished(async () => void (await podman("rm", "--force", "--volumes", "--time=0", name)));
  const isHealthy = async () => (await podman("healthcheck", "run", name)).exitCode === 0;
  return { name, ended, isHealthy };
}

test("the image takes a label to a merge, in sandboxes that see nothing of it", {
  timeout: 180_000,
}, async () => {
  const world = await openWorld(
    "echo uid=$(id -u); grep Seccomp: /proc/self/status; cat /proc/*/environ; env; ls -d /data /home/factory",
  );
  const redis = await startRedis(world);
  const durability = await redis.client.config("GET", "appendonly", "appendfsync", "maxmemory-policy");
  expect(durability).toEqual(expect.arrayContaining(["yes", "always", "noeviction"]));

  const app = await start(world, "app", { redisUrl: redis.url });
  const { url, sandbox } = await readyLine(app.ended);
  expect(sandbox).toBe("bubblewrap");
  await runMainJob(world, url);

  const seen = world.model.runs[0]?.shellOutput;
  expect(seen).toMatch(/uid=10001\nSeccomp:\s2/);
  expect(seen).toMatch(/\/data.: No such file.*\/home\/factory.: No such file/s);
  for (const secret of [world.model.apiKey, world.github.webhookSecret, "PRIVATE KEY", redis.url]) {
    expect(seen).not.toContain(secret);
  }
  expect(await app.isHealthy()).toBe(true);
  await podman("stop", "--time=60", app.name);
  const { exitCode, stdout } = await app.ended;
  expect(stdout).not.toMatch(/"level":[45]0/);
  expect(exitCode).toBe(0);
});

test("a worker is healthy while it has Redis", async () => {
  const world = await openWorld();
  const redis = await startRedis(world);
  const worker = await start(world, "worker", { redisUrl: redis.url });
  await readyLine(worker.ended);
  expect(await worker.isHealthy()).toBe(true);
  await redis.stop();
  await expect.poll(worker.isHealthy).toBe(false);
});

test("with no REDIS_URL, it keeps a Redis of its own", async () => {
  const app = await start(await openWorld(), "app");
  await readyLine(app.ended);
  expect(await app.isHealthy()).toBe(true);
  expect((await podman("exec", app.name, "ls", "/data")).stdout).toContain("redis");
});

test("without an option that bubblewrap needs, it refuses to start and says where to look", async () => {
  const app = await start(await openWorld(), "app", { without: "systempaths" });
  expect(await app.ended).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/bubblewrap does not work.*mount proc.*docs\/deployment\.md/s),
  });
});
