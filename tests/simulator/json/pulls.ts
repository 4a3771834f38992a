import { mergeState } from "../domain/rules.ts";
import type { Pull, Repository } from "../state/model.ts";
import { userJson } from "./accounts.ts";
import { itemJson } from "./issues.ts";
import { repositoryJson } from "./repositories.ts";
import { apiUrl, pageUrl } from "./urls.ts";

function sideJson(repository: Repository, ref: string, sha: string) {
  const user = userJson(repository.hub, repository.owner);
  return {
    label: `${user.login}:${ref}`,
    ref,
    sha,
    user,
    repo: repository.deleted ? null : repositoryJson(repository),
  };
}

export function hrefs(urls: Record<string, string>) {
  return Object.fromEntries(Object.entries(urls).map(([name, href]) => [name, { href }]));
}

/** A pull request as lists show it: with no word on whether it is merged or can be. */
export function listedPullJson(pull: Pull) {
  const { repository, number } = pull;
  const api = apiUrl(repository);
  const url = `${api}/pulls/${number}`;
  const related = {
    html: pageUrl(pull),
    issue: `${api}/issues/${number}`,
    comments: `${api}/issues/${number}/comments`,
    commits: `${url}/commits`,
    review_comments: `${url}/comments`,
    review_comment: `${api}/pulls/comments`,
    statuses: `${api}/statuses/${pull.headSha}`,
  };
  const { comments: _, ...shared } = itemJson(pull);
  return {
    ...shared,
    url,
    ...Object.fromEntries(Object.entries(related).map(([name, href]) => [`${name}_url`, href])),
    diff_url: `${related.html}.diff`,
    patch_url: `${related.html}.patch`,
    _links: hrefs({ self: url, ...related }),
    draft: pull.draft,
    head: sideJson(pull.headRepository, pull.headRef, pull.headSha),
    base: sideJson(repository, pull.baseRef, pull.baseSha),
    merged_at: pull.merge?.at ?? null,
    merge_commit_sha: pull.merge?.sha ?? null,
    requested_reviewers: pull.reviewRequests.map(({ reviewer }) => userJson(repository.hub, reviewer)),
    requested_teams: [],
    auto_merge: null,
  };
}

export function pullJson(pull: Pull) {
  const { git, hub } = pull.repository;
  return {
    ...listedPullJson(pull),
    merged: pull.merge !== undefined,
    merged_by: pull.merge ? userJson(hub, pull.merge.by) : null,
    mergeable: pull.state === "open" ? pull.mergeable : null,
    mergeable_state: mergeState(pull),
    maintainer_can_modify: false,
    comments: pull.comments.length,
    review_comments: pull.threads.flatMap((thread) => thread.comments).length,
    commits: git.history.between(pull.baseSha, pull.headSha).length,
    changed_files: pull.files.length,
    additions: pull.files.reduce((sum, file) => sum + file.additions, 0),
    deletions: pull.files.reduce((sum, file) => sum + file.deletions, 0),
  };
}

/** The open pull requests that a check names. Those from forks are never among them. */
export function pullsAtJson(repository: Repository, sha: string) {
  const repo = { id: repository.id, url: apiUrl(repository), name: repository.name };
  return [...repository.items.values()]
    .filter((item) => item.type === "PullRequest")
    .filter((pull) => pull.state === "open" && pull.headSha === sha && pull.headRepository === repository)
    .map((pull) => ({
      id: pull.id,
      number: pull.number,
      url: `${repo.url}/pulls/${pull.number}`,
      head: { ref: pull.headRef, sha, repo },
      base: { ref: pull.baseRef, sha: pull.baseSha, repo },
    }));
}
