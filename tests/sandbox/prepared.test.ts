import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { removeBoxFolder } from "../../src/adapters/sandbox/folder.ts";
import { findProgram, kill, processesWithArgument } from "../../src/adapters/sandbox/host.ts";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { isOverlay } from "../../src/adapters/sandbox/view.ts";
import { Workspace } from "../../src/worker/workspace.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { type JobOptions, Origin, openWorkshop, type WorkshopOptions } from "../support/workshop.ts";
import { plant, scratch, sleeper } from "./fixtures.ts";

/** Every run of it leaves another stamp. */
const INSTALL = "mkdir deps; cp deps.lock deps; cat /proc/sys/kernel/random/uuid > ~/stamp";
const FILES = { "deps.lock": "left-pad\n", "src/a.txt": "a\n", "src/b.txt": "b\n", "notes.md": "Notes\n" };

let bubblewrap: Promise<Sandbox> | undefined;

async function shop(options: Partial<WorkshopOptions> & { files?: Record<string, string> } = {}) {
  const folder = options.folder ?? join(await scratch(), "da:ta, 'x'");
  const origin = options.origin ?? new Origin(join(await scratch(), "origin"));
  const base = await (options.origin?.git("rev-parse", "HEAD") ??
    origin.commit({ ...FILES, ...options.files }));
  bubblewrap ??= testSandbox("bubblewrap");
  const workshop = await openWorkshop({ sandbox: await bubblewrap, ...options, folder, origin });
  onTestFinished(workshop.close);

  async function run(asked: Partial<JobOptions> = {}) {
    const job = await workshop.job({ base, setup: INSTALL, ...asked });
    const workspace = await Workspace.open(job, "work", asked.start ?? asked.base ?? base);
    const command = asked.kind === "review" ? undefined : job.commands.setup;
    const setup = command ? await workspace.execute("setup", command) : undefined;
    const sh = async (script: string) => (await workspace.execute("test", script)).output;
    return { workspace, setup, sh, folder: job.folder, stamp: () => sh("cat ~/stamp") };
  }

  async function inCache(area: string) {
    await workshop.warm.idle();
    return readdir(join(folder, "warm", area));
  }

  const warnings = () => workshop.logs.filter(({ level }) => level >= 40).map(({ msg }) => msg);
  return { ...workshop, folder, origin, base, run, inCache, warnings };
}

/** A `setup` that waits until the test lets it go on. */
function heldSetup() {
  const { command, count } = sleeper();
  const release = async () => (await processesWithArgument(command.split(" ")[1] ?? "")).forEach(kill);
  return { setup: `${command}; ${INSTALL}`, count, release, begun: () => expect.poll(count).toBe(1) };
}

/** A bubblewrap that refuses an overlay whenever the shell's `condition` holds. */
async function refusingOverlays(condition: string, message: string) {
  const bin = await scratch();
  const refuse = `case "$*" in *--overlay*) ${condition} && echo "bwrap: ${message}" >&2 && exit 1; esac`;
  await plant(join(bin, "bwrap"), `#!/bin/sh\n${refuse}\nexec ${await findProgram("bwrap")} "$@"`, 0o755);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  return testSandbox("bubblewrap").finally(() => vi.unstubAllEnvs());
}

const bubblewrapWithoutOverlays = () => refusingOverlays("true", "Unknown option --overlay-src");
const busyEveryOtherTime = () =>
  refusingOverlays(
    '! rmdir "$0.busy" 2>/dev/null && mkdir "$0.busy"',
    "Can't make overlay mount: Device or resource busy",
  );

test.each([
  ["an overlay", () => testSandbox("bubblewrap"), true],
  ["an overlay, where the last one is slow to unmount", busyEveryOtherTime, true],
  ["a copy, where bubblewrap has no overlays", bubblewrapWithoutOverlays, false],
  ["a copy in a container", () => testSandbox("container"), false],
])("each run has a private view at its own commit: %s", async (_, sandbox, overlay) => {
  const { run, origin, base, inCache, warnings } = await shop({ sandbox: await sandbox() });
  const outside = await plant(join(await scratch(), "key"), "secret");
  const setup = `${INSTALL}; ln -s ${outside} ~/link; mkfifo ~/pipe`;
  const first = await run({ setup });
  expect(first.setup).toMatchObject({ passed: true });
  expect(first.setup?.cached).toBeUndefined();
  expect(await isOverlay(join(first.folder, "work"))).toBe(overlay);
  const stamp =
    await first.sh(`cat ~/stamp; echo x | tee -a ~/stamp deps/deps.lock notes.md .git/config >~/new
    rm -r src; cat ~/link 2>/dev/null`);
  expect(stamp).toMatch(/^[\w-]{36}$/);

  await inCache("entries");
  const start = await origin.commit({ "src/a.txt": "A\n", "src/b.txt": null, "src/c.txt": "c\n" }, base);
  const second = await run({ setup, start });
  expect(second.setup?.cached).toBe(true);
  const seen = await second.sh(`cat ~/stamp deps/* notes.md src/*; ls ~; readlink ~/link
    git diff-files --name-only; git status --short; git rev-parse HEAD base`);
  expect(seen.split("\n")).toEqual([
    stamp,
    "left-pad",
    "Notes",
    "A",
    "c",
    "link",
    "pipe",
    "stamp",
    outside,
    start,
    base,
  ]);
  expect((await stat(outside)).mode & 0o777).toBe(0o644);
  expect(warnings()).toEqual([]);
});

