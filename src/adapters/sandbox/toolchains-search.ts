/** Finds the toolchains that are installed on the host. Nothing from a repository steers the search. */
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { execa } from "execa";
import semver from "semver";
import type { Runtime } from "../../core/tools.ts";
import { exists } from "./host.ts";
import { isSharedPrefix, outsideSystem, usualPrefix } from "./host-view.ts";

export interface Installation {
  /** The real path of its main program, in `prefix`/bin. */
  program: string;
  prefix: string;
  /** Semver. Only Rust's has a pre-release part, which is its channel. */
  version: string;
  /** The prefix holds other programs too, as /usr does. */
  shared: boolean;
  /** When the program last changed, which tells of an upgrade in place. */
  changedAt: number;
}

export type Environment = Record<string, string | undefined>;

/** Where version managers keep their installations: the variable that moves it, then the usual place. */
const ROOTS: Record<string, string> = {
  NVM_DIR: "~/.nvm",
  FNM_DIR: "$XDG_DATA_HOME/fnm",
  VOLTA_HOME: "~/.volta",
  ASDF_DATA_DIR: "~/.asdf",
  MISE_DATA_DIR: "$XDG_DATA_HOME/mise",
  PYENV_ROOT: "~/.pyenv",
  UV_PYTHON_INSTALL_DIR: "$XDG_DATA_HOME/uv/python",
  RUSTUP_HOME: "~/.rustup",
  SDKMAN_DIR: "~/.sdkman",
  XDG_DATA_HOME: "~/.local/share",
};

const managed = (mise: string, asdf = `${mise}/*`): string[] => [
  `$MISE_DATA_DIR/installs/${mise}/*`,
  `$ASDF_DATA_DIR/installs/${asdf}`,
];

/** `sign` lies in a real installation, and not beside a shim such as `~/.cargo/bin/rustc`. */
const KINDS: Record<Runtime, { program: RegExp; sign: string; prefixes: string[] }> = {
  node: {
    program: /^node(?:js|-?\d+)?$/,
    sign: "bin",
    prefixes: [
      ...["$NVM_DIR/versions/node/*", "$VOLTA_HOME/tools/image/node/*"],
      ...["$FNM_DIR/node-versions/*/installation", "~/.fnm/node-versions/*/installation"],
      ...managed("node", "nodejs/*"),
    ],
  },
  python: {
    program: /^python(?:3(?:\.\d+)?|2\.7)$/,
    sign: "lib*/python*/os.py",
    prefixes: ["$PYENV_ROOT/versions/*", "$UV_PYTHON_INSTALL_DIR/*", ...managed("python")],
  },
  go: {
    program: /^go$/,
    sign: "pkg/tool",
    prefixes: ["$GOROOT", "/usr/local/go", "/usr/lib/go*", "~/sdk/go*", ...managed("go", "golang/*/go")],
  },
  rust: {
    program: /^rustc$/,
    sign: "lib/rustlib",
    prefixes: ["$RUSTUP_HOME/toolchains/*", "$ASDF_DATA_DIR/installs/rust/*/toolchains/*"],
  },
  java: {
    // A runtime without a compiler builds nothing.
    program: /^javac$/,
    sign: "release",
    prefixes: [
      "$JAVA_HOME",
      "/usr/lib/jvm/*",
      "$SDKMAN_DIR/candidates/java/*",
      "~/.jdks/*",
      ...managed("java"),
    ],
  },
  maven: {
    program: /^mvn$/,
    sign: "boot",
    prefixes: [
      "$MAVEN_HOME",
      "$SDKMAN_DIR/candidates/maven/*",
      "$MISE_DATA_DIR/installs/maven/*/*",
      ...managed("maven"),
    ],
  },
};

