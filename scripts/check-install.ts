/**
 * `npm run check-install`: installs the last commit outside the checkout in each way that we offer, and has each
 * take an issue from its label to a merge. It needs the npm registry, so it is not among the tests.
 */
import assert from "node:assert/strict";
import { mkdir, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { ROOT } from "../tests/deployment/compose.ts";
import { mainJobWorld, readyLine, runMainJob } from "../tests/deployment/main-job.ts";
import { type Lifetime, runScript } from "./demo/lifetime.ts";

const UNWANTED = /@openai(\/|%2f)codex|@octokit(\/|%2f)openapi(-webhooks)?(\/|$)/im;

type Run = (cwd: string, program: string, ...args: string[]) => Promise<string>;

/** Each installs into an empty folder, and returns the path of the `factory` command. */
const WAYS: Record<string, (folder: string, run: Run) => Promise<string>> = {
  async "a fresh clone, as npm start sets it up"(folder, run) {
    await run(folder, "git", "clone", ROOT, ".");
    await run(folder, "npm", "run", "prestart");
    return join(folder, "dist/cli/main.js");
  },
  async "npm pack"(folder, run) {
    await run(folder, "git", "clone", ROOT, "clone");
    const packed = await run(join(folder, "clone"), "npm", "pack", "--silent", "--pack-destination", folder);
    await run(folder, "rm", "-rf", "clone");
    await run(folder, "npm", "install", "--global", "--prefix", folder, join(folder, packed));
    return join(folder, "bin/factory");
  },
  async "a git URL"(folder, run) {
    await run(folder, "npm", "install", "--prefix", folder, `git+${pathToFileURL(ROOT)}`);
    return join(folder, "node_modules/.bin/factory");
  },
  async "a git URL, globally"(folder, run) {
    // Without --install-links, npm links to the clone in which it builds, and then deletes that.
    const flags = ["--global", "--install-links", "--prefix", folder];
    await run(folder, "npm", "install", ...flags, `git+${pathToFileURL(ROOT)}`);
    return join(folder, "bin/factory");
  },
};

async function servesMainJob(bin: string, { keep, signal }: Lifetime): Promise<void> {
  const world = await keep(mainJobWorld);
  const factory = execa(bin, ["serve"], {
    cwd: world.home,
    env: { PATH: process.env.PATH, HOME: world.home, ...world.environment() },
    extendEnv: false,
    cancelSignal: signal,
    reject: false,
  });
  try {
    await runMainJob(world, (await readyLine(factory)).url);
  } finally {
    factory.kill("SIGINT");
    await factory;
  }
}

await runScript("check-install", async (lifetime) => {
  // A new cache shows all that was downloaded, even for the build that npm makes of a git URL and throws away.
  const cache = await mkdtemp(join(tmpdir(), "cache-"));
  const run: Run = async (cwd, program, ...args) =>
    (await execa(program, args, { cwd, env: { npm_config_cache: cache }, cancelSignal: lifetime.signal }))
      .stdout;

  for (const [index, [name, install]] of Object.entries(WAYS).entries()) {
    console.error(`Installing from ${name}.`);
    const folder = join(tmpdir(), `install-${index}`);
    await mkdir(folder);
    const bin = await install(folder, run);
    const downloaded = await run(folder, "npm", "cache", "ls");
    assert.match(downloaded, /claude-code/);
    assert.doesNotMatch(downloaded, UNWANTED, "It downloaded Codex or the tests' schemas.");
    await servesMainJob(bin, lifetime);
    console.log(`From ${name}: an issue was built and merged.`);
  }
  return true;
});
