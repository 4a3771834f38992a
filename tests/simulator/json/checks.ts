import { protectionsOf } from "../domain/rules.ts";
import type { CheckRun, Repository, Status } from "../state/model.ts";
import { appJson, userJson } from "./accounts.ts";
import { commitJson } from "./commits.ts";
import { pullsAtJson } from "./pulls.ts";
import { apiUrl, fullName, webUrl } from "./urls.ts";

export function statusJson(status: Status) {
  return {
    id: status.id,
    node_id: status.nodeId,
    url: `${apiUrl(status.repository)}/statuses/${status.sha}`,
    avatar_url: null,
    context: status.name,
    state: status.state,
    description: status.description,
    target_url: status.targetUrl,
    creator: userJson(status.repository.hub, status.creator),
    created_at: status.createdAt,
    updated_at: status.createdAt,
  };
}

export function shortBranchJson(repository: Repository, name: string) {
  const sha = repository.git.branch(name);
  const commit = { sha, url: `${apiUrl(repository)}/commits/${sha}` };
  return { name, commit, protected: protectionsOf(repository, name).length > 0 };
}

export function statusEventJson(status: Status) {
  const { repository, sha } = status;
  const { git } = repository;
  const { node_id: _id, url: _url, creator: _creator, ...shared } = statusJson(status);
  const branches = git.branches().filter((name) => git.history.contains(git.branch(name) ?? sha, sha));
  return {
    ...shared,
    sha,
    name: fullName(repository),
    commit: commitJson(repository, git.history.get(sha)),
    branches: branches.slice(0, 10).map((name) => shortBranchJson(repository, name)),
  };
}

export function checkRunJson(run: CheckRun) {
  const { id, repository, name, status, conclusion, title, summary, text } = run;
  const url = `${apiUrl(repository)}/check-runs/${id}`;
  const app = appJson(repository.hub, run.app);
  const pulls = pullsAtJson(repository, run.sha);
  return {
    ...{ id, node_id: run.nodeId, url, name, status, conclusion, app },
    head_sha: run.sha,
    html_url: `${webUrl(repository)}/runs/${id}`,
    details_url: run.detailsUrl ?? app.external_url,
    external_id: run.externalId,
    started_at: run.startedAt,
    completed_at: run.completedAt,
    output: {
      title,
      summary,
      text,
      annotations_count: run.annotations.length,
      annotations_url: `${url}/annotations`,
    },
    check_suite: { id: run.suiteId, head_sha: run.sha, pull_requests: pulls },
    pull_requests: pulls,
  };
}
