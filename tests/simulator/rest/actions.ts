import { read, write } from "../domain/access.ts";
import { latestJobs, rerun } from "../domain/actions.ts";
import { outcomeOf } from "../domain/check-state.ts";
import { simpleCommitJson } from "../json/commits.ts";
import { pullsAtJson } from "../json/pulls.ts";
import { repositoryJson } from "../json/repositories.ts";
import { apiUrl, links, webUrl } from "../json/urls.ts";
import type { CheckRun, WorkflowRun } from "../state/model.ts";
import { found } from "../state/refusal.ts";
import { page } from "./lists.ts";
import { Answer, byId, created, type RepositoryCall, repositoryRoute } from "./route.ts";

const READ = read("actions");
const WRITE = write("write", "actions");

const runOf = ({ repository, param }: RepositoryCall) => byId(repository.workflowRuns, param("run_id"));
const jobOf = ({ repository, param }: RepositoryCall) =>
  byId(
    repository.checkRuns.filter(({ job }) => job),
    param("job_id"),
  );

function runJson(run: WorkflowRun) {
  const { id, repository, sha } = run;
  const api = apiUrl(repository);
  const url = `${api}/actions/runs/${id}`;
  const jobs = latestJobs(run);
  const done = jobs.every((job) => job.conclusion);
  const commit = repository.git.history.get(sha);
  return {
    ...{ id, node_id: run.nodeId, url, name: "CI", path: ".github/workflows/ci.yml", event: "push" },
    display_title: commit.message.split("\n")[0],
    run_number: repository.workflowRuns.indexOf(run) + 1,
    run_attempt: run.attempt,
    status: done ? "completed" : "in_progress",
    conclusion: done ? outcomeOf(jobs) : null,
    ...{ head_sha: sha, head_branch: run.branch, head_commit: simpleCommitJson(commit) },
    ...{ repository: repositoryJson(repository), head_repository: repositoryJson(repository) },
    pull_requests: pullsAtJson(repository, sha),
    ...{ created_at: run.createdAt, updated_at: jobs.at(-1)?.completedAt ?? run.createdAt },
    html_url: `${webUrl(repository)}/actions/runs/${id}`,
    ...links(url, "jobs logs cancel rerun artifacts"),
    check_suite_id: jobs[0]?.suiteId,
    check_suite_url: `${api}/check-suites/${jobs[0]?.suiteId}`,
    workflow_id: repository.id,
    workflow_url: `${api}/actions/workflows/${repository.id}`,
  };
}

function jobJson(check: CheckRun) {
  const { id, name, status, conclusion } = check;
  const { run, attempt } = found(check.job);
  const api = apiUrl(check.repository);
  return {
    ...{ id, node_id: check.nodeId, name, status, conclusion, workflow_name: "CI" },
    ...{ run_id: run.id, run_attempt: attempt, run_url: `${api}/actions/runs/${run.id}` },
    ...{ head_sha: run.sha, head_branch: run.branch },
    ...{
      url: `${api}/actions/jobs/${id}`,
      html_url: check.detailsUrl,
      check_run_url: `${api}/check-runs/${id}`,
    },
    ...{ created_at: check.startedAt, started_at: check.startedAt, completed_at: check.completedAt },
    ...{
      steps: [],
      labels: [],
      runner_id: null,
      runner_name: null,
      runner_group_id: null,
      runner_group_name: null,
    },
  };
}

function rerunRoute(line: string, choose: (call: RepositoryCall) => [WorkflowRun, CheckRun[]]) {
  return repositoryRoute(line, WRITE, (call) => {
    rerun(...choose(call));
    return created({});
  });
}

export const actionRoutes = [
  repositoryRoute("GET /actions/runs", READ, (call) => {
    const { head_sha, branch } = call.query;
    const runs = call.repository.workflowRuns.filter(
      (run) => run.sha === (head_sha ?? run.sha) && run.branch === (branch ?? run.branch),
    );
    return page(call, runs.reverse(), runJson, "workflow_runs");
  }),

  repositoryRoute("GET /actions/runs/{run_id}", READ, (call) => runJson(runOf(call))),

  repositoryRoute("GET /actions/runs/{run_id}/jobs", READ, (call) => {
    const run = runOf(call);
    const all = call.repository.checkRuns.filter(({ job }) => job?.run === run);
    return page(call, call.query.filter === "all" ? all : latestJobs(run), jobJson, "jobs");
  }),

  repositoryRoute("GET /actions/jobs/{job_id}", READ, (call) => jobJson(jobOf(call))),

  repositoryRoute("GET /actions/jobs/{job_id}/logs", READ, (call) => {
    const { nodeId, completedAt } = jobOf(call);
    found(completedAt);
    const expires = call.hub.clock().getTime() + 60_000;
    return new Answer(302, undefined, { location: `${call.hub.logsUrl}/${nodeId}?expires=${expires}` });
  }),

  rerunRoute("POST /actions/jobs/{job_id}/rerun", (call) => [found(jobOf(call).job).run, [jobOf(call)]]),
  rerunRoute("POST /actions/runs/{run_id}/rerun", (call) => [runOf(call), latestJobs(runOf(call))]),
  rerunRoute("POST /actions/runs/{run_id}/rerun-failed-jobs", (call) => [
    runOf(call),
    latestJobs(runOf(call)).filter((job) => outcomeOf([job]) === "failure"),
  ]),
];
