/** Each entry's group is built on the one ahead of it, and lands once its required checks pass. */
import { simpleCommitJson } from "../json/commits.ts";
import type { Account, Pull, QueueEntry, Repository } from "../state/model.ts";
import { Refusal } from "../state/refusal.ts";
import { otherApp } from "./accounts.ts";
import { buildMerge, land } from "./merge.ts";
import { moveRef } from "./refs.ts";
import { obstacles, queueMethod, requiredOutcome, rulesFor } from "./rules.ts";
import { announce, record } from "./timeline.ts";

const queueBot = ({ hub }: Repository) => otherApp(hub, "github-merge-queue").bot;

export async function enqueue(
  pull: Pull,
  enqueuer: Account,
  expectedHead = pull.headSha,
): Promise<QueueEntry> {
  const { repository, headSha } = pull;
  const { git, hub } = repository;
  const method = queueMethod(pull);
  const refuse = (why: string) => new Refusal(422, `Pull request ${why}`);
  if (!method) throw new Refusal(422, `No merge queue found for branch '${pull.baseRef}'`);
  if (pull.state === "closed") throw refuse("is closed");
  if (pull.draft) throw refuse("is in draft");
  if (entryOf(pull)) throw refuse("is already in the queue");
  if (expectedHead !== headSha) throw refuse("head does not match the expected commit");
  if (!(await git.mergeTree(git.branch(pull.baseRef) ?? pull.baseSha, headSha)))
    throw refuse("has merge conflicts");
  const [obstacle] = rulesFor(pull).flatMap((rules) => obstacles(pull, rules));
  if (obstacle) throw refuse(obstacle);

  const entry = hub.create<QueueEntry>({
    type: "MergeQueueEntry",
    pull,
    headSha,
    method,
    enqueuer,
    enqueuedAt: hub.now(),
  });
  repository.queue.push(entry);
  record(pull, enqueuer, { type: "AddedToMergeQueueEvent" });
  announce(pull, enqueuer, "enqueued");
  hub.emit("changed", repository);
  return entry;
}

export function entryOf(pull: Pull): QueueEntry | undefined {
  return pull.repository.queue.find((entry) => entry.pull === pull);
}

/** The timeline's reasons, and the webhook's name for each. */
const REASONS = {
  manual: "MANUAL",
  merged: "MERGE",
  merge_conflict: "MERGE_CONFLICT",
  failed_checks: "CI_FAILURE",
};

export async function dequeue(
  entry: QueueEntry,
  actor: Account,
  reason: keyof typeof REASONS,
): Promise<void> {
  const { pull } = entry;
  const { repository } = pull;
  repository.queue = repository.queue.filter((other) => other !== entry);
  record(pull, actor, { type: "RemovedFromMergeQueueEvent", reason, sha: entry.group?.sha });
  announce(pull, actor, "dequeued", { reason: REASONS[reason] });
  await destroyGroup(entry, reason === "merged" ? "merged" : "dequeued");
  repository.hub.emit("changed", repository);
}

export async function advanceQueue(repository: Repository): Promise<void> {
  const bot = queueBot(repository);
  const tips = new Map<string, string>();
  for (const entry of [...repository.queue]) {
    const { pull } = entry;
    const base = tips.get(pull.baseRef) ?? repository.git.branch(pull.baseRef);
    if (!base || pull.state === "closed" || pull.headSha !== entry.headSha) {
      await dequeue(entry, bot, "manual");
      continue;
    }
    const sha = entry.group?.baseSha === base ? entry.group.sha : await buildGroup(entry, base);
    const required = rulesFor(pull).flatMap((rules) => rules.requiredChecks ?? []);
    const outcomes = sha ? required.map((name) => requiredOutcome(repository, sha, name)) : [];
    if (!sha) await dequeue(entry, bot, "merge_conflict");
    else if (outcomes.includes("failure")) await dequeue(entry, bot, "failed_checks");
    else if (tips.has(pull.baseRef) || outcomes.some((outcome) => outcome !== "success"))
      tips.set(pull.baseRef, sha);
    else {
      await land(pull, entry.enqueuer, sha);
      await dequeue(entry, bot, "merged");
    }
  }
}

async function buildGroup(entry: QueueEntry, baseSha: string): Promise<string | undefined> {
  const { pull } = entry;
  await destroyGroup(entry, "invalidated");
  const sha = await buildMerge(pull, entry.enqueuer, baseSha, { merge_method: entry.method });
  if (!sha) return undefined;
  const ref = `refs/heads/gh-readonly-queue/${pull.baseRef}/pr-${pull.number}-${baseSha}`;
  await moveRef(pull.repository, queueBot(pull.repository), ref, sha);
  entry.group = { ref, sha, baseSha };
  announceGroup(pull, entry.group, { action: "checks_requested" });
  return sha;
}

async function destroyGroup(entry: QueueEntry, reason: string): Promise<void> {
  const { pull, group } = entry;
  if (!group) return;
  entry.group = undefined;
  await moveRef(pull.repository, queueBot(pull.repository), group.ref, undefined);
  announceGroup(pull, group, { action: "destroyed", reason });
}

function announceGroup(
  { repository, baseRef }: Pull,
  group: NonNullable<QueueEntry["group"]>,
  fields: object,
): void {
  const merge_group = {
    head_sha: group.sha,
    head_ref: group.ref,
    base_sha: group.baseSha,
    base_ref: `refs/heads/${baseRef}`,
    head_commit: simpleCommitJson(repository.git.history.get(group.sha)),
  };
  repository.hub.emit(
    "webhook",
    "merge_group",
    () => ({ ...fields, merge_group }),
    queueBot(repository),
    repository,
  );
}
