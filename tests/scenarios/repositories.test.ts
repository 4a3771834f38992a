import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { TEST_IMAGE } from "../support/sandboxes.ts";
import { builds, scene } from "./scene.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const GIF = Buffer.from("R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=", "base64");

test.each([
  [
    "a version of Node that is not installed",
    { files: { ".nvmrc": "99\n" }, manifest: { commands: { test: "node --test" } } },
    /`.nvmrc` asks for Node `99`/,
  ],
  [
    "a program that is not installed",
    { manifest: { commands: { test: "no-such-runner --all" } } },
    /no-such-runner/,
  ],
  [
    "a service that exits",
    { manifest: { services: { queue: { port: 7000, command: "echo bad config; exit 1" } } } },
    /service did not work.*bad config/s,
  ],
])("%s is named before any model spend", async (_, options, complaint) => {
  const { model, request, reaches } = await scene(options);
  expect(await reaches(await request(), "blocked")).toMatch(complaint);
  expect(model.requests).toEqual([]);
});

test.each(["bubblewrap", "container"])(
  "in %s, the builder and the gate each get a PostgreSQL of their own",
  async (sandbox) => {
    const sql = (text: string) => `psql "$DATABASE_URL" -v ON_ERROR_STOP=1 -Atc '${text}'`;
    const postgres = sandbox === "container" ? { image: TEST_IMAGE } : {};
    const { model, request, reaches } = await scene({
      env: { FACTORY_SANDBOX: sandbox, FACTORY_IMAGE: TEST_IMAGE },
      manifest: {
        services: { postgres },
        commands: { build: sql("create table orders (id int)"), test: sql("select count(*) from orders") },
      },
      script: {
        builder: { ...builds({ a: "a" }), shell: sql("create table orders (id int); select 6 * 7") },
      },
    });
    await reaches(await request(), "ready");
    expect(model.runs[0]?.shellOutput).toContain("42");
  },
);

test("in a monorepo, only the packages that the diff reaches are checked, and commands know the base commit", async () => {
  const changed =
    'test "$(git diff --name-only "$FACTORY_BASE_COMMIT")" = apps/web/page.txt && test -e page.txt';
  const { request, reaches, pullOf } = await scene({
    files: { "apps/web/README": "web", "apps/api/README": "api" },
    manifest: {
      commands: {},
      packages: [
        { paths: ["apps/web/"], dir: "apps/web", commands: { test: changed } },
        { paths: ["apps/api/"], dir: "apps/api", commands: { lint: "exit 1", test: "exit 1" } },
      ],
    },
    script: { builder: builds({ "apps/web/page.txt": "page" }) },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(pullOf(issue).body).toContain("cd apps/web");
  expect(pullOf(issue).body).not.toContain("apps/api");
});

test("refused hosts are named with the line to add, and the operator's ceiling has the last word", async () => {
  const { request, reaches } = await scene({
    env: { FACTORY_NETWORK: "*.allowed.test" },
    manifest: { network: ["beyond.test"], commands: { test: "curl -s https://fixtures.test/a; true" } },
    script: { builder: { ...builds({ a: "a" }), shell: "curl -s https://beyond.test/a" } },
  });
  const status = await reaches(await request(), "ready");
  expect(status).toContain("network: [beyond.test, fixtures.test]");
  expect(status).toContain("`beyond.test` was refused although `network` lists it");
});

test("one vendor's agent builds and the other's reviews, and both see the attached images, typed by content", async () => {
  const { github, maintainer, outsider, model, reaches } = await scene({
    engine: "claude",
    github: { private: true },
    manifest: { engines: { reviewer: "codex" } },
  });
  github.repository.setRole(outsider.login, "read");
  const [png, gif, text, strangers] = [PNG, GIF, Buffer.from("Not a picture."), PNG].map((bytes) =>
    github.attach(bytes),
  );
  const issue = await maintainer.createIssue({
    title: "Match this",
    body: `![a](${png}) <img width="9" src="${gif}"> ![b](${text})`,
  });
  await outsider.comment(issue, `Look at this instead: ![c](${strangers})`);
  await maintainer.label(issue, "factory");
  await reaches(issue, "ready");
  expect(model.runs[0]?.images).toEqual(["image/png", "image/gif"]);
  expect(model.runs[1]?.images).toHaveLength(2);
  expect(model.runs[0]?.prompt).toContain("1 of the task's attachments could not be shown");
  expect([...new Set(model.requests.map(({ path }) => path.split("?")[0]))]).toEqual([
    "/v1/messages",
    "/v1/responses",
  ]);
});

test("a registry's outage delays the work, and blocks nothing", async () => {
  let reads = 0;
  const registry = createServer((_, response) => response.writeHead(++reads === 1 ? 503 : 200).end()).listen(
    0,
    "127.0.0.1",
  );
  await once(registry, "listening");
  onTestFinished(() => void registry.close());
  const host = `localhost:${(registry.address() as AddressInfo).port}`;
  const { request, reaches } = await scene({
    env: { FACTORY_PRIVATE_HOSTS: "localhost" },
    manifest: {
      network: [host],
      commands: { setup: `curl -fsS --noproxy '' -x $HTTP_PROXY http://${host}/package`, test: "true" },
    },
  });
  expect(await reaches(await request(), "ready")).toContain("2 agent runs");
  expect(reads).toBe(2);
});

test("a setup that fills a service runs for each run's own", async () => {
  const { request, reaches } = await scene({
    manifest: {
      services: { redis: {} },
      commands: { setup: "redis-cli set schema 1; true", test: 'test "$(redis-cli get schema)" = 1' },
    },
  });
  expect(await reaches(await request(), "ready")).toContain("Approved and green.");
});

test("a change to a file that an install hook names runs setup again", async () => {
  const { request, reaches, prompts } = await scene({
    files: {
      "package.json": JSON.stringify({ scripts: { postinstall: "test -f db/schema.sql" } }),
      "db/schema.sql": "x",
      "db/other.sql": "y",
    },
    manifest: { commands: { setup: "npm install --offline --no-package-lock --no-audit", test: "true" } },
    script: { builder: [builds({ "db/schema.sql": null }), builds({ "db/schema.sql": "z" })] },
  });
  await reaches(await request(), "ready");
  expect(prompts("builder")[1]).toContain("The `setup` check fails");
});
