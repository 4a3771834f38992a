/** Rulesets and classic protection: what stands between a pull request and its base. Nobody can bypass them. */
import picomatch from "picomatch";
import type { MergeMethod } from "../api/repository.ts";
import type { Protection, Pull, Repository, Review } from "../state/model.ts";
import { canWrite } from "./access.ts";
import { latestChecks, type Outcome, outcomeOf } from "./check-state.ts";

export function protectionsOf(repository: Repository, branch: string): Protection[] {
  return repository.protections.filter(({ pattern }) => picomatch.isMatch(branch, pattern, { dot: true }));
}

export function rulesFor(pull: Pull): Protection[] {
  return protectionsOf(pull.repository, pull.baseRef);
}

export function queueMethod(pull: Pull): MergeMethod | undefined {
  return rulesFor(pull).find((rules) => rules.mergeQueue)?.mergeQueue;
}

export function requiresPull(rules: Protection): boolean {
  const { approvals, codeOwnerReview, dismissStaleApprovals, threadResolution, mergeMethods } = rules;
  return (
    approvals !== undefined ||
    Boolean(codeOwnerReview || dismissStaleApprovals || threadResolution || mergeMethods)
  );
}

/** Why the branch takes no direct push, if so. */
export function pushRefusal(rules: Protection): string | undefined {
  if (rules.mergeQueue) return "Changes must be made through the merge queue";
  if (requiresPull(rules)) return "Changes must be made through a pull request.";
  return rules.requiredChecks?.length
    ? `Required status check "${rules.requiredChecks[0]}" is expected.`
    : undefined;
}

/** Each reviewer's last approval or change request, unless it was dismissed. */
export function opinions(pull: Pull, writersOnly = true): Review[] {
  const verdicts = pull.reviews.filter(({ state }) => state !== "COMMENTED" && state !== "PENDING");
  return [...new Map(verdicts.map((review) => [review.author, review])).values()].filter(
    ({ state, author }) => state !== "DISMISSED" && (!writersOnly || canWrite(pull.repository, author)),
  );
}

function reviewObstacle(pull: Pull, { approvals = 0, codeOwnerReview }: Protection): string | undefined {
  if (approvals === 0 && !codeOwnerReview) return undefined;
  const approvers = opinions(pull).flatMap(({ state, author }) => (state === "APPROVED" ? [author] : []));
  const against = opinions(pull).length - approvers.length;
  const reviews = (count: number) => (count === 1 ? "review" : "reviews");
  if (against > 0) return `${against} ${reviews(against)} requesting changes by reviewers with write access.`;
  if (approvers.length < approvals) {
    const verb = approvals === 1 ? "is" : "are";
    return `At least ${approvals} approving ${reviews(approvals)} ${verb} required by reviewers with write access.`;
  }
  const waiting = pull.codeOwners
    .map((owners) => owners.filter((owner) => owner !== pull.author))
    .find((owners) => owners.length > 0 && !owners.some((owner) => approvers.includes(owner)));
  if (!codeOwnerReview || !waiting) return undefined;
  return `Waiting on code owner review from ${waiting.map((owner) => owner.login).join(" and/or ")}.`;
}

/** Null where no rule asks for a review, whatever reviewers said. */
export function reviewDecision(pull: Pull): string | null {
  const rules = rulesFor(pull).filter(({ approvals, codeOwnerReview }) => approvals || codeOwnerReview);
  if (rules.length === 0) return null;
  if (opinions(pull).some(({ state }) => state === "CHANGES_REQUESTED")) return "CHANGES_REQUESTED";
  if (rules.some((one) => reviewObstacle(pull, one))) return "REVIEW_REQUIRED";
  return opinions(pull).length > 0 ? "APPROVED" : null;
}

/** If a check run and a status share a required name, both must pass. */
export function requiredOutcome(repository: Repository, sha: string, name: string): Outcome | "missing" {
  const checks = latestChecks(repository, sha).filter((check) => check.name === name);
  return checks.length === 0 ? "missing" : outcomeOf(checks);
}

function isBehind(pull: Pull, { strict, requiredChecks = [] }: Protection): boolean {
  const { git } = pull.repository;
  if (!strict || requiredChecks.length === 0 || queueMethod(pull)) return false;
  return !git.history.contains(pull.headSha, git.branch(pull.baseRef) ?? pull.baseSha);
}

function checkObstacles(pull: Pull, rules: Protection): string[] {
  const words = { missing: "expected", pending: "in progress", failure: "failing" };
  return (rules.requiredChecks ?? []).flatMap((name) => {
    const outcome = isBehind(pull, rules) ? "missing" : requiredOutcome(pull.repository, pull.headSha, name);
    return outcome === "success" ? [] : [`Required status check "${name}" is ${words[outcome]}.`];
  });
}

/** What the rule holds against the pull request, however it is merged. */
export function obstacles(pull: Pull, rules: Protection): string[] {
  const { history } = pull.repository.git;
  const unsigned = () =>
    history.between(pull.baseSha, pull.headSha).some(({ sha }) => !history.verified.has(sha));
  const unresolved = pull.threads.some((thread) => !thread.resolvedBy);
  return [
    reviewObstacle(pull, rules),
    ...checkObstacles(pull, rules),
    rules.threadResolution &&
      unresolved &&
      "A conversation must be resolved before this pull request can be merged.",
    rules.signatures && unsigned() && "Commits must have verified signatures.",
  ].filter((reason) => typeof reason === "string");
}

export const METHOD_NAMES = { merge: "Merge commits", squash: "Squash merges", rebase: "Rebase merges" };

/** GitHub's 405 message for a direct merge, if the rules refuse it. */
export function mergeRefusal(pull: Pull, method: MergeMethod): string | undefined {
  for (const rules of rulesFor(pull)) {
    const reasons = [
      ...obstacles(pull, rules),
      rules.mergeQueue && "Changes must be made through the merge queue",
      rules.mergeMethods?.includes(method) === false &&
        `${METHOD_NAMES[method]} are not allowed on this repository.`,
      rules.linearHistory && method === "merge" && "This branch must not contain merge commits.",
      rules.signatures &&
        method === "rebase" &&
        "Base branch requires signed commits. Rebase merges cannot be automatically signed by GitHub.",
    ].filter(Boolean);
    if (reasons.length === 0) continue;
    return rules.classic
      ? reasons.join(" ")
      : `Repository rule violations found\n\n${reasons.join("\n\n")}\n\n`;
  }
  return undefined;
}

export function mergeState(pull: Pull): string {
  if (pull.state === "closed" || pull.mergeable === null) return "unknown";
  if (!pull.mergeable) return "dirty";
  if (pull.draft) return "draft";
  if (rulesFor(pull).some((rules) => isBehind(pull, rules))) return "behind";
  if (rulesFor(pull).some((rules) => obstacles(pull, rules).length > 0)) return "blocked";
  const checks = latestChecks(pull.repository, pull.headSha);
  return checks.length > 0 && outcomeOf(checks) !== "success" ? "unstable" : "clean";
}
