import type { MergeMethod } from "../api/repository.ts";
import type { Identity } from "../git/history.ts";
import { emailOf } from "../git/import.ts";
import type { Account, Pull, Repository } from "../state/model.ts";
import { Refusal } from "../state/refusal.ts";
import { markMerged } from "./pulls.ts";
import { moveRef, refMoved } from "./refs.ts";
import { METHOD_NAMES, mergeRefusal } from "./rules.ts";

interface MergeInput {
  sha?: string;
  merge_method?: MergeMethod;
  commit_title?: string;
  commit_message?: string;
}

export function identityOf({ hub }: Repository, { login }: Account): Identity {
  return { name: login, email: emailOf(login), date: hub.now() };
}

/** A commit that GitHub makes and signs on someone's behalf. */
export async function signedCommit(
  repository: Repository,
  author: Account,
  content: { tree: string; parents: string[]; message: string },
): Promise<string> {
  const committer = { name: "GitHub", email: "noreply@github.com", date: repository.hub.now() };
  const sha = await repository.git.commit({ ...content, author: identityOf(repository, author), committer });
  repository.git.history.verified.add(sha);
  return sha;
}

export async function mergePull(pull: Pull, actor: Account, input: MergeInput): Promise<string> {
  const { repository } = pull;
  const { merge_method: method = "merge" } = input;
  const base = repository.git.branch(pull.baseRef);
  if (pull.state === "closed" || !base) throw new Refusal(405, "Pull Request is not mergeable");
  if (input.sha && input.sha !== pull.headSha) {
    throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
  }
  if (pull.draft) throw new Refusal(405, "Pull Request is still a draft");
  if (!repository.mergeMethods.includes(method)) {
    throw new Refusal(405, `${METHOD_NAMES[method]} are not allowed on this repository.`);
  }
  if (!(await repository.git.mergeTree(base, pull.headSha)))
    throw new Refusal(405, "Pull Request is not mergeable");
  const refusal = mergeRefusal(pull, method);
  if (refusal) throw new Refusal(405, refusal);
  const sha = await buildMerge(pull, actor, base, input);
  if (!sha) throw new Refusal(405, "This branch can't be rebased");
  await land(pull, actor, sha);
  return sha;
}

/** Makes the commits that would land on `base`. Returns the last, or undefined on a conflict. */
export async function buildMerge(pull: Pull, actor: Account, base: string, input: MergeInput) {
  const { repository, number, headSha } = pull;
  if (input.merge_method === "rebase") return rebase(pull, actor, base);
  const tree = await repository.git.mergeTree(base, headSha);
  if (!tree) return undefined;
  const squash = input.merge_method === "squash";
  const [title, text] = squash
    ? squashMessage(pull, base)
    : [`Merge pull request #${number} from ${pull.headRepository.owner.login}/${pull.headRef}`, pull.title];
  const message = `${input.commit_title ?? title}\n\n${input.commit_message ?? text}`.trimEnd();
  return signedCommit(repository, squash ? pull.author : actor, {
    tree,
    parents: squash ? [base] : [base, headSha],
    message,
  });
}

/** GitHub's default: a lone commit keeps its message, and several are listed under the title. */
function squashMessage({ repository, headSha, title, number }: Pull, base: string): [string, string] {
  const commits = repository.git.history.between(base, headSha).filter(({ parents }) => parents.length < 2);
  if (commits.length !== 1)
    return [`${title} (#${number})`, commits.map(({ message }) => `* ${message}`).join("\n\n")];
  const [subject, ...rest] = commits[0]?.message.split("\n") ?? [];
  return [`${subject} (#${number})`, rest.join("\n").trim()];
}

async function rebase(
  { repository, headSha }: Pull,
  actor: Account,
  base: string,
): Promise<string | undefined> {
  const { git } = repository;
  const commits = git.history.between(base, headSha).filter(({ parents }) => parents.length === 1);
  if (commits.length > 100) return undefined;
  let tip = base;
  for (const commit of commits) {
    // Before git 2.40 a merge base cannot be named, so the tip's tree is put on the commit's own parent.
    const stand = await git.commit({ ...commit, tree: git.history.get(tip).tree, message: "Rebase" });
    const tree = await git.mergeTree(stand, commit.sha);
    if (!tree) return undefined;
    const committer = { ...identityOf(repository, actor), name: "GitHub" };
    tip = await git.commit({ ...commit, tree, parents: [tip], committer });
  }
  return tip;
}

export async function land(pull: Pull, actor: Account, sha: string): Promise<void> {
  const { repository } = pull;
  const change = await repository.git.setRef(`refs/heads/${pull.baseRef}`, sha);
  markMerged(pull, actor, sha);
  await refMoved(repository, actor, change);
  if (repository.deleteBranchOnMerge && pull.headRepository === repository) {
    await moveRef(repository, actor, `refs/heads/${pull.headRef}`, undefined);
  }
}

export async function updateBranch(pull: Pull, actor: Account, expectedHead = pull.headSha): Promise<void> {
  const { repository, headRepository, headSha, headRef, baseRef } = pull;
  const base = repository.git.branch(baseRef) ?? pull.baseSha;
  if (expectedHead !== headSha) throw new Refusal(422, "expected head sha didn't match current head ref.");
  if (pull.state === "closed" || repository.git.history.contains(headSha, base)) {
    throw new Refusal(422, "There are no new commits on the base branch.");
  }
  const tree = await repository.git.mergeTree(base, headSha);
  if (!tree) throw new Refusal(422, "merge conflict between base and head");
  const message = `Merge branch '${baseRef}' into ${headRef}`;
  const sha = await signedCommit(repository, actor, { tree, parents: [headSha, base], message });
  await headRepository.git.fetch(repository.git, sha);
  await moveRef(headRepository, actor, `refs/heads/${headRef}`, sha);
}
