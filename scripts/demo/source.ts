/** The user's repository: how it is read, and copied to the simulator. Nothing here writes to it. */
import { execa } from "execa";
import { stringify } from "yaml";
import type { Manifest } from "../../src/core/manifest.ts";
import { readManifest } from "../../src/core/manifest-file.ts";
import { MANIFEST_PATH } from "../../src/core/names.ts";
import type { Simulator } from "../../tests/simulator/index.ts";
import { UsageError } from "./lifetime.ts";

export const BASE_BRANCH = "copy";

export interface Source {
  root: string;
  head: string;
  uncommitted: boolean;
  shallow: boolean;
  manifest: Manifest;
}

/** Left alone, git would refresh the index, and fetch what a partial clone lacks. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1" };

function git(folder: string, ...args: string[]) {
  return execa("git", ["-C", folder, ...args], { env: READ_ONLY, reject: false });
}

export async function readSource(path: string): Promise<Source> {
  const top = await git(path, "rev-parse", "--show-toplevel");
  if (top.failed) throw new UsageError(`${path} is not a git checkout.\n${top.stderr}`);
  const root = top.stdout;
  const head = await git(root, "rev-parse", "--verify", "HEAD^{commit}");
  if (head.failed) throw new UsageError(`${root} has no commits. Commit something first.`);

  const [status, shallow, file] = await Promise.all([
    git(root, "status", "--porcelain"),
    git(root, "rev-parse", "--is-shallow-repository"),
    git(root, "cat-file", "blob", `${head.stdout}:${MANIFEST_PATH}`),
  ]);
  const read = readManifest(file.failed ? null : file.stdout);
  if ("problems" in read) {
    const lines = read.problems.map(
      ({ line, message, suggestion }) =>
        `- Line ${line}: ${message}${suggestion ? ` Did you mean \`${suggestion}\`?` : ""}`,
    );
    throw new UsageError([`The committed ${MANIFEST_PATH} cannot be used.`, ...lines].join("\n"));
  }
  return {
    root,
    head: head.stdout,
    uncommitted: status.stdout !== "",
    shallow: shallow.stdout === "true",
    manifest: read.manifest,
  };
}

/**
 * Factory reads the manifest from the default branch, and works on the base branch. So our adjustments
 * go on the one, and the agents, the gate and the patch see only the other, which is the user's own tree.
 */
export async function copySource(source: Source, { maintainer }: Simulator): Promise<void> {
  const clone = await maintainer.clone();
  const fetched = await git(
    clone.path,
    "fetch",
    "--quiet",
    "--no-tags",
    "--update-shallow",
    source.root,
    source.head,
  );
  if (fetched.failed) throw new Error(`${source.root} could not be copied.\n${fetched.stderr}`);
  // No server takes a push whose history is cut off.
  const tip = source.shallow
    ? await clone.git("commit-tree", `${source.head}^{tree}`, "-m", "Import a shallow clone")
    : source.head;
  await clone.git("push", "--quiet", "origin", `+${tip}:refs/heads/main`, `${tip}:refs/heads/${BASE_BRANCH}`);

  const adjusted = { "base-branch": BASE_BRANCH, checks: [], merge: "human", engine: "claude" };
  const files = { [MANIFEST_PATH]: stringify({ ...source.manifest, ...adjusted }) };
  await maintainer.push("main", files, { message: "Configure Factory" });
}