test("an edit that keeps a file's size and date is collected, and what setup made is not", async () => {
  const { run, origin, base } = await shop({ files: { ".gitignore": "deps\n" } });
  const { sh, workspace } = await run({ start: await origin.commit({ ".gitignore": "" }, base) });
  await sh("mv src/a.txt src/b.txt");
  const tip = await workspace.collect("Move", "all");
  expect(await sh(`git diff --no-renames --name-status HEAD ${tip}`)).toBe("D\tsrc/a.txt\nM\tsrc/b.txt");
});

describe("setup runs again", () => {
  test("privately and from nothing, when a run changes a dependency file", async () => {
    const { run, origin, base, inCache } = await shop();
    const stamp = await (await run()).stamp();
    for (const path of ["deps.lock", "web/app/package.json", "web/.npmrc", "patches/a.diff"]) {
      // It would fail on top of an earlier install.
      const own = await run({ start: await origin.commit({ [path]: "new\n" }, base) });
      expect(own.setup).toMatchObject({ passed: true, output: "" });
      expect(await own.stamp(), path).not.toBe(stamp);
    }
    expect(await inCache("entries")).toHaveLength(1);
    expect(await (await run()).stamp()).toBe(stamp);
  });

  test("for another command, env or base branch, and once when the base's lock file changes", async () => {
    const { run, origin, base } = await shop();
    const moved = await origin.commit({ "deps.lock": "right-pad\n" }, base);
    const others = [
      {},
      { setup: `${INSTALL};` },
      { manifest: { env: { A: "1" } } },
      { branch: "next" },
      { base: moved },
    ];
    for (const asked of others)
      expect((await run(asked)).setup?.cached, JSON.stringify(asked)).toBeUndefined();
    const later = await run({ base: await origin.commit({ "notes.md": "More\n" }, moved) });
    expect(later.setup?.cached).toBe(true);
    expect(await later.sh("cat deps/*")).toBe("right-pad");
  });

  test("when it builds from sources that have changed, and only then", async () => {
    const files = {
      "tools/make.sh": "ls >/dev/null; cat src/* > ~/built; [ ! -e local.cfg ] || echo local >> ~/built",
    };
    const { run, origin, base } = await shop({ files });
    const setup = "sh tools/make.sh";
    await run({ setup });
    const cases: [Record<string, string | null>, string, true?][] = [
      [{ "src/a.txt": "A\n" }, "A b"],
      [{ "src/é\n-.txt": "e\n", "src/b.txt": null }, "a e"],
      [{ "src/c.txt": "c\n" }, "a b c"],
      [{ "local.cfg": "" }, "a b local"],
      [{ "tools/make.sh": "echo other > ~/built" }, "other"],
      [{ "notes.md": "More\n", "new.md": "", "tools/lint.sh": "" }, "a b", true],
    ];
    for (const [change, built, cached] of cases) {
      const one = await run({ setup, start: await origin.commit(change, base) });
      expect([await one.sh("xargs < ~/built"), one.setup?.cached]).toEqual([built, cached]);
    }
  });

  test("for any change, when it asks git for the files", async () => {
    const { run, origin, base } = await shop();
    const setup = "git ls-files > ~/list";
    const { sh } = await run({ setup, start: await origin.commit({ "z.txt": "" }, base) });
    expect(await sh("tail -1 ~/list")).toBe("z.txt");
  });

  test("when the toolchain has changed under the same name", async () => {
    const { run, folder, inCache } = await shop();
    const stamp = await (await run()).stamp();
    const record = join(folder, "warm/entries", (await inCache("entries"))[0] ?? "", "entry.json");
    await plant(record, (await readFile(record, "utf8")).replace("/node", "/older-node"));
    const next = await (await run()).stamp();
    expect(next).not.toBe(stamp);
    expect(await (await run()).stamp()).toBe(next);
  });
});

