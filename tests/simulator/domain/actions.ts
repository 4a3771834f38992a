/** GitHub Actions, reduced to one workflow for each commit. Its jobs are check runs. */
import type { CheckRun, Repository, WorkflowRun } from "../state/model.ts";
import { Refusal } from "../state/refusal.ts";
import { otherApp } from "./accounts.ts";
import { latestCheckRuns } from "./check-state.ts";
import { type CheckRunInput, createCheckRun } from "./checks.ts";

export function createJob(repository: Repository, sha: string, input: CheckRunInput, log = ""): CheckRun {
  const run = repository.workflowRuns.find((other) => other.sha === sha) ?? createRun(repository, sha);
  const app = otherApp(repository.hub, "github-actions");
  return createCheckRun(repository, app, sha, input, { run, attempt: run.attempt, log });
}

function createRun(repository: Repository, sha: string): WorkflowRun {
  const { git, hub } = repository;
  const branch = git.branches().find((name) => git.branch(name) === sha) ?? repository.defaultBranch;
  const run = hub.create<WorkflowRun>({
    type: "WorkflowRun",
    repository,
    sha,
    branch,
    attempt: 1,
    createdAt: hub.now(),
  });
  repository.workflowRuns.push(run);
  return run;
}

export function latestJobs(run: WorkflowRun): CheckRun[] {
  return latestCheckRuns(run.repository, run.sha).filter((check) => check.job?.run === run);
}

/** Starts a new attempt, in which each of these jobs is queued under a new id. */
export function rerun(run: WorkflowRun, jobs: CheckRun[]): void {
  if (latestJobs(run).some((job) => !job.conclusion))
    throw new Refusal(403, "This workflow is already running");
  if (jobs.length === 0) throw new Refusal(403, "This workflow run cannot be retried");
  if (jobs.some((job) => !latestJobs(run).includes(job))) {
    throw new Refusal(403, "Only jobs from the current attempt can be re-run");
  }
  run.attempt++;
  const queued = jobs.map(({ name }) => createJob(run.repository, run.sha, { name }));
  run.repository.hub.emit("rerun", queued);
}
