import { setTimeout as delay } from "node:timers/promises";
import { userJson } from "../json/accounts.ts";
import type { Account, Pull, Repository } from "../state/model.ts";
import { invalid, Refusal } from "../state/refusal.ts";
import { canWrite } from "./access.ts";
import { codeOwnersOf } from "./code-owners.ts";
import { closeItem, type ItemText, newItem, publish, pullsOf, reopenItem } from "./issues.ts";
import { issuesClosedBy } from "./references.ts";
import { dismissReview } from "./reviews.ts";
import { rulesFor } from "./rules.ts";
import { followThread } from "./threads.ts";
import { announce, record } from "./timeline.ts";

interface PullInput extends ItemText {
  head?: string;
  base?: string;
  draft?: boolean;
}

/** Long enough that the reply to a change shows `mergeable: null`, as GitHub's does. */
const MERGEABLE_DELAY_MS = 15;

export async function openPull(repository: Repository, author: Account, input: PullInput): Promise<Pull> {
  const { head = "", base: baseRef = "" } = input;
  const [headRef = "", owner = repository.owner.login] = head.split(":").reverse();
  const headRepository = [repository, ...forksOf(repository)].find((one) => one.owner.login === owner);
  const [baseSha, headSha] = [repository.git.branch(baseRef), headRepository?.git.branch(headRef)];
  if (!baseSha) throw invalid("PullRequest", { field: "base", code: "invalid" });
  if (!headRepository || !headSha) throw invalid("PullRequest", { field: "head", code: "invalid" });
  refuseDuplicate({ repository, headRepository, headRef, baseRef });
  await repository.git.fetch(headRepository.git, headSha);
  if (repository.git.history.contains(baseSha, headSha)) {
    throw invalid("PullRequest", { message: `No commits between ${baseRef} and ${headRef}` });
  }
  if (!repository.git.history.mergeBase(baseSha, headSha)) {
    throw invalid("PullRequest", {
      message: `The ${headRef} branch has no history in common with ${baseRef}`,
    });
  }
  const pull = repository.hub.create<Pull>({
    type: "PullRequest",
    ...newItem(repository, author, input),
    ...{ headRepository, headRef, headSha, baseRef, baseSha },
    draft: input.draft ?? false,
    files: [],
    mergeable: null,
    reviews: [],
    threads: [],
    reviewRequests: [],
    codeOwners: [],
  });
  await compare(pull, headSha);
  publish(pull);
  requestCodeOwners(pull, author);
  return pull;
}

function forksOf(repository: Repository): Repository[] {
  return repository.hub.repositories.filter((other) => other.parent === repository && !other.deleted);
}

export function openPullsOf(repository: Repository): Pull[] {
  return pullsOf(repository).filter((pull) => pull.state === "open");
}

function refuseDuplicate(wanted: Pick<Pull, "repository" | "headRepository" | "headRef" | "baseRef">): void {
  const { repository, headRepository, headRef, baseRef } = wanted;
  const same = (pull: Pull) =>
    pull.headRepository === headRepository && pull.headRef === headRef && pull.baseRef === baseRef;
  if (!openPullsOf(repository).some(same)) return;
  const message = `A pull request already exists for ${headRepository.owner.login}:${headRef}.`;
  throw invalid("PullRequest", { message });
}

/** Points the pull request at a head, and works out what follows from that and from its base. */
async function compare(pull: Pull, headSha: string): Promise<void> {
  const { git } = pull.repository;
  const baseSha = git.branch(pull.baseRef) ?? pull.baseSha;
  await git.fetch(pull.headRepository.git, headSha);
  const [files] = await Promise.all([
    git.changes(baseSha, headSha),
    git.setRef(`refs/pull/${pull.number}/head`, headSha),
    git.list(baseSha, true),
  ]);
  const codeOwners = await codeOwnersOf(pull.repository, baseSha, files);
  for (const thread of pull.threads) await followThread(thread, headSha);
  Object.assign(pull, { headSha, baseSha, files, codeOwners });
  recomputeMergeable(pull);
  if (pull.headRepository !== pull.repository)
    pull.repository.hub.emit("branchMoved", pull.repository, pull.headRef, headSha);
}

