import { read, write } from "../domain/access.ts";
import { latestCheckRuns, latestStatuses, outcomeOf } from "../domain/check-state.ts";
import { createCheckRun, createStatus, updateCheckRun } from "../domain/checks.ts";
import { checkRunJson, statusJson } from "../json/checks.ts";
import { repositoryJson } from "../json/repositories.ts";
import { apiUrl, encodePath, webUrl } from "../json/urls.ts";
import type { App } from "../state/model.ts";
import { Refusal } from "../state/refusal.ts";
import { commitOf } from "./commits.ts";
import { page } from "./lists.ts";
import { byId, created, type RepositoryCall, repositoryRoute } from "./route.ts";

const checkRunOf = ({ repository, param }: RepositoryCall) =>
  byId(repository.checkRuns, param("check_run_id"));

function appOf({ actor }: RepositoryCall): App {
  if (!actor.app) throw new Refusal(403, "You must authenticate via a GitHub App.");
  return actor.app;
}

function listStatuses(call: RepositoryCall) {
  const { sha } = commitOf(call);
  return page(call, call.repository.statuses.filter((status) => status.sha === sha).reverse(), statusJson);
}

export const checkRoutes = [
  repositoryRoute("POST /statuses/{sha}", write("write", "statuses"), ({ repository, actor, param, body }) =>
    created(statusJson(createStatus(repository, actor, param("sha"), body))),
  ),

  repositoryRoute("GET /commits/{ref}/statuses", read("statuses"), listStatuses),
  { ...repositoryRoute("GET /statuses/{ref}", read("statuses"), listStatuses), undocumented: true },

  repositoryRoute("GET /commits/{ref}/status", read("statuses"), (call) => {
    const { repository } = call;
    const { sha } = commitOf(call);
    const statuses = latestStatuses(repository, sha);
    const commit_url = `${apiUrl(repository)}/commits/${sha}`;
    const summary = { state: outcomeOf(statuses), sha, commit_url, url: `${commit_url}/status` };
    return page(call, statuses, statusJson, "statuses", {
      ...summary,
      repository: repositoryJson(repository),
    });
  }),

  repositoryRoute("GET /commits/{ref}/check-runs", read("checks"), (call) => {
    const { repository, query } = call;
    const { sha } = commitOf(call);
    const runs = (query.filter === "all" ? repository.checkRuns : latestCheckRuns(repository, sha))
      .filter((run) => run.sha === sha && run.name === (query.check_name ?? run.name))
      .filter(
        (run) =>
          run.status === (query.status ?? run.status) && run.app.id === Number(query.app_id ?? run.app.id),
      );
    return page(call, runs.reverse(), checkRunJson, "check_runs");
  }),

  repositoryRoute("POST /check-runs", write("read", "checks"), (call) =>
    created(checkRunJson(createCheckRun(call.repository, appOf(call), call.body.head_sha, call.body))),
  ),

  repositoryRoute("GET /check-runs/{check_run_id}", read("checks"), (call) => checkRunJson(checkRunOf(call))),

  repositoryRoute("PATCH /check-runs/{check_run_id}", write("read", "checks"), (call) => {
    const run = checkRunOf(call);
    if (run.app !== appOf(call))
      throw new Refusal(403, "A check run can only be changed by the app that created it.");
    updateCheckRun(run, call.body);
    return checkRunJson(run);
  }),

  repositoryRoute("GET /check-runs/{check_run_id}/annotations", read("checks"), (call) => {
    const { annotations, sha } = checkRunOf(call);
    return page(call, annotations, (annotation) => ({
      ...{ start_column: null, end_column: null, title: null, raw_details: null },
      ...annotation,
      blob_href: `${webUrl(call.repository)}/blob/${sha}/${encodePath(annotation.path)}`,
    }));
  }),
];
