/** Follows the gate's commands to the files that they run, as those were before the change. */
import { z } from "zod";
import type { Read } from "./sides.ts";

const MAX_READS = 20;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all)$/;
const INTERPRETER =
  /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|zx|python[\d.]*|ruby|perl|php|pwsh)$/;
/** Words that only lead up to the real command. */
const PREAMBLE =
  /^(?:\w+=.*|-.*|\d+[smh]?|exec|env|time|timeout|sudo|npx|cross-env|uv|poetry|pipenv|bundle|run|c8|nyc|xvfb-run|if|then|else|do|!)$/;
const FILE_OPTION = /^(?:-c|-f|-r|--(?:config|config-file|file|rcfile|project|require|import|loader))$/;
const FOLDER_OPTION = /^(?:-C|--(?:prefix|cwd|dir|directory))$/;
const TASK_FILES = new Map([
  ["make", ["Makefile", "makefile", "GNUmakefile"]],
  ["just", ["justfile", "Justfile", ".justfile"]],
  ["task", ["Taskfile.yml", "Taskfile.yaml"]],
  ["rake", ["Rakefile"]],
]);
export const INSTALL_HOOKS = ["preinstall", "install", "postinstall", "prepare"];

const withScripts = z.looseObject({ scripts: z.record(z.string(), z.unknown()).default({}) });

/** Throws unless `text` is a package.json, or is empty. */
export function parsePackage(text: string): z.infer<typeof withScripts> {
  return withScripts.parse(JSON.parse(text.trim() || "{}"));
}

export function wordsOf(command: string): string[] {
  return command.replace(/["']/g, "").match(/\S+/g) ?? [];
}

/** `packages` are folders whose scripts a workspace command may also run. */
export async function filesRunBy(commands: string[], packages: string[], read: Read): Promise<Set<string>> {
  const files = new Set<string>();
  const texts = new Map<string, string | undefined>();
  const followed = new Set<string>();

  async function textOf(path: string): Promise<string> {
    if (!texts.has(path) && texts.size < MAX_READS) texts.set(path, await read("before", path));
    return texts.get(path) ?? "";
  }

  async function followOnce(key: string, text: string, folder: string): Promise<void> {
    if (followed.has(key)) return;
    followed.add(key);
    await follow(text, folder);
  }

  async function followScripts(words: string[], folder: string): Promise<void> {
    const scripts = scriptsIn(await textOf(resolve(folder, "package.json")));
    const installs = words.length === 0 || words.some((word) => /^(?:ci|i|install)$/.test(word));
    const names = [
      ...words.map((word) => (word === "t" ? "test" : word)),
      ...(installs ? INSTALL_HOOKS : []),
    ];
    for (const [name, script] of Object.entries(scripts)) {
      const hooked = name.replace(/^(?:pre|post)/, "");
      const runs = names.some(
        (word) =>
          word === name || word === hooked || (word.endsWith(":*") && name.startsWith(word.slice(0, -1))),
      );
      if (runs) await followOnce(`${folder}\0${name}`, String(script), folder);
    }
  }

  async function follow(text: string, start: string): Promise<void> {
    let current = start;
    for (const command of text
      .replace(/\\\n/g, " ")
      .replaceAll("$(MAKE)", "make")
      .split(/[\n;&|()]/)) {
      const all = wordsOf(command.trim().replace(/^@/, ""));
      const first = all.findIndex((word) => !PREAMBLE.test(word));
      const [program = "#", ...rest] = first < 0 ? [] : all.slice(first);
      if (program.startsWith("#")) continue;
      if (program === "cd") current = resolve(current, rest[0] ?? "");
      const words = rest.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
      const valuesOf = (option: RegExp): string[] =>
        words.filter((_, at) => option.test(words[at - 1] ?? ""));
      const folder = resolve(current, valuesOf(FOLDER_OPTION)[0] ?? "");
      const options = new Set(valuesOf(FILE_OPTION));
      // Other arguments, as in `eslint src/a.ts`, are what the gate checks and not what it runs.
      const script = words.find((word) => /^[^-].*[./]/.test(word) && !options.has(word));
      const interprets = INTERPRETER.test(program.slice(program.lastIndexOf("/") + 1));
      const named = [
        ...options,
        ...(TASK_FILES.get(program) ?? []),
        ...(program.includes("/") ? [program] : []),
        ...(interprets && script && !words.includes("-m") ? [script] : []),
        ...(program === "include" ? words : []),
      ];
      for (const name of named) {
        const path = resolve(folder, name);
        files.add(path);
        const isShell =
          /\.(?:sh|bash|mk)$|^(?:Makefile|justfile)$/.test(name) ||
          (name === program && !/\.\w+$/.test(name));
        if (isShell && !name.startsWith("/")) await followOnce(path, await textOf(path), folder);
      }
      if (/sh$/.test(program) && words[0] === "-c")
        await followOnce(command, words.slice(1).join(" "), folder);
      if (!PACKAGE_MANAGER.test(program)) continue;
      const everywhere =
        /^(?:turbo|lerna|nx)$/.test(program) ||
        words.some((word) => /^(?:-r|-ws?|--recursive|--filter|(?:--)?workspaces?)$/.test(word));
      for (const place of [folder, ...(everywhere ? packages : [])]) await followScripts(words, place);
    }
  }

  for (const command of commands) await follow(command, "");
  return files;
}

function scriptsIn(text: string): Record<string, unknown> {
  try {
    return parsePackage(text).scripts;
  } catch {
    // A package.json that does not parse runs nothing.
    return {};
  }
}

function resolve(folder: string, name: string): string {
  const parts: string[] = [];
  for (const part of `${folder}/${name}`.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}