/** The one that the operator's shell would run comes first, and the rest from newest to oldest. */
export async function findInstallations(name: Runtime, env: Environment): Promise<Installation[]> {
  const { program, prefixes } = KINDS[name];
  const usual = await usualPrefix(name, env);
  const first = [
    ...(usual ? [join(usual, "bin")] : []),
    ...(env.PATH ?? "").split(delimiter).filter(isAbsolute),
  ];
  const elsewhere = await Promise.all(
    [...prefixes, "/usr/local", "/usr"].map((one) => expand(`${one}/bin`, env)),
  );

  const programs = new Set<string>();
  for (const folder of [...first, ...elsewhere.flat()]) {
    const names = (await readdir(folder).catch(() => [])).filter((entry) => program.test(entry));
    // `python3` before `python3.9` and `python2.7`.
    for (const entry of names.sort((a, b) => a.length - b.length)) {
      const real = await realpath(join(folder, entry)).catch(() => "");
      if (program.test(basename(real)) && basename(dirname(real)) === "bin") programs.add(real);
    }
  }
  const found = await Promise.all([...programs].map((path) => examine(name, path, env)));
  const [head, ...rest] = found.filter((one) => one !== undefined);
  return head ? [head, ...rest.sort((a, b) => semver.rcompare(a.version, b.version))] : [];
}

async function examine(name: Runtime, program: string, env: Environment): Promise<Installation | undefined> {
  const prefix = dirname(dirname(program));
  const shared = await isSharedPrefix(prefix, env.HOME);
  // Only Node's files can be picked out of a home folder. The others need all of `bin` and `lib`.
  if (prefix.includes(":") || (shared && outsideSystem(program) && name !== "node")) return undefined;
  if ((await glob(prefix, KINDS[name].sign.split("/"))).length === 0) return undefined;
  const [version, entry] = await Promise.all([
    versionOf(name, program, prefix),
    stat(program).catch(() => undefined),
  ]);
  return version && entry ? { program, prefix, version, shared, changedAt: entry.ctimeMs } : undefined;
}

async function versionOf(name: Runtime, program: string, prefix: string): Promise<string | undefined> {
  // Starting a JVM takes long, and any Maven will do.
  if (name === "maven") return semver.coerce(basename(prefix))?.version ?? "3.0.0";
  if (name === "java") {
    const release = await readFile(join(prefix, "release"), "utf8").catch(() => "");
    return semver.coerce(/^JAVA_VERSION="(?:1\.)?([\d.]+)/m.exec(release)?.[1])?.version;
  }
  const { failed, all } = await execa(program, [name === "go" ? "version" : "--version"], {
    cwd: "/",
    env: { GOTOOLCHAIN: "local" },
    extendEnv: false,
    stdin: "ignore",
    all: true,
    timeout: 10_000,
    reject: false,
  });
  if (failed || /PyPy|Graal/.test(all)) return undefined;
  return semver.valid(/\d+\.\d+\.\d+-(?:nightly|beta)/.exec(all)?.[0]) ?? semver.coerce(all)?.version;
}

/** The folders that a pattern stands for. It starts with `/`, `~` or a variable. */
async function expand(pattern: string, env: Environment): Promise<string[]> {
  const [start = "", ...rest] = pattern.split("/");
  if (start === "") return glob("/", rest);
  const variable = start === "~" ? "HOME" : start.slice(1);
  const value = env[variable];
  const fallback = ROOTS[variable];
  if (value && isAbsolute(value)) return glob(value, rest);
  return fallback ? expand([fallback, ...rest].join("/"), env) : [];
}

/** A part may end in `*`. */
async function glob(root: string, [part, ...rest]: string[]): Promise<string[]> {
  if (part === undefined) return (await exists(root)) ? [root] : [];
  if (!part.endsWith("*")) return glob(join(root, part), rest);
  const names = (await readdir(root).catch(() => [])).filter((name) => name.startsWith(part.slice(0, -1)));
  return (await Promise.all(names.map((name) => glob(join(root, name), rest)))).flat();
}
