import { spawn } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { scene, until } from "./scene.ts";

const labelled = JSON.stringify({
  action: "labeled",
  issue: { number: 99, labels: [{ name: "factory" }] },
  repository: { id: 1, node_id: "R_1" },
  installation: { id: 1 },
});

function deliver(url: string, secret: string, body: string, stream = false) {
  return fetch(`${url}/api/github/webhooks`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "x-github-event": "issues",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
    },
    body: stream ? new Blob([body]).stream() : body,
    duplex: "half",
  }).then(({ status }) => status);
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as { port: number };
  await once(probe.close(), "close");
  return port;
}

async function ownRedis(port: number) {
  const server = spawn("redis-server", ["--port", String(port), "--bind", "127.0.0.1", "--save", ""], {
    stdio: "ignore",
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  const client = new Redis(port, "127.0.0.1", { maxRetriesPerRequest: null, retryStrategy: () => 10 }).on(
    "error",
    () => {},
  );
  await client.ping();
  client.disconnect();
  return server;
}

test("only a signed delivery of 25 MB at most is accepted", async () => {
  const { factory, github } = await scene();
  const huge = labelled + " ".repeat(25 * 1024 * 1024);
  expect(await deliver(factory.url, github.webhookSecret, labelled)).toBe(200);
  expect(await deliver(factory.url, "another secret", labelled)).toBe(400);
  expect(await deliver(factory.url, github.webhookSecret, "{not json")).toBe(400);
  expect(await deliver(factory.url, github.webhookSecret, huge)).toBe(413);
  expect(await deliver(factory.url, github.webhookSecret, huge, true)).toBe(413);
  expect(await deliver(factory.url, github.webhookSecret, huge.slice(0, 25_000_000))).toBe(200);
  expect((await fetch(`${factory.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${factory.url}/other`)).status).toBe(404);
});

test("with no webhook secret no delivery is accepted, and the sweep still finds work", async () => {
  const { factory, github, request, reaches } = await scene({
    env: { WEBHOOK_SECRET: " ", FACTORY_SWEEP_SECONDS: "0.3" },
  });
  for (const secret of ["development", "", " "])
    expect(await deliver(factory.url, secret, labelled)).toBe(503);
  await reaches(await request(), "ready");
  expect(new Set(github.webhooks.deliveries.flatMap(({ statuses }) => statuses))).toEqual(new Set([503]));
});

test("while Redis hangs or is down, deliveries and the health check fail, and afterwards work goes on", async () => {
  const port = await freePort();
  const redis = await ownRedis(port);
  const { factory, github, request, reaches } = await scene({
    env: { REDIS_URL: `redis://127.0.0.1:${port}` },
  });
  const statuses = () =>
    Promise.all([
      deliver(factory.url, github.webhookSecret, labelled),
      fetch(`${factory.url}/healthz`).then(({ status }) => status),
    ]);
  await factory.settled();

  // Probot would answer 202 after 9 s, so a 500 shows that the deadline came first.
  redis.kill("SIGSTOP");
  expect(await statuses()).toEqual([500, 503]);
  redis.kill("SIGKILL");
  await once(redis, "exit");
  expect(await statuses()).toEqual([500, 503]);

  await ownRedis(port);
  await until("Factory is healthy", async () => (await statuses()).join() === "200,200");
  await reaches(await request(), "ready");
  await factory.halt();
});
