import { expect } from "vitest";
import { appPull, query, test } from "./fixture.ts";

const SHARED = `id number title body createdAt lastEditedAt editor { login } author { __typename login }
  labels(first: 100) { nodes { name } }
  comments(last: 100) { nodes { id databaseId body createdAt lastEditedAt author { login } url viewerDidAuthor } }`;

const CHECKS = `statusCheckRollup { contexts(first: 100) { nodes { __typename
  ... on CheckRun { databaseId name status conclusion title summary text detailsUrl externalId startedAt completedAt
    checkSuite { app { slug databaseId } workflowRun { databaseId runAttempt } } }
  ... on StatusContext { id context state description targetUrl createdAt } } } }`;

const PULL = `${SHARED} state url isDraft merged mergedAt mergeCommit { oid } closedAt headRefName headRefOid baseRefName
  baseRefOid baseRef { name target { oid ... on Commit { ${CHECKS} } } } isCrossRepository headRepository { url }
  mergeable mergeStateStatus reviewDecision viewerDidAuthor isMergeQueueEnabled isInMergeQueue
  reviewRequests(first: 20) { nodes { asCodeOwner requestedReviewer { ... on User { login } } } }
  reviews(last: 100) { nodes { id databaseId state body author { login } commit { oid } submittedAt lastEditedAt viewerDidAuthor } }
  latestOpinionatedReviews(first: 100) { nodes { state } }
  reviewThreads(last: 50) { nodes { id isResolved isOutdated path line startLine originalLine comments(first: 20) { nodes {
    id databaseId body author { login } createdAt publishedAt lastEditedAt diffHunk url viewerDidAuthor state pullRequestReview { id } } } } }
  commits(last: 1) { nodes { commit { oid ${CHECKS} } } }`;

test("one query reads an issue with its pull request, reviews and checks", async ({ github }) => {
  const { app, maintainer, ci } = github;
  await maintainer.push("main", { ".factory.yaml": "merge: auto\n" });
  const issue = await maintainer.createIssue({ title: "Ten", labels: ["factory"] });
  await app.comment(issue, "Working");
  ci.onPush(() => [{ state: "success" }, { name: "test", via: "actions", state: "failure" }]);
  const { number, head } = await appPull(github, "work", undefined, `Closes #${issue}`);
  await maintainer.review(number, {
    event: "APPROVE",
    comments: [{ path: "list.txt", line: 10, body: "Nice" }],
  });
  await app.requestReview(number, "maintainer");
  await github.idle();

  const data = await query(
    github,
    `databaseId nameWithOwner url isPrivate isArchived mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
    object(expression: "HEAD:.factory.yaml") { ... on Blob { text isBinary isTruncated byteSize } }
    absent: object(expression: "HEAD:absent") { oid }
    ref(qualifiedName: "refs/heads/work") { associatedPullRequests(last: 1) { nodes { ${PULL} } } }
    pullRequests(states: [MERGED], last: 5) { totalCount }
    issueOrPullRequest(number: ${issue}) { ... on Issue { ${SHARED} state stateReason
      closedByPullRequestsReferences(first: 5, includeClosedPrs: true) { nodes { number } }
      timelineItems(last: 100, itemTypes: [LABELED_EVENT, CROSS_REFERENCED_EVENT]) { nodes {
        ... on LabeledEvent { actor { login } label { name } }
        ... on CrossReferencedEvent { willCloseTarget source { ... on PullRequest { number } } } } } } }`,
  );
  expect(data).toMatchObject({
    object: { text: "merge: auto\n" },
    absent: null,
    pullRequests: { totalCount: 0 },
  });
  expect(`${data.url}.git`).toBe(github.cloneUrl);
  expect(data.issueOrPullRequest).toMatchObject({
    comments: { nodes: [{ author: { login: github.slug }, viewerDidAuthor: true }] },
    closedByPullRequestsReferences: { nodes: [{ number }] },
    timelineItems: {
      nodes: [
        { actor: { login: "maintainer" }, label: { name: "factory" } },
        { willCloseTarget: true, source: { number } },
      ],
    },
  });
  const [pull] = data.ref.associatedPullRequests.nodes;
  expect(pull).toMatchObject({
    author: { __typename: "Bot" },
    headRefOid: head,
    mergeable: "MERGEABLE",
    mergeStateStatus: "UNSTABLE",
  });
  expect(pull.commits.nodes[0].commit.statusCheckRollup.contexts.nodes).toMatchObject([
    {
      conclusion: "FAILURE",
      checkSuite: { app: { slug: "github-actions" }, workflowRun: { runAttempt: 1 } },
    },
    { context: "ci", state: "SUCCESS" },
  ]);
});

test("a connection pages backwards", async ({ github }) => {
  await github.maintainer.createIssue({ title: "Talk" });
  for (const body of ["a", "b", "c"]) await github.maintainer.comment(1, body);
  const page = async (args: string) =>
    (
      await query(
        github,
        `issue(number: 1) { comments(${args}) { nodes { body } pageInfo { hasPreviousPage startCursor } } }`,
      )
    ).issue.comments;
  const { pageInfo } = await page("last: 2");
  expect(pageInfo.hasPreviousPage).toBe(true);
  expect(await page(`last: 2, before: "${pageInfo.startCursor}"`)).toMatchObject({
    nodes: [{ body: "a" }],
    pageInfo: { hasPreviousPage: false },
  });
});

test("a missing or hidden node is NOT_FOUND beside the rest of the data", async ({ github }) => {
  const { nodeId } = await github.addRepository("secret", { private: true });
  const text = `{ repository(owner: "example", name: "shop") { name issue(number: 7) { id } } node(id: "${nodeId}") { id } }`;
  expect(await github.outsider.graphql(text)).toMatchObject({
    data: { repository: { name: "shop", issue: null }, node: null },
    errors: [{ type: "NOT_FOUND", path: ["repository", "issue"] }, { type: "NOT_FOUND" }],
  });
});

test.for([
  ["issues { nodes { id } }", "must provide a `first` or `last`"],
  ["issues(first: 101) { nodes { id } }", "1 to 100"],
  [
    "pullRequests(first: 100) { nodes { reviewThreads(first: 100) { nodes { comments(first: 100) { nodes { id } } } } } }",
    "maximum limit",
  ],
  ["noSuchField", "Cannot query field"],
  ["homepageUrl", "Repository.homepageUrl is not simulated"],
])("%s is an error and a violation", async ([fields, message = ""], { github }) => {
  const { errors } = await github.app.graphql(`{ repository(owner: "example", name: "shop") { ${fields} } }`);
  expect(errors[0].message).toContain(message);
  expect(github.violations.splice(0)).toEqual([expect.stringContaining(message)]);
});
