import type { RepositoryHandle } from "./repository.ts";

export interface CiCommit {
  repository: RepositoryHandle;
  branch: string;
  sha: string;
  /** Above 1 when an Actions job is re-run. */
  attempt: number;
  file(path: string): string | undefined;
}

export interface CiResult {
  state:
    | "pending"
    | "success"
    | "failure"
    | "cancelled"
    | "timed_out"
    | "skipped"
    | "neutral"
    | "action_required";
  /** `ci` by default. */
  name?: string;
  /** A commit status (the default), another app's check run, or a GitHub Actions job. */
  via?: "status" | "check" | "actions";
  title?: string;
  summary?: string;
  text?: string;
  /** An Actions job's log. */
  log?: string;
  annotations?: { path: string; line: number; message: string }[];
}

type CiAnswer = CiResult | CiResult[] | undefined;

export interface Ci {
  /**
   * Runs for the new head of every branch that moves, merge queue branches included, and replaces
   * the handler before it. To report later, return a promise or call `report`.
   */
  onPush(handler: (commit: CiCommit) => CiAnswer | Promise<CiAnswer>): void;
  report(sha: string, result: CiResult, repository?: RepositoryHandle): void;
  /** What the handler was called with. */
  runs: CiCommit[];
}
