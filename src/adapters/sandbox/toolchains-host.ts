/** Picks one of the host's installations for a tool, and shows a bubblewrap sandbox that one alone. */
import { createHash } from "node:crypto";
import { chmod, mkdir, realpath, stat, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import semver from "semver";
import type { Runtime, Tool } from "../../core/tools.ts";
import { exists } from "./host.ts";
import { outsideSystem, TOOLCHAIN_PARTS } from "./host-view.ts";
import type { Mount } from "./sandbox.ts";
import { type Environment, findInstallations, type Installation } from "./toolchains-search.ts";

export interface Lent {
  mounts: Mount[];
  bin: string;
  env: Record<string, string>;
  /** Differs whenever the installation does. */
  key: string;
}

/** Remembers what it found, so a warm run costs one `stat` a tool. Make one for the process. */
export class HostTools {
  readonly #folder: string;
  readonly #env: Environment;
  readonly #found = new Map<Runtime, Promise<Installation[]>>();
  readonly #lent = new WeakMap<Installation, Lent>();

  /** `folder` is Factory's own, for a few links. `env` says where to look. */
  constructor(folder: string, env: Environment = { HOME: homedir(), ...process.env }) {
    this.#folder = folder;
    this.#env = env;
  }

  /** The best installation, or else the versions that there are. */
  async lend(tool: Tool<Runtime>): Promise<Lent | { versions: string[] }> {
    let best = bestFor(tool, (await this.#found.get(tool.name)) ?? []);
    // Looking again lets an operator install what was missing without a restart.
    if (!best || !(await isUnchanged(best))) {
      const search = findInstallations(tool.name, this.#env);
      this.#found.set(tool.name, search);
      const all = await search;
      best = bestFor(tool, all);
      if (!best) return { versions: semver.rsort([...new Set(all.map(({ version }) => version))]) };
    }
    const lent = this.#lent.get(best) ?? (await this.#show(tool.name, best));
    this.#lent.set(best, lent);
    return lent;
  }

  async #show(name: Runtime, installation: Installation): Promise<Lent> {
    const { program, prefix, version, shared } = installation;
    const key = `${program}@${version}`;
    const env: Record<string, string> = {};
    if (name === "java") env.JAVA_HOME = prefix;
    // Otherwise a `toolchain` line in go.mod starts a download.
    if (name === "go") env.GOTOOLCHAIN = "local";
    const mounts: Mount[] = [];
    // The system's folders are there already, with what must be hidden in them covered.
    const parts = [
      ...TOOLCHAIN_PARTS[name].map((part) => join(prefix, part)),
      ...(name === "node" ? [program] : []),
    ];
    for (const path of parts.filter(outsideSystem)) {
      if (await exists(path)) mounts.push({ source: path, target: path });
    }
    if (!shared && name !== "node") return { mounts, bin: join(prefix, "bin"), env, key };

    // /usr/bin first on PATH would hide every other tool that was chosen, so links stand in for it.
    const source = join(this.#folder, createHash("sha256").update(key).digest("hex").slice(0, 32));
    await makeLinks(source, await programsOf(name, installation));
    const bin = `/run/tools/${name}`;
    return { mounts: [...mounts, { source, target: bin }], bin, env, key };
  }
}

function bestFor({ asked, range, prefer, channel }: Tool, all: Installation[]): Installation | undefined {
  if (range === undefined) return undefined;
  if (asked === undefined && prefer === undefined) return all[0];
  if (channel && channel !== "stable") {
    // Only rustup's folder tells a nightly's date.
    const named = all.find(({ prefix }) => new RegExp(`^${channel}-\\D`).test(basename(prefix)));
    return named ?? all.find(({ version }) => version.endsWith(`-${channel}`));
  }
  const fitting = all.filter(({ version }) => semver.satisfies(version, range));
  if (channel) return fitting.sort((a, b) => semver.rcompare(a.version, b.version))[0];
  if (prefer) return fitting.sort((a, b) => distance(prefer, a.version) - distance(prefer, b.version))[0];
  return fitting[0];
}

/** As far as `wanted` goes: every 17.x is as near to 17. A newer one wins a tie. */
function distance(wanted: string, version: string): number {
  const weigh = (parts: string[]) => parts.reduce((sum, part) => sum * 10_000 + Number(part), 0);
  const parts = wanted.split(".");
  const gap = weigh(version.split(".").slice(0, parts.length)) - weigh(parts);
  return gap < 0 ? 0.5 - gap : gap;
}

async function isUnchanged({ program, changedAt }: Installation): Promise<boolean> {
  return (await stat(program).catch(() => undefined))?.ctimeMs === changedAt;
}

/** By the name that a command uses. */
async function programsOf(
  name: Runtime,
  { program, version }: Installation,
): Promise<Record<string, string>> {
  const bin = dirname(program);
  const beside = (...names: string[]) => Object.fromEntries(names.map((one) => [one, join(bin, one)]));
  if (name === "node") return { node: program, ...beside("npm", "npx", "corepack") };
  if (name === "rust") return beside("rustc", "cargo", "rustdoc", "rustfmt", "cargo-fmt", "cargo-clippy");
  if (name !== "python") return beside(basename(program));
  const pip = join(bin, `pip${semver.major(version)}.${semver.minor(version)}`);
  return { python: program, [`python${semver.major(version)}`]: program, pip, pip3: pip };
}

async function makeLinks(folder: string, programs: Record<string, string>): Promise<void> {
  await mkdir(folder, { recursive: true });
  await chmod(folder, 0o755);
  for (const [name, path] of Object.entries(programs)) {
    const target = await realpath(path).catch(() => undefined);
    if (!target) continue;
    await symlink(target, join(folder, name)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    });
  }
}
