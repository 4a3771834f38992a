// The part of the host that a bubblewrap sandbox sees: programs, and the configuration they need.
// Everything is listed by name, because a home folder and most of /etc may hold credentials.

import { lstat, readdir, readlink, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { Runtime } from "../../core/tools.ts";
import { exists, nodeLibraries } from "./host.ts";

export const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const NODE_BIN = "/run/factory/bin";
const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

const ETC = [
  ...["alternatives", "ld.so.cache", "os-release", "protocols", "services", "mime.types", "fonts"],
  ...["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"],
  ...["pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"],
  ...["maven/m2.conf", "maven/logging", "m2.conf"],
].map((name) => `/etc/${name}`);
const VERSIONED_ETC = /^(java|python3)/;
/** Global npm settings live here, with any token in them. */
const HIDDEN = ["/usr/etc", "/usr/local/etc"];

const NODE_PROGRAMS = ["npm", "npx", "corepack", "yarn", "pnpm"];

/** What a sandbox sees of an installation. Left out are `etc/npmrc`, `pip.conf` and `settings.xml`. */
export const TOOLCHAIN_PARTS: Record<Runtime, string[]> = {
  node: ["include/node", "lib/node_modules/npm", "lib/node_modules/corepack"],
  python: ["bin", "lib", "lib64", "include"],
  go: ["bin", "pkg", "src", "lib", "go.env", "VERSION"],
  rust: ["bin", "lib", "libexec"],
  java: ["bin", "lib", "conf", "include", "jmods", "jre", "release"],
  maven: ["bin", "boot", "lib", "conf/logging"],
};

/** Each is asked for its own folder, because what is on PATH is often a shim (rustup, pyenv, asdf). */
const ASK_FOR_PREFIX: Partial<Record<Runtime, string[]>> = {
  go: ["go", "env", "GOROOT"],
  rust: ["rustc", "--print", "sysroot"],
  python: ["python3", "-Ic", "import sys; print(sys.base_prefix)"],
};

export interface HostView {
  /** Arguments for bwrap. */
  args: string[];
  path: string;
}

export async function viewOfHost(secrets: string[]): Promise<HostView> {
  const [system, node, toolchains] = await Promise.all([
    systemArgs(),
    nodeArgs(),
    Promise.all((Object.keys(ASK_FOR_PREFIX) as Runtime[]).map(findToolchain)),
  ]);
  const found = toolchains.filter((toolchain) => toolchain !== undefined);
  return {
    args: [
      ...system,
      ...(await hide([...HIDDEN, ...secrets])),
      ...node,
      ...(await bind(found.flatMap(({ parts }) => parts).filter(outsideSystem))),
    ],
    path: [NODE_BIN, ...found.map(({ bin }) => bin), SYSTEM_PATH].join(":"),
  };
}

async function systemArgs(): Promise<string[]> {
  const args: string[] = [];
  for (const folder of SYSTEM_FOLDERS) {
    const entry = await lstat(folder).catch(() => undefined);
    if (entry?.isSymbolicLink()) args.push("--symlink", await readlink(folder), folder);
    else if (entry) args.push("--ro-bind", folder, folder);
  }
  const versioned = (await readdir("/etc")).filter((name) => VERSIONED_ETC.test(name));
  return [...args, ...(await bind([...ETC, ...versioned.map((name) => `/etc/${name}`)]))];
}

/** Covers those of the paths that the system's folders would show. */
async function hide(paths: string[]): Promise<string[]> {
  const real = await Promise.all(paths.map((path) => realpath(path).catch(() => "")));
  const shown = [...new Set(real)].filter((path) => !outsideSystem(path));
  const args: string[] = [];
  for (const path of shown.filter((path) => !shown.some((other) => path.startsWith(`${other}/`)))) {
    if ((await lstat(path)).isDirectory()) args.push("--tmpfs", path, "--remount-ro", path);
    else args.push("--ro-bind", "/dev/null", path);
  }
  return args;
}

/** Node's prefix may be a home folder, so only Node's own files are taken from it. */
async function nodeArgs(): Promise<string[]> {
  const bin = dirname(process.execPath);
  const files = [process.execPath, join(bin, "../include/node"), ...(await nodeLibraries())];
  const links = ["--dir", NODE_BIN, "--symlink", process.execPath, `${NODE_BIN}/node`];
  for (const name of NODE_PROGRAMS) {
    const script = await realpath(join(bin, name)).catch(() => "");
    const packageFolder = script.match(/^.*\/node_modules\/[^/]+/)?.[0];
    if (!packageFolder) continue;
    files.push(packageFolder);
    links.push("--symlink", script, `${NODE_BIN}/${name}`);
  }
  return [...(await bind(files.filter(outsideSystem))), ...links];
}

async function findToolchain(name: Runtime): Promise<{ bin: string; parts: string[] } | undefined> {
  const prefix = await usualPrefix(name, process.env);
  if (!prefix || (await isSharedPrefix(prefix))) return undefined;
  return { bin: join(prefix, "bin"), parts: TOOLCHAIN_PARTS[name].map((part) => join(prefix, part)) };
}

/** The installation that every sandbox has, whatever its repository asks for. */
export async function usualPrefix(name: Runtime, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (name === "node") return dirname(dirname(process.execPath));
  const [program, ...args] = ASK_FOR_PREFIX[name] ?? [];
  if (!program) return undefined;
  const answer = await execa(program, args, {
    cwd: "/",
    env: { ...env, GOTOOLCHAIN: "local", RUSTUP_AUTO_INSTALL: "0" },
    extendEnv: false,
    stdin: "ignore",
    timeout: 10_000,
    reject: false,
  });
  return answer.failed || !answer.stdout.startsWith("/") ? undefined : answer.stdout.trim();
}

/** These hold more than one toolchain: the system's programs, or the operator's own scripts. */
export async function isSharedPrefix(prefix: string, home = homedir()): Promise<boolean> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => path);
  const shared = ["/", "/usr", "/usr/local", home, join(home, ".local")];
  return (await Promise.all(shared.map(real))).includes(await real(prefix));
}

export function outsideSystem(path: string): boolean {
  return !SYSTEM_FOLDERS.some((folder) => path.startsWith(`${folder}/`));
}

/** With `-try`, because an upgrade may remove one of them while Factory runs. */
async function bind(paths: string[]): Promise<string[]> {
  const args: string[] = [];
  for (const path of new Set(paths))
    if (await exists(path)) args.push(...bindArgs("--ro-bind-try", path, path));
  return args;
}

/** Left to itself, bwrap makes the target's parents for their owner only, who may be root. */
export function bindArgs(option: string, source: string, target: string): string[] {
  return ["--dir", dirname(target), option, source, target];
}
