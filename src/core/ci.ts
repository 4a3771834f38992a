/** Judges CI on one commit. No checks is not green, and neither is the fastest check alone. */
import type { Limits } from "./limits.ts";
import type { Check } from "./model/facts.ts";
import { hasName, REVIEW_CHECK, sameName } from "./names.ts";

export interface Expectation {
  names: string[];
  /** Only the manifest's list is complete: otherwise, whatever else appears counts too. */
  source: "manifest" | "required" | "usual" | "none";
}

export type CiState =
  | { state: "green"; ignoredFailures: string[] }
  | { state: "none" }
  | { state: "pending"; names: string[]; deadline: number }
  | { state: "red"; failed: Check[] }
  | { state: "missing" | "overdue"; names: string[] };

export function expectedChecks(
  configured: string[] | undefined,
  required: string[],
  usual: string[],
): Expectation {
  const others = (names: string[]): string[] =>
    [...new Set(names)].filter((name) => !sameName(name, REVIEW_CHECK));
  if (configured) return { names: others([...configured, ...required]), source: "manifest" };
  if (others(required).length > 0) return { names: others(required), source: "required" };
  return { names: usual, source: usual.length > 0 ? "usual" : "none" };
}

export function judgeCi(
  checks: Check[],
  expected: Expectation,
  since: number,
  now: number,
  limits: Limits,
): CiState {
  const counted = checks.filter(
    ({ name }) => expected.source !== "manifest" || hasName(expected.names, name),
  );
  const failed = counted.filter(({ state }) => state === "failed");
  const running = counted.filter(({ state }) => state === "pending").map(({ name }) => name);
  const seen = checks.map(({ name }) => name);
  const missing = expected.names.filter((name) => !hasName(seen, name));

  // Waiting for the rest first means that one repair sees every failure.
  if (running.length > 0 && now < since + limits.ciFinishMs) {
    return { state: "pending", names: running, deadline: since + limits.ciFinishMs };
  }
  if (failed.length > 0) return { state: "red", failed };
  if (running.length > 0) return { state: "overdue", names: running };
  if (missing.length > 0) {
    // A job that follows others appears only when they are done.
    const deadline = Math.max(since, ...checks.map(({ at }) => at)) + limits.ciStartMs;
    return now < deadline
      ? { state: "pending", names: missing, deadline }
      : { state: "missing", names: missing };
  }
  if (expected.source === "none") {
    const deadline = since + limits.ciGraceMs;
    if (now < deadline) return { state: "pending", names: [], deadline };
    if (checks.length === 0) return { state: "none" };
  }
  const ignoredFailures = checks.filter(({ state }) => state === "failed").map(({ name }) => name);
  return { state: "green", ignoredFailures };
}

/** Names on every recent pull request that had CI at all, so that a check for some paths is not awaited. */
export function usualChecks(recent: string[][]): string[] {
  const [first = [], ...rest] = recent.filter((names) => names.length > 0);
  return [...new Set(first)].filter((name) => rest.every((names) => names.includes(name)));
}
