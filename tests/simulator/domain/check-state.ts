import type { Check, CheckRun, Repository, Status } from "../state/model.ts";

export type Outcome = "success" | "pending" | "failure";

function latestBy<T>(records: T[], key: (record: T) => string): T[] {
  return [...new Map(records.map((record) => [key(record), record])).values()];
}

export function latestStatuses(repository: Repository, sha: string): Status[] {
  const statuses = repository.statuses.filter((status) => status.sha === sha);
  return latestBy(statuses, (status) => status.name.toLowerCase());
}

export function latestCheckRuns(repository: Repository, sha: string): CheckRun[] {
  const runs = repository.checkRuns.filter((run) => run.sha === sha);
  return latestBy(runs, (run) => `${run.suiteId} ${run.name}`);
}

export function latestChecks(repository: Repository, sha: string): Check[] {
  return [...latestCheckRuns(repository, sha), ...latestStatuses(repository, sha)];
}

export function stateOf(check: Check): string {
  return check.type === "CheckRun" ? (check.conclusion ?? "pending") : check.state;
}

/** A failure outweighs anything pending. With no checks at all, the answer is pending. */
export function outcomeOf(checks: Check[]): Outcome {
  const open = checks.map(stateOf).filter((state) => !["success", "neutral", "skipped"].includes(state));
  if (open.some((state) => state !== "pending")) return "failure";
  return open.length > 0 || checks.length === 0 ? "pending" : "success";
}
