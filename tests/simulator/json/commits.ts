import { findAccount } from "../domain/accounts.ts";
import type { RefChange } from "../git/bare.ts";
import type { FileDiff } from "../git/diff.ts";
import type { Commit, Identity } from "../git/history.ts";
import { emailOf } from "../git/import.ts";
import type { Account, Repository } from "../state/model.ts";
import { userJson } from "./accounts.ts";
import { apiUrl, encodePath, webUrl } from "./urls.ts";

export function gitCommitJson(
  repository: Repository,
  { sha, tree, parents, author, committer, message }: Commit,
) {
  const api = apiUrl(repository);
  const link = (id: string) => ({
    sha: id,
    url: `${api}/git/commits/${id}`,
    html_url: `${webUrl(repository)}/commit/${id}`,
  });
  const verified = repository.git.history.verified.has(sha);
  return {
    ...link(sha),
    node_id: `C_${sha}`,
    ...{ author, committer, message },
    tree: { sha: tree, url: `${api}/git/trees/${tree}` },
    parents: parents.map(link),
    verification: {
      verified,
      reason: verified ? "valid" : "unsigned",
      signature: null,
      payload: null,
      verified_at: verified ? committer.date : null,
    },
  };
}

export function commitJson(repository: Repository, commit: Commit) {
  const { sha, node_id, html_url, parents, ...rest } = gitCommitJson(repository, commit);
  const url = `${apiUrl(repository)}/commits/${sha}`;
  const user = ({ email }: Identity) => {
    const login = /^(?:\d+\+)?(.+)@users\.noreply\.github\.com$/.exec(email)?.[1];
    const account = login && findAccount(repository.hub, login);
    return account ? userJson(repository.hub, account) : null;
  };
  return {
    ...{ sha, node_id, url, html_url, parents },
    comments_url: `${url}/comments`,
    commit: { ...rest, comment_count: 0 },
    author: user(commit.author),
    committer: user(commit.committer),
  };
}

export function simpleCommitJson({ sha, tree, message, author, committer }: Commit) {
  const person = ({ name, email }: Identity) => ({ name, email });
  return {
    id: sha,
    tree_id: tree,
    message,
    timestamp: committer.date,
    author: person(author),
    committer: person(committer),
  };
}

export function fileJson(repository: Repository, sha: string, file: FileDiff) {
  const { path, status, additions, deletions } = file;
  const patch = file.hunks
    .flatMap(({ header, lines }) => [header, ...lines.map((line) => line.text)])
    .join("\n");
  return {
    ...{ sha: file.sha, filename: path, status, additions, deletions, changes: additions + deletions },
    blob_url: `${webUrl(repository)}/blob/${sha}/${encodePath(path)}`,
    raw_url: `${webUrl(repository)}/raw/${sha}/${encodePath(path)}`,
    contents_url: `${apiUrl(repository)}/contents/${encodePath(path)}?ref=${sha}`,
    previous_filename: file.previousPath,
    patch: patch || undefined,
  };
}

export function pushEventJson(repository: Repository, pusher: Account, { ref, before, after }: RefChange) {
  const { history } = repository.git;
  const none = "0".repeat(40);
  const pushed = (commit: Commit) => ({
    ...simpleCommitJson(commit),
    distinct: true,
    url: `${webUrl(repository)}/commit/${commit.sha}`,
  });
  const since = before ?? repository.git.branch(repository.defaultBranch);
  return {
    ref,
    before: before ?? none,
    after: after ?? none,
    created: !before,
    deleted: !after,
    forced: Boolean(before && after && !history.contains(after, before)),
    base_ref: null,
    compare: `${webUrl(repository)}/compare/${before ?? none}...${after ?? none}`,
    commits: after ? history.between(since, after).slice(-2048).map(pushed) : [],
    head_commit: after ? pushed(history.get(after)) : null,
    pusher: { name: pusher.login, email: pusher.app ? null : emailOf(pusher.login) },
  };
}
