/** The official image for a tool. None is a `slim` or `alpine` one, since those lack git. */
import semver from "semver";
import type { Runtime, Tool } from "../../core/tools.ts";

export interface OfficialImage {
  image: string;
  env: Record<string, string>;
}

/** Release lines to try for a range, best first. A range that fits none gets its own lowest version. */
const LINES = {
  node: ["24", "22", "20", "18"],
  python: ["3.13", "3.12", "3.11", "3.10", "3.9", "3.8"],
  go: ["1.26"],
  rust: ["1"],
  java: ["8", "11", "17", "21", "25"],
};
const USUAL_JAVA = "21";
const STABLE_RUST = "1.95.0";

export function officialImage(tool: Tool<Runtime>): OfficialImage | undefined {
  switch (tool.name) {
    case "node":
    case "python":
      return { image: `${tool.name}:${tagOf(tool, LINES[tool.name])}`, env: {} };
    case "go":
      return { image: `golang:${tagOf(tool, LINES.go)}`, env: {} };
    case "rust":
      return rustImage(tool);
    case "java":
    case "maven": {
      const { range = "*" } = tool;
      const line =
        range === "*" ? USUAL_JAVA : (firstFitting(LINES.java, range) ?? semver.minVersion(range)?.major);
      return { image: `maven:3-eclipse-temurin-${line}`, env: {} };
    }
  }
}

/**
 * Given a toolchain file, the image's rustup would download what it names, and cannot. So it is told
 * to use the toolchain that it has, which goes by its full version.
 */
function rustImage(tool: Tool): OfficialImage | undefined {
  if (tool.channel && tool.channel !== "stable") return undefined;
  const tag = tool.channel ? STABLE_RUST : tagOf(tool, LINES.rust);
  if (tag === "1") return { image: "rust:1", env: {} };
  const version = semver.coerce(tag)?.version ?? tag;
  return { image: `rust:${version}`, env: { RUSTUP_TOOLCHAIN: version } };
}

function tagOf({ range = "*", prefer }: Tool, lines: string[]): string {
  if (prefer && semver.satisfies(prefer, range)) return prefer;
  const fitting = firstFitting(lines, range);
  if (fitting) return fitting;
  const { major, minor, version } = semver.minVersion(range) ?? new semver.SemVer("0.0.0");
  const parts = lines[0]?.includes(".") ? [`${major}.${minor}`] : [`${major}`, `${major}.${minor}`];
  return firstFitting(parts, range) ?? version;
}

/** A line's tag stands for its newest release. */
function firstFitting(lines: string[], range: string): string | undefined {
  return lines.find((line) => semver.satisfies(semver.coerce(`${line}.999.999`) ?? "", range));
}
