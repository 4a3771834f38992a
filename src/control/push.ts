/** Pushes stored commits. Only an item's reconcile does this, so a run that was replaced can publish nothing. */
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { PushResult } from "../adapters/git/scratch.ts";
import { pushSigned } from "../adapters/github/pulls.ts";
import type { Target } from "../adapters/github/repository.ts";
import { deleteRef } from "../adapters/github/writes.ts";
import type { Outcome, Push } from "../core/model/decision.ts";
import type { ControlParts } from "./parts.ts";

export async function push(
  parts: ControlParts,
  target: Target,
  url: string,
  { branch, commits, sign }: Push,
): Promise<Outcome> {
  await mkdir(parts.folder, { recursive: true });
  const folder = await mkdtemp(join(parts.folder, "push-"));
  try {
    const scratch = await parts.mirrors.scratch(folder, { repository: target.ref, url }, [], commits);
    if (!sign) return outcomeOf(await scratch.push(commits.tip, `refs/heads/${branch}`), commits.tip);

    // GitHub can sign only a tree that it has. This ref is no branch, so it starts no CI.
    const staging = `factory/${commits.tip}`;
    const staged = await scratch.push(commits.tip, `refs/${staging}`);
    if (staged.kind !== "pushed") return outcomeOf(staged, commits.tip);
    const [tree, parents] = await Promise.all([
      scratch.treeOf(commits.tip),
      scratch.parentsOver(sign.head, sign.base),
    ]);
    const outcome = await pushSigned(target, branch, sign.head !== null, {
      message: sign.message,
      tree,
      parents,
    });
    await deleteRef(target, staging).catch((err) =>
      parts.log.warn({ err, ref: staging }, "A staging ref was left behind"),
    );
    return outcome;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function outcomeOf(result: PushResult, commit: string): Outcome {
  if (result.kind === "unclear") return { kind: "push-failed", message: result.message };
  if (result.kind === "refused") return { kind: "publish-refused", message: result.message };
  return result.kind === "pushed" ? { kind: "pushed", commit } : { kind: "branch-moved" };
}
