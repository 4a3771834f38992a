/** From a label to a merge with real Claude Code, for a Factory that the caller starts. `check-install` uses it too. */
import assert from "node:assert/strict";
import type { Readable } from "node:stream";
import { until, World } from "../support/world.ts";

const MANIFEST =
  "merge: auto\nchecks: [ci]\ncommands: { setup: npm --version, test: grep hello greeting.txt }\n";

/** The builder also runs `shell`. */
export async function mainJobWorld(shell = "true"): Promise<World> {
  const world = await World.create({
    engine: "claude",
    github: { validate: false, files: { ".factory.yaml": MANIFEST } },
  });
  world.github.ci.onPush(() => ({ state: "success" }));
  world.model.script({
    builder: {
      shell,
      files: { "greeting.txt": "hello\n" },
      result: { outcome: "done", summary: "Greeted." },
    },
    reviewer: { result: { verdict: "approve", summary: "It greets.", findings: [] } },
  });
  return world;
}

export async function runMainJob({ github }: World, url: string): Promise<void> {
  const { maintainer, repository } = github;
  github.setWebhookUrl(`${url}/api/github/webhooks`);
  const issue = await maintainer.createIssue({ title: "Greet the customer", body: "Say hello." });
  await maintainer.label(issue, "factory");
  const view = () => repository.issue(issue);
  const rests = () => view().labels.some((label) => /^factory\/(done|blocked|ready)$/.test(label));
  await until("the issue is done", rests, 120_000);
  const said = view().comments.map(({ body }) => body);
  assert.equal(repository.file("main", "greeting.txt"), "hello\n", said.join("\n"));
  assert.equal(view().state, "closed");
}

/** The fields of the log line that says that Factory is ready. */
export function readyLine(factory: { stdout: Readable } & PromiseLike<{ stderr: unknown }>) {
  return new Promise<{ url: string; sandbox: string }>((resolve, reject) => {
    let log = "";
    factory.stdout.on("data", (chunk) => {
      log += chunk;
      const line = log.match(/^.* is ready".*\n/m)?.[0];
      if (line) resolve(JSON.parse(line));
    });
    factory.then(({ stderr }) => reject(new Error(`Factory ended before it was ready: ${stderr}`)), reject);
  });
}