export function recomputeMergeable(pull: Pull): void {
  const { git, hub } = pull.repository;
  const [base, head] = [git.branch(pull.baseRef), pull.headSha];
  pull.mergeable = null;
  if (!base) return;
  const compute = async () => {
    const [tree] = await Promise.all([git.mergeTree(base, head), delay(MERGEABLE_DELAY_MS)]);
    if (git.branch(pull.baseRef) === base && pull.headSha === head) pull.mergeable = tree !== undefined;
  };
  hub.background(compute());
}

export async function synchronize(pull: Pull, actor: Account, after: string): Promise<void> {
  const { headSha: before, files } = pull;
  await compare(pull, after);
  announce(pull, actor, "synchronize", { before, after });
  requestCodeOwners(pull, actor);
  const text = (diff: Pull["files"]) => diff.map((file) => file.text).join("");
  if (text(files) === text(pull.files) || !rulesFor(pull).some((rules) => rules.dismissStaleApprovals))
    return;
  for (const review of pull.reviews) if (review.state === "APPROVED") dismissReview(review, actor, null);
}

export async function reopenPull(pull: Pull, actor: Account): Promise<void> {
  if (pull.state === "open") return;
  const refuse = (why: string) =>
    invalid("PullRequest", { field: "state", message: `state cannot be changed. ${why}` });
  const head = pull.headRepository.deleted ? undefined : pull.headRepository.git.branch(pull.headRef);
  if (pull.merge) throw refuse("The pull request has been merged.");
  if (!head) throw refuse(`The ${pull.headRef} branch has been deleted.`);
  if (!pull.repository.git.branch(pull.baseRef)) throw refuse(`The ${pull.baseRef} branch has been deleted.`);
  if (!pull.headRepository.git.history.contains(head, pull.headSha)) {
    throw refuse(`The ${pull.headRef} branch was force-pushed or recreated.`);
  }
  refuseDuplicate(pull);
  await compare(pull, head);
  reopenItem(pull, actor);
}

export async function changeBase(pull: Pull, actor: Account, baseRef: string): Promise<void> {
  if (baseRef === pull.baseRef) return;
  if (pull.state === "closed" || !pull.repository.git.branch(baseRef)) {
    throw invalid("PullRequest", { field: "base", code: "invalid" });
  }
  refuseDuplicate({ ...pull, baseRef });
  const changes = { base: { ref: { from: pull.baseRef }, sha: { from: pull.baseSha } } };
  pull.baseRef = baseRef;
  await compare(pull, pull.headSha);
  announce(pull, actor, "edited", { changes });
}

export function setDraft(pull: Pull, actor: Account, draft: boolean): void {
  if (pull.state === "closed") throw new Refusal(422, "Pull request is closed");
  if (pull.draft === draft) return;
  pull.draft = draft;
  record(pull, actor, { type: draft ? "ConvertToDraftEvent" : "ReadyForReviewEvent" });
  announce(pull, actor, draft ? "converted_to_draft" : "ready_for_review");
  requestCodeOwners(pull, actor);
}

export function markMerged(pull: Pull, actor: Account, sha: string): void {
  pull.merge = { sha, by: actor, at: pull.repository.hub.now() };
  record(pull, actor, { type: "MergedEvent", sha });
  closeItem(pull, actor);
  for (const issue of issuesClosedBy(pull)) {
    if (canWrite(issue.repository, actor)) closeItem(issue, actor, "completed", pull);
  }
}

export function requestReview(pull: Pull, actor: Account, reviewer: Account, asCodeOwner = false): void {
  if (pull.reviewRequests.some((request) => request.reviewer === reviewer)) return;
  pull.reviewRequests.push({ reviewer, asCodeOwner });
  announce(pull, actor, "review_requested", { requested_reviewer: userJson(pull.repository.hub, reviewer) });
}

function requestCodeOwners(pull: Pull, actor: Account): void {
  if (pull.draft) return;
  for (const owner of pull.codeOwners.flat()) {
    const involved = owner === pull.author || pull.reviews.some((review) => review.author === owner);
    if (!involved) requestReview(pull, actor, owner, true);
  }
}
