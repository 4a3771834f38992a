/** Why an approved pull request waits. */
import { CI_REPAIRS } from "../limits.ts";
import type { Base, Check, Pull } from "../model/facts.ts";
import { MANIFEST_PATH } from "../names.ts";
import { bullets, code, codes, count, output, paragraphs } from "./parts.ts";

function named(checks: Check[]): string {
  return codes(checks.map(({ name }) => name));
}

export function awaitingCi(names: string[]): string {
  return names.length > 0
    ? `Approved. Waiting for CI: ${codes(names)}.`
    : "Approved. Waiting to see which checks CI runs.";
}

export function ciNeverStarted(names: string[]): string {
  return `CI never reported ${codes(names)}. Start it, or list the checks to wait for under \`checks\` in \`${MANIFEST_PATH}\`.`;
}

export function ciNeverFinished(names: string[]): string {
  return `CI has not finished ${codes(names)} in time. Work goes on when it does.`;
}

export function rerunning(checks: Check[]): string {
  return `Waiting for a new attempt at ${named(checks)}.`;
}

export function awaitingBaseCi(checks: Check[]): string {
  return `CI fails in ${named(checks)}. Waiting to see whether it fails on the base too.`;
}

export function redOnBase(checks: Check[], base: string): string {
  return `CI fails in ${named(checks)}, and does so on ${code(base)} too. Factory updates the branch when the base moves.`;
}

export function infrastructureFailed(checks: Check[]): string {
  const lines = checks.map(({ name, conclusion, title }) => `${code(name)}: ${code(title || conclusion)}`);
  return paragraphs(
    "CI could not do its work, through no fault of the change:",
    bullets(lines),
    "Run it again, and work goes on once it is green.",
  );
}

export function ciRepairsUsedUp(checks: Check[]): string {
  return `CI still fails in ${named(checks)} after ${CI_REPAIRS} repairs. Push a fix, comment \`/factory fix\` with a hint, or comment \`/factory retry\`.`;
}

export function draftForRedBase(steps: string[], base: string): string {
  return `The pull request is a draft, because the gate fails in ${codes(steps)} on ${code(base)} too. Factory checks again when the base moves. To go on without that, mark it ready for review.`;
}

export function changesRequested(logins: string[]): string {
  return `${codes(logins)} requested changes. Nothing is merged until they approve, or that review is dismissed.`;
}

export const noCi = "There is no CI on this commit.";
export const noCommands = `The gate had no commands to run. Add \`commands\` to \`${MANIFEST_PATH}\`.`;
export const outsiderObjected =
  "Someone without write access has requested changes. Factory merges nothing while such a review stands; you can dismiss it.";
export const isDraft = "It is a draft.";

export function gateRedOnBase(steps: string[]): string {
  return `The gate fails in ${codes(steps)}, as it does on the base.`;
}

export function otherChecksFailed(names: string[]): string {
  return `${codes(names)} failed, though \`checks\` does not list it.`;
}

export function tampering(what: string): string {
  return `It may weaken the checks: ${code(what)}`;
}

export function needsApproval(required: number, awaited: Pull["awaitedReviewers"]): string {
  const owners = awaited.filter(({ codeOwner }) => codeOwner).map(({ name }) => name);
  const rule = `The base branch requires ${count(Math.max(required, 1), "approving review")}`;
  return owners.length > 0 ? `${rule}, and waits for the code owner ${codes(owners)}.` : `${rule}.`;
}

export function needsResolvedThreads(open: number): string {
  return `The base branch requires resolved conversations, and has ${open} open.`;
}

export function heldByRule({ name, rules }: Base): string {
  const known = rules.types.length > 0 ? ` Its rules: ${codes(rules.types)}.` : "";
  return `Approved and green, but GitHub says that a rule on ${code(name)} blocks the merge.${known} The pull request's merge box names it.`;
}

interface Ready {
  cautions: string[];
  holds: string[];
  behind: boolean;
  cleared: boolean;
  automatic: boolean;
}

export function ready({ cautions, holds, behind, cleared, automatic }: Ready): string {
  const lead = cautions.includes(noCi) ? "Approved, with no CI." : "Approved and green.";
  if (cleared) return paragraphs(`${lead} Factory merges it once nothing holds it:`, bullets(holds));
  const notes = [
    ...cautions,
    ...holds,
    ...(behind ? ["It must hold the latest base: comment `/factory update`."] : []),
  ];
  const unattended = automatic ? " It is not merged unattended." : "";
  return paragraphs(`${lead}${unattended} Merge it, or comment \`/factory merge\`.`, bullets(notes));
}

export function inLine(first: number): string {
  return `Approved and green. In line to be merged, while #${first} goes first.`;
}

export const inMergeQueue = "Approved and green. In GitHub's merge queue.";
export const leftMergeQueue =
  "The merge queue dropped the pull request; its timeline says why. Comment `/factory merge` to queue it again, or `/factory update` to test it with the latest base.";

export function mergeRefused(message: string): string {
  return paragraphs(
    "GitHub refused the merge:",
    output(message),
    "Once that is mended, comment `/factory merge`.",
  );
}

export function unreadFiles(paths: string[]): string {
  return `The reviewer could not look into ${codes(paths)}.`;
}
