import { canWrite, demand, read, write } from "../domain/access.ts";
import { pullsOf } from "../domain/issues.ts";
import { mergePull, updateBranch } from "../domain/merge.ts";
import { changeBase, openPull } from "../domain/pulls.ts";
import { commitJson, fileJson } from "../json/commits.ts";
import { listedPullJson, pullJson } from "../json/pulls.ts";
import { pageUrl } from "../json/urls.ts";
import type { Pull } from "../state/model.ts";
import { found, invalid, Refusal } from "../state/refusal.ts";
import { applyEdit } from "./issues.ts";
import { arrange, inState, page } from "./lists.ts";
import { Answer, created, noContent, pullOf, repositoryRoute } from "./route.ts";

export const READ_PULLS = read("pull_requests");
export const WRITE_PULLS = write("read", "pull_requests");

function diffOf({ files }: Pull): Answer {
  const text = files.map((file) => file.text).join("");
  if (files.length > 300 || text.split("\n").length > 20_000) {
    const errors = [{ resource: "PullRequest", field: "diff", code: "too_large" }];
    throw new Refusal(
      406,
      "Sorry, the diff exceeded the maximum number of files (300) or lines (20000).",
      errors,
    );
  }
  return new Answer(200, Buffer.from(text), { "content-type": "application/vnd.github.diff; charset=utf-8" });
}

export const pullRoutes = [
  repositoryRoute("GET /pulls", READ_PULLS, (call) => {
    const { head, base, sort = "created" } = call.query;
    const pulls = pullsOf(call.repository)
      .filter(inState(call))
      .filter((pull) => !base || pull.baseRef === base)
      // Without its owner, GitHub ignores `head`.
      .filter(
        (pull) => !head?.includes(":") || `${pull.headRepository.owner.login}:${pull.headRef}` === head,
      );
    return page(call, arrange(call, pulls, sort === "created" ? "desc" : "asc"), listedPullJson);
  }),

  repositoryRoute("POST /pulls", WRITE_PULLS, async ({ repository, viewer, actor, body }) => {
    const fromFork = body.head?.includes(":") && !body.head.startsWith(`${repository.owner.login}:`);
    if (viewer.kind === "person" && !fromFork && !canWrite(repository, actor)) {
      throw invalid("PullRequest", { message: "must be a collaborator" });
    }
    return created(pullJson(await openPull(repository, actor, body)));
  }),

  repositoryRoute("GET /pulls/{pull_number}", read("pull_requests", "contents"), (call) =>
    call.accept.includes("diff") ? diffOf(pullOf(call)) : pullJson(pullOf(call)),
  ),

  repositoryRoute("PATCH /pulls/{pull_number}", WRITE_PULLS, async (call) => {
    const pull = pullOf(call);
    await applyEdit(call, pull);
    await changeBase(pull, call.actor, call.body.base ?? pull.baseRef);
    return pullJson(pull);
  }),

  repositoryRoute("GET /pulls/{pull_number}/files", READ_PULLS, (call) => {
    const { files, headSha } = pullOf(call);
    return page(call, files.slice(0, 3000), (file) => fileJson(call.repository, headSha, file));
  }),

  repositoryRoute("GET /pulls/{pull_number}/commits", READ_PULLS, (call) => {
    const { repository, baseSha, headSha } = pullOf(call);
    const commits = repository.git.history.between(baseSha, headSha).slice(0, 250);
    return page(call, commits, (commit) => commitJson(repository, commit));
  }),

  repositoryRoute("GET /pulls/{pull_number}/merge", READ_PULLS, (call) => {
    found(pullOf(call).merge);
    return noContent();
  }),

  repositoryRoute("PUT /pulls/{pull_number}/merge", write("write", "contents"), async (call) => {
    const sha = await mergePull(pullOf(call), call.actor, call.body);
    return { sha, merged: true, message: "Pull Request successfully merged" };
  }),

  repositoryRoute("PUT /pulls/{pull_number}/update-branch", WRITE_PULLS, async (call) => {
    const pull = pullOf(call);
    demand(call.viewer, pull.headRepository, write("write", "contents"));
    await updateBranch(pull, call.actor, call.body.expected_head_sha);
    return new Answer(202, { message: "Updating pull request branch.", url: pageUrl(pull) });
  }),
];
