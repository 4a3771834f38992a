/** The many ways to write a version, as semver ranges. An empty answer means "not understood". */
import semver from "semver";
import type { Runtime, Tool } from "../core/tools.ts";

export type Versions = Pick<Tool, "range" | "prefer" | "channel">;

const ANY: Versions = { range: "*" };
const NODE_LTS = "18 || 20 || 22 || 24 || >=26";
/** From Node 4, in steps of two. */
const NODE_CODE_NAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton".split(
  " ",
);

/** What a version manager's file holds. Any release of the same line will do. */
export function pinned(name: Runtime, written: string): Versions {
  const text = written.toLowerCase();
  if (name === "rust" && /^(?:stable|beta|nightly)\b/.test(text)) {
    return { ...ANY, channel: /^[a-z]+(?:-\d{4}-\d\d-\d\d)?/.exec(text)?.[0] ?? text };
  }
  if (/^(?:system|latest|stable|current|node|default)$/.test(text)) return ANY;
  if (name === "java") return pinnedJava(text);
  if (name === "node" && /^(?:lts|[a-z]+$)/.test(text)) return nodeAlias(text);

  const version = /^(?:v|go|c?python[-@]?)?(\d{1,4}(?:\.\d{1,4}){0,2})(?:$|\.[x*]$|[-+a-z])/.exec(text)?.[1];
  if (!version) return name === "python" ? pythonRange(text) : semverRange(text);
  const line = version
    .split(".")
    .slice(0, name === "node" ? 1 : 2)
    .join(".");
  return semver.valid(version) ? { range: line, prefer: version } : semverRange(line);
}

function nodeAlias(text: string): Versions {
  if (/^lts(?:[/-](?:\*|latest|-\d))?$/.test(text)) return { range: NODE_LTS };
  const index = NODE_CODE_NAMES.indexOf(text.replace(/^lts[/-]/, ""));
  return index < 0 ? {} : { range: String(4 + 2 * index) };
}

/** Such as `21`, `1.8`, `temurin-21.0.2+13`, `openjdk64-17.0.9` and `graalvm-22.3.0+java17`. */
function pinnedJava(text: string): Versions {
  if (text === "lts") return ANY;
  const major = (/java(\d{1,3})\b/.exec(text) ?? /(?:^|-)(?:1\.)?(\d{1,3})(?!\d)/.exec(text))?.[1];
  return major ? semverRange(major) : {};
}

/** `engines.node`, where a lone version is a pin like any other. */
export function nodeRange(text: string): Versions {
  return /^v?[\d.]+$|^[a-z]{2}/i.test(text) ? pinned("node", text) : semverRange(text);
}

export function atLeast(text: string): Versions {
  const version = /^\d+(?:\.\d+){0,2}/.exec(text)?.[0];
  return version ? semverRange(`>=${version}`) : {};
}

/** PEP 440, and Poetry's additions. `!=` is left to the installer, as it rarely excludes a live release. */
export function pythonRange(text: string): Versions {
  const range = text
    .replace(/(?<=\d)\.?(?:a|b|rc|dev)\d+/g, "")
    .replace(/!=\s*[\d.*]+/g, "")
    .replace(/~=\s*(\d+\.\d+)(\.\d+)?/g, (_, line, patch) => (patch ? `~${line}${patch}` : `^${line}`))
    // 3.9.1 is above 3.9 for Python, and not for semver.
    .replace(/>\s*(\d+(?:\.\d+)?)(?![\d.])/g, ">=$1")
    .replace(/===?/g, "=")
    .replaceAll(",", " ");
  return semverRange(range);
}

function semverRange(text: string): Versions {
  const range = text.trim().replace(/\s+/g, " ") || "*";
  return semver.validRange(range) && semver.minVersion(range) ? { range } : {};
}
