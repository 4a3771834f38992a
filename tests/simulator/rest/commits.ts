import { read, write } from "../domain/access.ts";
import { identityOf, signedCommit } from "../domain/merge.ts";
import { resolveCommit } from "../domain/repositories.ts";
import type { Commit } from "../git/history.ts";
import { commitJson, fileJson, gitCommitJson } from "../json/commits.ts";
import { apiUrl, webUrl } from "../json/urls.ts";
import { timestamp } from "../state/hub.ts";
import { found, Refusal, requiredText } from "../state/refusal.ts";
import { page } from "./lists.ts";
import { created, type RepositoryCall, repositoryRoute } from "./route.ts";

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export function commitOf({ repository, param }: RepositoryCall, name = param("ref"), status = 422): Commit {
  const sha = resolveCommit(repository, name);
  if (!sha) throw new Refusal(status, `No commit found for SHA: ${name}`);
  return repository.git.history.get(sha);
}

/** GitHub signs the commit only for an app that names no author, committer or signature. */
async function createCommit({ repository, actor, body }: RepositoryCall): Promise<string> {
  const { git } = repository;
  const { tree, parents = [] } = body;
  if ((await git.object(String(tree)))?.type !== "tree" || !/^[0-9a-f]{40}$/.test(tree)) {
    throw new Refusal(422, "Tree SHA does not exist");
  }
  if (parents.some((sha: string) => !git.history.commits.has(sha))) {
    throw new Refusal(422, "Parent SHA does not exist or is not a commit object");
  }
  const content = {
    tree,
    parents,
    message: requiredText("Commit", "message", body.message, Number.POSITIVE_INFINITY),
  };
  if (actor.app && !body.author && !body.committer && !body.signature)
    return signedCommit(repository, actor, content);
  const identity = (given: object) => {
    const merged = { ...identityOf(repository, actor), ...given };
    return { ...merged, date: timestamp(merged.date) };
  };
  return git.commit({
    ...content,
    author: identity(body.author),
    committer: identity(body.committer ?? body.author),
  });
}

export const commitRoutes = [
  repositoryRoute("GET /commits", read("contents"), (call) => {
    const commits = call.repository.git.history.between(
      undefined,
      commitOf(call, call.query.sha ?? "HEAD", 404).sha,
    );
    return page(call, commits.reverse(), (commit) => commitJson(call.repository, commit));
  }),

  repositoryRoute("GET /commits/{ref}", read("contents"), async (call) => {
    const { repository } = call;
    const commit = commitOf(call);
    const files = await repository.git.diff(commit.parents[0] ?? EMPTY_TREE, commit.sha);
    return {
      ...commitJson(repository, commit),
      files: files.slice(0, 300).map((file) => fileJson(repository, commit.sha, file)),
    };
  }),

  repositoryRoute("GET /compare/{basehead}", read("contents"), async (call) => {
    const { repository } = call;
    const { history } = repository.git;
    const [from = "", to = ""] = call.param("basehead").split("...");
    const [base, head] = [commitOf(call, from, 404), commitOf(call, to, 404)];
    const mergeBase = history.get(found(history.mergeBase(base.sha, head.sha), "No common ancestor"));
    const [ahead, behind] = [history.between(base.sha, head.sha), history.between(head.sha, base.sha)];
    const files = await repository.git.changes(base.sha, head.sha);
    const html = `${webUrl(repository)}/compare/${base.sha}...${head.sha}`;
    return {
      url: `${apiUrl(repository)}/compare/${base.sha}...${head.sha}`,
      ...{ html_url: html, permalink_url: html, diff_url: `${html}.diff`, patch_url: `${html}.patch` },
      base_commit: commitJson(repository, base),
      merge_base_commit: commitJson(repository, mergeBase),
      status:
        ahead.length > 0
          ? behind.length > 0
            ? "diverged"
            : "ahead"
          : behind.length > 0
            ? "behind"
            : "identical",
      ...{ ahead_by: ahead.length, behind_by: behind.length, total_commits: ahead.length },
      commits: ahead.slice(-250).map((commit) => commitJson(repository, commit)),
      files: files.slice(0, 300).map((file) => fileJson(repository, head.sha, file)),
    };
  }),

  repositoryRoute("GET /git/commits/{commit_sha}", read("contents"), ({ repository, param }) =>
    gitCommitJson(repository, found(repository.git.history.commits.get(param("commit_sha")))),
  ),

  repositoryRoute("POST /git/commits", write("write", "contents"), async (call) =>
    created(gitCommitJson(call.repository, call.repository.git.history.get(await createCommit(call)))),
  ),
];
