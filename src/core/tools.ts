export type Runtime = "node" | "python" | "go" | "rust" | "java" | "maven";
/** `setup` installs these from the registry, so no host or image has to hold them. */
export type PackageManager = "pnpm" | "yarn" | "bun";

/** Something that a repository's files ask for. */
export interface Tool<Name = Runtime | PackageManager> {
  name: Name;
  /** The file that says so. */
  file: string;
  /** The version or range in that file's own words. Absent when it names none. */
  asked?: string;
  /** The versions that will do, as a semver range. Absent when the file or `asked` could not be understood. */
  range?: string;
  /** One version, whole or in part. The closest to it is best. */
  prefer?: string;
  /** Rust's `stable`, `beta` or `nightly`, perhaps with a date. */
  channel?: string;
  /** The commands call other tools and not this one, so its absence stops nothing. */
  optional?: boolean;
}

export const RUNTIME_TITLES: Record<Runtime, string> = {
  node: "Node",
  python: "Python",
  go: "Go",
  rust: "Rust",
  java: "Java",
  maven: "Maven",
};

export function isRuntime(tool: Tool): tool is Tool<Runtime> {
  return Object.hasOwn(RUNTIME_TITLES, tool.name);
}