test("npm ci is reused when sources are edited and added", async () => {
  const files = {
    "package.json": '{"dependencies":{"pad":"file:pad"}}',
    "pad/package.json": '{"name":"pad","version":"1.0.0"}',
    "package-lock.json": JSON.stringify({
      lockfileVersion: 3,
      packages: { "": {}, "node_modules/pad": { resolved: "pad", link: true }, pad: { version: "1.0.0" } },
    }),
  };
  const { run, origin, base } = await shop({ files });
  const start = await origin.commit(
    { "src/a.txt": "A", "src/c.js": "", "index.js": "", "test/c.js": "" },
    base,
  );
  const { setup, sh } = await run({ setup: "npm ci --offline --no-audit --no-update-notifier", start });
  expect(setup?.cached).toBe(true);
  expect(await sh("ls node_modules")).toBe("pad");
});

test("runs in two workers share one setup, which goes on when the run that began it is cancelled", async () => {
  const alive = new Set<string>();
  const one = await shop({ alive });
  const two = await shop({ alive, folder: one.folder, origin: one.origin });
  const { setup, begun, release } = heldSetup();
  const cancel = new AbortController();
  const jobs = [
    await one.job({ base: one.base, setup, signal: cancel.signal }),
    await one.job({ base: one.base, setup }),
  ];
  const [cancelled, waiting] = jobs.map((job) => Workspace.open(job, "work", one.base));
  await begun();
  const elsewhere = two.run({ setup });

  const reviewer = await one.run({ setup, kind: "review" });
  expect(await reviewer.sh("ls -A ~; ls")).toBe("deps.lock\nnotes.md\nsrc");
  cancel.abort();
  await expect(cancelled).rejects.toThrow("aborted");
  await removeBoxFolder(jobs[0]?.folder ?? "");
  await release();
  expect((await (await waiting)?.execute("test", "cat ~/stamp"))?.output).toBe(
    await (await elsewhere).stamp(),
  );
  expect([...one.warnings(), ...two.warnings()]).toEqual([]);
});

test("a setup that fails, or that no run wants any more, is not kept", async () => {
  const { run, inCache } = await shop();
  const failing = `${INSTALL}; cat ~/stamp; exit 3`;
  const [first, second] = [await run({ setup: failing }), await run({ setup: failing })];
  expect(first.setup).toMatchObject({ passed: false, output: expect.stringMatching(/^[\w-]{36}$/) });
  expect(second.setup?.output).not.toBe(first.setup?.output);

  const { setup, begun, count } = heldSetup();
  const cancel = new AbortController();
  const cancelled = run({ setup, signal: cancel.signal });
  await begun();
  cancel.abort();
  await expect(cancelled).rejects.toThrow("aborted");
  expect([await inCache("entries"), await inCache("trash"), await inCache("claims")]).toEqual([[], [], []]);
  expect(await count()).toBe(0);
});

test("past the cap, the least recently used goes, but not one in use", async () => {
  const { run, inCache, warm } = await shop({ maxBytes: 3.7 * 2 ** 20 });
  const use = async (name: string, { keep = false } = {}) => {
    const used = await run({ setup: `head -c 1M /dev/urandom > ~/${name}` });
    await warm.idle();
    if (!keep) await removeBoxFolder(used.folder);
    return used;
  };
  const inUse = await use("a", { keep: true });
  for (const name of ["b", "c", "b", "d"]) await use(name);
  expect(await inCache("entries")).toHaveLength(3);
  expect(await inUse.sh("wc -c < ~/a")).toBe("1048576");
  expect([(await use("b")).setup?.cached, (await use("c")).setup?.cached]).toEqual([true, undefined]);
});

test("a cap of 0 keeps nothing", async () => {
  const { run, inCache } = await shop({ maxBytes: 0 });
  expect((await run()).setup?.passed).toBe(true);
  expect(await inCache("entries")).toEqual([]);
});

test("a reviewer of a large repository gets a view without setup, which it cannot write", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 500 }, (_, n) => [`many/${"long".repeat(30)}${n}`, ""]),
  );
  const { run, origin, base, inCache } = await shop({ files });
  await run();
  expect(await inCache("entries")).toHaveLength(2);
  const { workspace, folder } = await run({
    kind: "review",
    start: await origin.commit({ "deps.lock": "new\n" }, base),
  });
  expect(await isOverlay(join(folder, "work"))).toBe(true);
  const { output } = await workspace.box.run({
    argv: ["sh", "-c", "cat deps*; ls -A ~; git status --short; touch new"],
    readOnlyWorkspace: true,
    timeoutMs: 50_000,
    maxOutputBytes: 10_000,
  });
  expect(output).toMatch(/^new\ntouch: .*Read-only file system\n$/);
});
