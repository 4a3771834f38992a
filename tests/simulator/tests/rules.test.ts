import { expect } from "vitest";
import type { Json, Simulator } from "../index.ts";
import { appPull, events, query, test } from "./fixture.ts";

async function status(github: Simulator): Promise<string> {
  await github.idle();
  const { pullRequest } = await query(github, "pullRequest(number: 1) { mergeStateStatus reviewDecision }");
  return Object.values(pullRequest).join(" ").trim();
}

test("a strict required check holds the merge until it passes on an up-to-date branch", async ({
  github,
}) => {
  const { app, maintainer, repository } = github;
  const { number, head } = await appPull(github);
  await maintainer.push("main", { "a.txt": "a" });
  repository.protect("main", { requiredChecks: ["ci"], strict: true });
  await maintainer.setStatus(head, "success");
  expect(await status(github)).toBe("BEHIND");
  await expect(app.merge(number)).rejects.toThrow(
    'Repository rule violations found\n\nRequired status check "ci" is expected.',
  );
  await app.request("PUT", "pulls/1/update-branch");
  const updated = repository.pull(number).head;
  await maintainer.setStatus(updated, "failure");
  expect(await status(github)).toBe("BLOCKED");
  await maintainer.setStatus(updated, "success");
  await maintainer.setStatus(updated, "failure", "optional");
  expect(await status(github)).toBe("UNSTABLE");
  expect(await app.merge(number)).toBe(repository.head("main"));
});

test("approvals count from writers and code owners, and a push dismisses them", async ({ github }) => {
  const { app, maintainer, outsider, repository } = github;
  const owner = github.addPerson("code-owner", "write");
  await maintainer.push("main", { ".github/CODEOWNERS": "* @maintainer\n*.txt @code-owner\n" });
  repository.protect("main", { approvals: 1, codeOwnerReview: true, dismissStaleApprovals: true });
  const { number } = await appPull(github);
  expect(repository.pull(number).requestedReviewers).toEqual(["code-owner"]);
  await outsider.review(number, { event: "APPROVE" });
  await expect(app.merge(number)).rejects.toThrow("At least 1 approving review is required");
  await maintainer.review(number, { event: "APPROVE" });
  await expect(app.merge(number)).rejects.toThrow("Waiting on code owner review from code-owner");
  await owner.review(number, { event: "REQUEST_CHANGES", body: "Not yet" });
  expect(await status(github)).toBe("BLOCKED CHANGES_REQUESTED");
  await owner.review(number, { event: "APPROVE" });
  expect(await status(github)).toBe("CLEAN APPROVED");
  await app.push("work", { "a.txt": "a" });
  expect(await status(github)).toBe("BLOCKED REVIEW_REQUIRED");
});

test("each remaining rule refuses in its own words", async ({ github }) => {
  const { app, maintainer, repository } = github;
  const { number } = await appPull(github);
  await maintainer.review(number, {
    event: "COMMENT",
    comments: [{ path: "list.txt", line: 10, body: "Why?" }],
  });
  for (const [rules, words] of [
    [{ threadResolution: true }, "conversation must be resolved"],
    [{ mergeMethods: ["squash" as const] }, "Merge commits are not allowed"],
    [{ linearHistory: true }, "must not contain merge commits"],
    [{ signatures: true }, "verified signatures"],
    [{ mergeQueue: "squash" as const }, "through the merge queue"],
  ] satisfies [object, string][]) {
    repository.protect("main", rules);
    await expect(app.merge(number)).rejects.toThrow(words);
  }
});

test("a protected branch refuses direct and forced pushes", async ({ github }) => {
  const { maintainer, repository } = github;
  await maintainer.push("release/1", { "a.txt": "a" });
  repository.protect("main", { approvals: 0 });
  repository.protect("release/*", { classic: true });
  await expect(maintainer.push("main", { "a.txt": "a" })).rejects.toThrow("through a pull request");
  await expect(maintainer.push("release/1", { "b.txt": "b" }, { from: "main", force: true })).rejects.toThrow(
    "Cannot force-push",
  );
});

test("rulesets and classic protection are read in different places", async ({ github }) => {
  github.repository.protect("main", { requiredChecks: ["ci"], approvals: 2, mergeQueue: "squash" });
  github.repository.protect("main", { classic: true, requiredChecks: ["lint"] });
  const { defaultBranchRef } = await query(
    github,
    `defaultBranchRef { refUpdateRule { requiredStatusCheckContexts } rules(first: 20) { nodes { type parameters {
      ... on PullRequestParameters { requiredApprovingReviewCount allowedMergeMethods }
      ... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } }
      ... on MergeQueueParameters { mergeMethod } } } } }`,
  );
  expect(defaultBranchRef.refUpdateRule.requiredStatusCheckContexts).toEqual(["lint"]);
  expect(defaultBranchRef.rules.nodes.slice(2)).toMatchObject([
    { type: "PULL_REQUEST", parameters: { requiredApprovingReviewCount: 2 } },
    { type: "REQUIRED_STATUS_CHECKS", parameters: { requiredStatusChecks: [{ context: "ci" }] } },
    { type: "MERGE_QUEUE", parameters: { mergeMethod: "SQUASH" } },
  ]);
  const rest = (await github.app.request("GET", "rules/branches/main")).body;
  expect(rest.map((rule: Json) => rule.type.toUpperCase())).toEqual(
    defaultBranchRef.rules.nodes.map((rule: Json) => rule.type),
  );
});

test("the merge queue drops a failing group, and rebuilds and lands the one behind it", async ({
  github,
}) => {
  const { app, ci, repository } = github;
  repository.protect("main", { requiredChecks: ["ci"], mergeQueue: "squash" });
  const [bad, good] = [await appPull(github, "bad", { "bad.txt": "bad" }), await appPull(github, "good")];
  await expect(app.enqueue(bad.number)).rejects.toThrow('"ci" is expected');
  for (const { head, number } of [bad, good]) {
    ci.report(head, { state: "success" });
    await app.enqueue(number);
  }
  await github.idle();
  const groups = repository.branches().filter((name) => name.startsWith("gh-readonly-queue/main/"));
  expect(repository.file(groups[1] ?? "", "bad.txt")).toBe("bad");
  ci.onPush(() => ({ state: "success" }));
  ci.report(repository.head(groups[0] ?? "") ?? "", { state: "failure" });
  await github.idle();
  expect(repository.pulls()).toMatchObject([
    { merged: false, queued: false },
    { merged: true, queued: false },
  ]);
  expect(repository.file("main", "bad.txt")).toBeUndefined();
  expect(repository.branches()).toEqual(["bad", "good", "main"]);
  expect(events(github).filter((event) => event === "merge_group.checks_requested")).toHaveLength(3);
});

test("a push or a request takes a pull request out of the queue", async ({ github }) => {
  const { app, ci, repository } = github;
  repository.protect("main", { requiredChecks: ["ci"], mergeQueue: "merge" });
  ci.onPush(({ branch }) => (branch === "work" ? { state: "success" } : undefined));
  const { number } = await appPull(github);
  await app.enqueue(number);
  await app.push("work", { "a.txt": "a" });
  await github.idle();
  expect(repository.pull(number).queued).toBe(false);
  await app.enqueue(number);
  await app.graphql("mutation($id: ID!) { dequeuePullRequest(input: { id: $id }) { clientMutationId } }", {
    id: repository.pull(number).nodeId,
  });
  expect(repository.pull(number).queued).toBe(false);
});
