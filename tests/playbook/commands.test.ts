import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { manifestSchema } from "../../src/core/manifest.ts";
import { commandsFor } from "../../src/playbook/commands.ts";
import { detectStack } from "../../src/playbook/stacks.ts";

const detected = { setup: "npm ci", lint: "npm run lint", test: "npm run test" };

test("the manifest wins, `false` switches off, and detection fills the rest", () => {
  const manifest = manifestSchema.parse({ commands: { lint: false, test: "make" } });
  expect(commandsFor(manifest, detected, [])).toEqual({ setup: "npm ci", test: "make" });
});

test.each([
  [{ commands: { setup: "pnpm i" } }, /^\(npm install --prefix \S+ .* pnpm@9.1.0\) && \(pnpm i\)$/],
  [{ commands: { setup: "make", test: "pnpm test" } }, /pnpm@9.1.0\) && \(make\)$/],
  [{ commands: { setup: "make" } }, /^make$/],
  [{ commands: { setup: "pnpm i" }, image: "own" }, /^pnpm i$/],
])("a setup of its own gets the package manager where it needs it: %j", async (manifest, expected) => {
  const text = JSON.stringify({ packageManager: "pnpm@9.1.0", dependencies: { a: "1" } });
  const { commands } = await detectStack({ names: ["package.json"], read: async () => text });
  expect(commandsFor(manifestSchema.parse(manifest), commands, undefined).setup).toMatch(expected);
});

describe("in a monorepo", () => {
  const manifest = manifestSchema.parse({
    commands: { build: "make" },
    packages: [
      { paths: ["/web/", "/libs/", "!*.md"], dir: "web", commands: { test: "npm test" } },
      { paths: ["/api/", "/libs/"], dir: "api", commands: { setup: "go mod download", test: "go test" } },
    ],
  });
  const both = "(cd web && npm test) && (cd api && go test)";

  test.each([
    [undefined, both],
    [["libs/a.ts"], both],
    [["README.md", "api/main.go"], "(cd api && go test)"],
    [["docs/web/a.md"], undefined],
    [[], undefined],
  ])("a change to %j tests what it reaches, and sets up everything", (changed, expected) => {
    expect(commandsFor(manifest, detected, changed)).toEqual({
      setup: "(npm ci) && (cd api && go mod download)",
      build: "make",
      test: expected,
    });
  });
});

describe("in a real shell", () => {
  const root = mkdtempSync(join(tmpdir(), "factory-commands-"));
  mkdirSync(join(root, "it's $here"));
  afterAll(() => rmSync(root, { recursive: true }));

  function run(manifest: object) {
    const { test: command = "" } = commandsFor(manifestSchema.parse(manifest), {}, undefined);
    const { status, stdout } = spawnSync("sh", ["-c", command], { cwd: root, encoding: "utf8" });
    return { passed: status === 0, printed: stdout.trim().split("\n").join(" ") };
  }

  test("a failure on an earlier line fails the step", () => {
    expect(run({ commands: { test: "false\ntrue" } }).passed).toBe(false);
  });

  test.each([
    ["it's $here", 'basename "$PWD"', true, "it's $here next"],
    [".", "echo a # why", true, "a next"],
    [".", "export X=1 && cd / && exit 0", true, "next"],
    [".", "cat <<END\n'a'\nEND", true, "'a' next"],
    [".", "false\necho a", false, ""],
    [".", "set -e; false; echo a", false, ""],
    ["gone", "true; echo a", false, ""],
    ["gone", "false || echo a", false, ""],
  ])("in %j, %j leaves the next package alone or stops it", (dir, command, passed, printed) => {
    const packages = [
      { paths: ["a"], dir, commands: { test: command } },
      { paths: ["b"], commands: { test: 'test -d it* && echo "next$X"' } },
    ];
    expect(run({ packages })).toEqual({ passed, printed });
  });
});
