import type { RefChange } from "../git/bare.ts";
import { pushEventJson } from "../json/commits.ts";
import type { Account, Repository } from "../state/model.ts";
import { canWrite } from "./access.ts";
import { closeItem } from "./issues.ts";
import { markMerged, openPullsOf, recomputeMergeable, synchronize } from "./pulls.ts";
import { issuesClosedByText } from "./references.ts";

export async function moveRef(repository: Repository, actor: Account, ref: string, sha: string | undefined) {
  await refMoved(repository, actor, await repository.git.setRef(ref, sha));
}

/** Everything that follows from a ref's change, whether by push, API or merge. */
export async function refMoved(repository: Repository, actor: Account, change: RefChange): Promise<void> {
  const { hub } = repository;
  const [, kind, name = ""] = /^refs\/(heads|tags)\/(.+)$/.exec(change.ref) ?? [];
  if (!kind || change.before === change.after) return;
  repository.pushedAt = hub.now();
  if (kind === "heads") {
    followBase(repository, actor, name, change);
    await followHead(repository, actor, name, change);
  }
  hub.emit("webhook", "push", () => pushEventJson(repository, actor, change), actor, repository);
  if (kind === "heads" && change.after) hub.emit("branchMoved", repository, name, change.after);
  hub.emit("changed", repository.parent ?? repository);
}

async function followHead(repository: Repository, actor: Account, branch: string, { after }: RefChange) {
  for (const pull of repository.hub.repositories.flatMap(openPullsOf)) {
    if (pull.headRepository !== repository || pull.headRef !== branch) continue;
    if (after) await synchronize(pull, actor, after);
    // GitHub also closes a pull request that a push leaves with no commits of its own.
    if (!after || pull.repository.git.history.contains(pull.baseSha, after)) closeItem(pull, actor);
  }
}

function followBase(repository: Repository, actor: Account, branch: string, { before, after }: RefChange) {
  const { history } = repository.git;
  for (const pull of openPullsOf(repository).filter(({ baseRef }) => baseRef === branch)) {
    if (!after) closeItem(pull, actor);
    else if (history.contains(after, pull.headSha)) markMerged(pull, actor, after);
    else recomputeMergeable(pull);
  }
  if (!after || branch !== repository.defaultBranch) return;
  for (const issue of history
    .between(before, after)
    .flatMap(({ message }) => issuesClosedByText(repository, message))) {
    if (canWrite(issue.repository, actor)) closeItem(issue, actor);
  }
}
