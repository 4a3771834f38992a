import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { ensureAgent, PINS } from "../../scripts/agents.mjs";
import { AGENTS, findBuild, processorOf } from "../../src/adapters/engines/builds.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { setUp } from "./harness.ts";

async function emptyRoot(): Promise<string> {
  const root = await mkdtemp(join(tmpdir(), "factory-root-"));
  onTestFinished(() => rm(root, { recursive: true }));
  return root;
}

/** A package on disk in place of the registry's, since the real one is 400 MB. */
async function smallCodex(root: string) {
  const archive = join(root, "codex.tgz");
  await mkdir(join(root, "package"));
  await writeFile(join(root, "package", "package.json"), '{"name":"small","version":"1.0.0"}', {
    mode: 0o600,
  });
  await execa("tar", ["-czf", archive, "package"], { cwd: root });
  const arm64 = `sha512-${createHash("sha512")
    .update(await readFile(archive))
    .digest("base64")}`;
  return { codex: { ...PINS.codex, spec: () => archive, integrity: { ...PINS.codex.integrity, arm64 } } };
}

test.each(["claude", "codex"] as const)("the script fetches the %s that Factory looks for", (agent) => {
  expect(AGENTS[agent]).toMatchObject({ npmName: PINS[agent].npmName, version: PINS[agent].version });
});

test("the pins of Claude Code agree with the lock file", async () => {
  const { packages } = JSON.parse(
    await readFile(new URL("../../package-lock.json", import.meta.url), "utf8"),
  );
  const { npmName, version, spec, integrity } = PINS.claude;
  for (const processor of ["x64", "arm64"] as const) {
    const locked = packages[`node_modules/${npmName}-linux-${processor}`];
    expect(spec(version, processor)).toBe(`${npmName}-linux-${processor}@${locked.version}`);
    expect(integrity[processor]).toBe(locked.integrity);
  }
});

test.each(["claude", "codex"] as const)(
  "without its build, %s is down and says what to run",
  async (agent) => {
    const factoryRoot = await emptyRoot();
    const { model, run } = await setUp(await testSandbox("bubblewrap"), agent, { factoryRoot });
    const cause = expect.stringContaining(
      `\`node ${factoryRoot}/scripts/agents.mjs ${agent} ${process.arch}\``,
    );
    expect(await run()).toEqual({ kind: "engine-down", cause, usd: 0 });
    expect(model.requests).toEqual([]);
  },
);

test("outside Linux, the box's processor counts and not Node's", async () => {
  const { box } = await setUp(await testSandbox("bubblewrap"), "command");
  const other = process.arch === "x64" ? "arm64" : "x64";
  expect(await processorOf(box, { platform: "darwin", arch: other })).toBe(process.arch);
  await expect(processorOf(box, { platform: "linux", arch: "s390x" })).rejects.toThrow('is "s390x"');
});

test("a fetched build is found, for its processor only, and anyone may read it", async () => {
  const root = await emptyRoot();
  const folder = ensureAgent("codex", "arm64", { root, pins: await smallCodex(root) });
  expect(findBuild("codex", "arm64", root)).toBe(folder);
  expect(findBuild("codex", "x64", root)).toBeUndefined();
  expect((await stat(join(folder, "package.json"))).mode & 0o777).toBe(0o644);
});

test("a package with another hash is refused, and leaves nothing", async () => {
  const root = await emptyRoot();
  const pins = await smallCodex(root);
  expect(() => ensureAgent("codex", "x64", { root, pins })).toThrow("its hash differs");
  expect(await readdir(join(root, ".cache", "agents"))).toEqual([".gitignore"]);
});

test("the script fetches nothing that is installed, and explains a wrong word", async () => {
  const script = (...words: string[]) =>
    execa(process.execPath, ["scripts/agents.mjs", ...words], { extendEnv: false, reject: false });
  const found = await script("claude");
  expect(found.stderr).toBe("");
  expect(existsSync(join(found.stdout, "claude"))).toBe(true);
  expect(await script("cursor")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Usage:") });
});
