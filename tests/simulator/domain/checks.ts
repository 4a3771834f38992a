import { checkRunJson, statusEventJson } from "../json/checks.ts";
import { timestamp } from "../state/hub.ts";
import type { Account, Annotation, App, CheckRun, Repository, Status } from "../state/model.ts";
import { invalid, optionalText, Refusal, requiredText } from "../state/refusal.ts";

interface StatusInput {
  state: string;
  context?: string;
  description?: string | null;
  target_url?: string | null;
}

export interface CheckRunInput {
  name?: string;
  status?: string;
  conclusion?: string;
  details_url?: string;
  external_id?: string;
  started_at?: string;
  completed_at?: string;
  output?: { title?: string; summary?: string; text?: string; annotations?: Annotation[] };
}

const MAX_OUTPUT_BYTES = 65_535;

function demandCommit(repository: Repository, sha: string): void {
  if (!repository.git.history.commits.has(sha)) throw new Refusal(422, `No commit found for SHA: ${sha}`);
}

export function createStatus(
  repository: Repository,
  creator: Account,
  sha: string,
  input: StatusInput,
): Status {
  const { hub } = repository;
  const { state, context: name = "default" } = input;
  demandCommit(repository, sha);
  if (!["error", "failure", "pending", "success"].includes(state)) {
    throw invalid("Status", { field: "state", message: "state is not included in the list" });
  }
  if (repository.statuses.filter((other) => other.sha === sha && other.name === name).length >= 1000) {
    throw invalid("Status", { message: "This SHA and context has reached the maximum number of statuses." });
  }
  const status = hub.create<Status>({
    type: "StatusContext",
    ...{ repository, sha, name, state, creator },
    description: optionalText("Status", "description", input.description, 140) || null,
    targetUrl: input.target_url ?? null,
    createdAt: hub.now(),
  });
  repository.statuses.push(status);
  hub.emit("webhook", "status", () => statusEventJson(status), creator, repository);
  hub.emit("changed", repository);
  return status;
}

export function createCheckRun(
  repository: Repository,
  app: App,
  sha: string,
  input: CheckRunInput,
  job?: CheckRun["job"],
): CheckRun {
  const { hub } = repository;
  demandCommit(repository, sha);
  checkInput(input);
  const sibling = repository.checkRuns.find((other) => other.app === app && other.sha === sha);
  const run = hub.create<CheckRun>({
    type: "CheckRun",
    ...{ repository, app, sha, job },
    suiteId: sibling?.suiteId ?? hub.nextId(),
    name: requiredText("CheckRun", "name", input.name),
    status: "queued",
    ...{ conclusion: null, title: null, summary: null, text: null, detailsUrl: null, completedAt: null },
    annotations: [],
    externalId: "",
    startedAt: hub.now(),
  });
  if (job)
    run.detailsUrl = `${hub.url}/${repository.owner.login}/${repository.name}/actions/runs/${job.run.id}/job/${run.id}`;
  apply(run, input);
  repository.checkRuns.push(run);
  announceRun(run, "created");
  if (run.conclusion) announceRun(run, "completed");
  return run;
}

export function updateCheckRun(run: CheckRun, input: CheckRunInput): void {
  checkInput(input);
  apply(run, input);
  if (input.conclusion) announceRun(run, "completed");
}

function checkInput({ status, conclusion, completed_at, output }: CheckRunInput): void {
  const refuse = (why: string) => new Refusal(422, `Invalid request.\n\n${why}`);
  if ((status === "completed" || completed_at) && !conclusion) throw refuse(`"conclusion" wasn't supplied.`);
  if (conclusion === "stale") throw refuse("Only GitHub can mark a check run as stale.");
  if (output && output.summary === undefined) throw refuse(`"summary" wasn't supplied.`);
  if ((output?.annotations?.length ?? 0) > 50) throw refuse("No more than 50 annotations are allowed.");
  for (const field of ["summary", "text"] as const) {
    if (Buffer.byteLength(output?.[field] ?? "") <= MAX_OUTPUT_BYTES) continue;
    throw invalid("CheckRun", {
      field,
      message: `${field} exceeds a maximum bytesize of ${MAX_OUTPUT_BYTES}`,
    });
  }
}

function apply(run: CheckRun, input: CheckRunInput): void {
  run.name = input.name ?? run.name;
  run.detailsUrl = input.details_url ?? run.detailsUrl;
  run.externalId = input.external_id ?? run.externalId;
  run.startedAt = timestamp(input.started_at ?? run.startedAt);
  run.title = input.output?.title ?? run.title;
  run.summary = input.output?.summary ?? run.summary;
  run.text = input.output?.text ?? run.text;
  run.annotations.push(...(input.output?.annotations ?? []));
  if (!input.conclusion && !input.status) return;
  run.status = input.conclusion ? "completed" : (input.status ?? run.status);
  run.conclusion = input.conclusion ?? null;
  run.completedAt = input.conclusion ? timestamp(input.completed_at ?? run.repository.hub.clock()) : null;
}

function announceRun(run: CheckRun, action: string): void {
  const { repository, app } = run;
  repository.hub.emit(
    "webhook",
    "check_run",
    () => ({ action, check_run: checkRunJson(run) }),
    app.bot,
    repository,
  );
  repository.hub.emit("changed", repository);
}
