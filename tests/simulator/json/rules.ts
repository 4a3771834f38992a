import { protectionsOf, requiresPull } from "../domain/rules.ts";
import type { Protection, Repository } from "../state/model.ts";
import { fullName } from "./urls.ts";

/** The rules that rulesets put on a branch. Classic protection is not among them. */
export function branchRulesJson(repository: Repository, branch: string) {
  const source = { ruleset_source_type: "Repository", ruleset_source: fullName(repository) };
  return protectionsOf(repository, branch)
    .filter((rules) => !rules.classic)
    .flatMap((rules) => rulesJson(rules).map((rule) => ({ ...rule, ...source, ruleset_id: rules.id })));
}

function rulesJson(rules: Protection): { type: string; parameters?: object }[] {
  return [
    { type: "deletion" },
    { type: "non_fast_forward" },
    rules.linearHistory && { type: "required_linear_history" },
    rules.signatures && { type: "required_signatures" },
    requiresPull(rules) && {
      type: "pull_request",
      parameters: {
        allowed_merge_methods: rules.mergeMethods ?? ["merge", "squash", "rebase"],
        dismiss_stale_reviews_on_push: rules.dismissStaleApprovals ?? false,
        require_code_owner_review: rules.codeOwnerReview ?? false,
        require_last_push_approval: false,
        required_approving_review_count: rules.approvals ?? 0,
        required_review_thread_resolution: rules.threadResolution ?? false,
      },
    },
    rules.requiredChecks && {
      type: "required_status_checks",
      parameters: {
        do_not_enforce_on_create: true,
        required_status_checks: rules.requiredChecks.map((context) => ({ context })),
        strict_required_status_checks_policy: rules.strict ?? false,
      },
    },
    rules.mergeQueue && {
      type: "merge_queue",
      parameters: {
        check_response_timeout_minutes: 60,
        grouping_strategy: "ALLGREEN",
        max_entries_to_build: 100,
        max_entries_to_merge: 1,
        merge_method: rules.mergeQueue.toUpperCase(),
        min_entries_to_merge: 1,
        min_entries_to_merge_wait_minutes: 0,
      },
    },
  ].filter((rule) => typeof rule === "object");
}
