import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ChangedFile, parseDiff } from "../../src/core/diff.ts";

/** A file's text, or its text and git's mode for it. */
export type Tree = Record<string, string | { mode: string; text: string }>;

/** What real git makes of two trees. They are never checked out, so any name works on any file system. */
export function gitDiff(before: Tree, after: Tree): ChangedFile[] {
  const cwd = mkdtempSync(join(tmpdir(), "factory-diff-"));
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const git = (args: string[], input = ""): string =>
    execFileSync("git", args, { cwd, env, input, encoding: "utf8", maxBuffer: 2 ** 28 });
  try {
    git(["init", "--quiet", "--bare", "--template="]);
    git(["fast-import", "--quiet"], commit("before", before) + commit("after", after));
    const diff = (...format: string[]): string =>
      git(["diff", "--find-renames", ...format, "before", "after"]);
    return parseDiff(diff("--name-status", "-z"), diff("--patch"));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function commit(branch: string, tree: Tree): string {
  const files = Object.entries(tree).map(([path, entry]) => {
    const { mode, text } = typeof entry === "string" ? { mode: "100644", text: entry } : entry;
    const name = `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
    if (mode === "160000") return `M ${mode} ${text} ${name}\n`;
    return `M ${mode} inline ${name}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  });
  return `commit refs/heads/${branch}\ncommitter A <a@example.com> 0 +0000\ndata 0\n${files.join("")}\n`;
}
