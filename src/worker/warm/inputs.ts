/** What a run of `setup` depended on, and so whether its result holds for another tree. */
import { posix } from "node:path";
import { z } from "zod";
import { matchesAny } from "../../core/paths.ts";
import type { Change, TreeEntry } from "./trees.ts";

/** At any depth. They count even if `setup` never opened them, since it may look for one that is not there yet. */
export const isDependencyFile = matchesAny([
  ...["*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "patches/", "*.patch"],
  ...["package.json", "package.yaml", "npm-shrinkwrap.json", "pnpm-workspace.yaml", ".pnpmfile.*"],
  ...[".npmrc", ".yarnrc*", ".yarn/", "bunfig.toml", "deno.json*", "binding.gyp"],
  ...[
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "pip.conf",
    "uv.toml",
    "poetry.toml",
    "pylock*.toml",
  ],
  ...[
    "*requirements*.txt",
    "*requirements*.in",
    "**/requirements/*.txt",
    "constraints*.txt",
    "environment.y*ml",
  ],
  ...["go.mod", "go.sum", "go.work", "go.work.sum", "Cargo.toml", ".cargo/", "rust-toolchain*"],
  ...["pom.xml", ".mvn/", "*.gradle", "*.gradle.kts", "gradle.properties", "gradle/"],
  ...[
    "Gemfile",
    "*.gemspec",
    ".bundle/",
    "composer.json",
    "mix.exs",
    "pubspec.yaml",
    "Package.swift",
    "Package.resolved",
  ],
  ...["*.csproj", "*.fsproj", "Directory.*.props", "nuget.config", "global.json"],
  ...[".nvmrc", ".*-version", ".tool-versions", "mise.toml", ".mise.toml"],
]);

export const inputsSchema = z.union([
  /** It could not be told, so the result holds for the same tree alone. */
  z.literal("everything"),
  z.object({
    /** Files that it read or changed. */
    files: z.array(z.string()),
    /** Folders that it listed, apart from the next. */
    folders: z.array(z.string()),
    /** Listed folders with a dependency file in them. Package managers list these just to see what is there. */
    projects: z.array(z.string()),
    /** The words of the command. */
    named: z.array(z.string()),
    /** The words of its scripts. A test for whether a file exists leaves no other trace. */
    mentioned: z.array(z.string()),
  }),
]);
export type Inputs = z.infer<typeof inputsSchema>;

export function inputsOf(command: string, scripts: string, tree: TreeEntry[], touched: TreeEntry[]): Inputs {
  const projects = new Set(
    tree
      .filter(({ path, folder }) => !folder && isDependencyFile(path))
      .map(({ path }) => posix.dirname(path)),
  ).add(".");
  const listed = touched.filter(({ folder }) => folder).map(({ path }) => path);
  return {
    files: touched.filter(({ folder }) => !folder).map(({ path }) => path),
    folders: listed.filter((path) => !projects.has(path)),
    projects: listed.filter((path) => projects.has(path)),
    named: wordsOf(Buffer.from(command).toString("latin1")),
    mentioned: wordsOf(scripts),
  };
}

export function changesDependencies(changes: Change[]): boolean {
  return changes.some(({ path, folder }) => !folder && isDependencyFile(path));
}

export function changesInputs(inputs: Inputs, changes: Change[]): boolean {
  if (inputs === "everything") return changes.length > 0;
  if (changesDependencies(changes)) return true;
  const files = new Set(inputs.files);
  const folders = new Set(inputs.folders);
  const named = new Set(inputs.named);
  const mentioned = new Set(inputs.mentioned);
  const sourceKinds = new Set(inputs.files.filter((path) => !isDependencyFile(path)).map(posix.extname));

  return changes.some(({ path, folder, cameOrWent }) => {
    if (!folder && (files.has(path) || isAmong(named, path))) return true;
    if (!cameOrWent) return false;
    const parent = posix.dirname(path);
    if (folders.has(parent) || isAmong(named, path) || isAmong(mentioned, path)) return true;
    return (
      inputs.projects.includes(parent) && (folder ? folders.size > 0 : sourceKinds.has(posix.extname(path)))
    );
  });
}

/** A word may be relative to any folder above the path. */
function isAmong(words: Set<string>, path: string): boolean {
  return path.split("/").some((_, index, parts) => words.has(parts.slice(index).join("/")));
}

function wordsOf(text: string): string[] {
  const words = text.match(/[\w.@+/\x80-\xff-]+/g) ?? [];
  return [...new Set(words.map((word) => word.replace(/^(\/workspace\/|\.{0,2}\/)+|\/$/g, "")))];
}
