import type { Ci, CiCommit, CiResult } from "../api/ci.ts";
import { otherApp } from "../domain/accounts.ts";
import { createJob } from "../domain/actions.ts";
import { latestCheckRuns } from "../domain/check-state.ts";
import { type CheckRunInput, createCheckRun, createStatus, updateCheckRun } from "../domain/checks.ts";
import type { Hub } from "../state/hub.ts";
import type { Repository } from "../state/model.ts";
import { repositoryBehind, repositoryHandle } from "./repository.ts";

/** A commit status has fewer states than a check run; the rest are errors. */
const STATUS_STATES: Partial<Record<CiResult["state"], string>> = {
  pending: "pending",
  success: "success",
  skipped: "success",
  neutral: "success",
  failure: "failure",
};

function checkRunInput({ name = "ci", state, title, summary, text, annotations }: CiResult): CheckRunInput {
  const marks = annotations?.map(({ path, line, message }) => ({
    ...{ path, message, start_line: line, end_line: line, annotation_level: "failure" },
  }));
  return {
    name,
    ...(state === "pending" ? { status: "in_progress" } : { conclusion: state }),
    ...((title || summary || text || marks) && {
      output: { title: title ?? name, summary: summary ?? "", text, annotations: marks },
    }),
  };
}

function report(repository: Repository, sha: string, result: CiResult): void {
  const { name = "ci", via = "status", state, title, summary, log = "" } = result;
  const app = otherApp(repository.hub, via === "actions" ? "github-actions" : "ci");
  if (via === "status") {
    const description = (title ?? summary)?.slice(0, 140);
    createStatus(repository, app.bot, sha, {
      context: name,
      state: STATUS_STATES[state] ?? "error",
      description,
    });
    return;
  }
  const running = latestCheckRuns(repository, sha).find(
    (run) => run.app === app && run.name === name && !run.conclusion,
  );
  if (running?.job) running.job.log = log;
  if (running) updateCheckRun(running, checkRunInput(result));
  else if (via === "actions") createJob(repository, sha, checkRunInput(result), log);
  else createCheckRun(repository, app, sha, checkRunInput(result));
}

export function ciHandle(hub: Hub, main: Repository): Ci {
  const runs: CiCommit[] = [];
  let handler: Parameters<Ci["onPush"]>[0] | undefined;

  function run(repository: Repository, branch: string, sha: string, attempt: number, only?: string[]): void {
    if (!handler) return;
    const handle = repositoryHandle(repository);
    const commit: CiCommit = {
      repository: handle,
      branch,
      sha,
      attempt,
      file: (path) => handle.file(sha, path),
    };
    runs.push(commit);
    const answer = async () => {
      for (const result of [(await handler?.(commit)) ?? []].flat()) {
        if (only?.includes(result.name ?? "ci") ?? true) report(repository, sha, result);
      }
    };
    // Not background work: `idle` must not wait for a handler that waits for the test.
    answer().catch((error) => hub.fault(error));
  }

  // A fork's own pushes run no CI, but a pull request from it does, in the base repository.
  hub.on("branchMoved", (repository, branch, sha) => repository.parent || run(repository, branch, sha, 1));
  hub.on("rerun", (jobs) => {
    const again = jobs[0]?.job?.run;
    if (again)
      run(
        again.repository,
        again.branch,
        again.sha,
        again.attempt,
        jobs.map(({ name }) => name),
      );
  });

  return {
    runs,
    onPush(next) {
      handler = next;
    },
    report: (sha, result, repository) =>
      report(repository ? repositoryBehind(hub, repository) : main, sha, result),
  };
}
