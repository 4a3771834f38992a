import { expect } from "vitest";
import { appPull, events, lines, query, test } from "./fixture.ts";

const on = (line: number, extra = {}) => ({ path: "list.txt", line, body: "Look here", ...extra });

test("an author may comment on their pull request, but give no verdict", async ({ github }) => {
  const { app, repository } = github;
  const { number, head } = await appPull(github);
  await expect(app.review(number, { event: "APPROVE" })).rejects.toThrow("Can not approve your own");
  await expect(app.review(number, { event: "REQUEST_CHANGES", body: "No" })).rejects.toThrow("422");
  await app.review(number, {
    event: "COMMENT",
    body: "Fine",
    comments: [on(13, { start_line: 7 }), on(10, { side: "LEFT" })],
  });
  expect(repository.pull(number).reviews).toMatchObject([
    { state: "COMMENTED", commit: head, comments: [{ line: 13 }, { line: 10 }] },
  ]);
});

test("one anchor outside the hunks refuses the whole review", async ({ github }) => {
  const { number } = await appPull(github, "work", { "list.txt": lines(30, { 5: "five", 25: "more" }) });
  const review = (bad: ReturnType<typeof on>) =>
    github.maintainer.review(number, { event: "COMMENT", body: "Notes", comments: [on(5), bad] });
  await expect(review(on(9))).rejects.toThrow("Line could not be resolved");
  await expect(review(on(25, { start_line: 5 }))).rejects.toThrow("same hunk");
  await expect(review(on(5, { path: "other.txt" }))).rejects.toThrow("Path could not be resolved");
  expect(github.repository.pull(number).reviews).toEqual([]);
});

test("a thread takes replies, moves with its line, goes out of date and is resolved", async ({ github }) => {
  const { app, maintainer, repository } = github;
  const { number } = await appPull(github);
  const review = await maintainer.review(number, { event: "REQUEST_CHANGES", comments: [on(10), on(12)] });
  const [first] = repository.pull(number).threads;
  await app.graphql(
    `mutation($id: ID!) { addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: "Fixed" }) { comment { url } } }`,
    { id: first?.id },
  );
  await maintainer.reply(number, first?.comments[0]?.id ?? 0, "Thanks");
  await app.push("work", { "list.txt": `top\n${lines(30, { 10: "TEN" })}` });
  await app.resolveThread(first?.id ?? "");
  const fields = "isResolved isOutdated line originalLine comments(first: 9) { nodes { body } }";
  expect(
    (await query(github, `pullRequest(number: 1) { reviewThreads(first: 9) { nodes { ${fields} } } }`))
      .pullRequest.reviewThreads.nodes,
  ).toMatchObject([
    {
      isResolved: true,
      isOutdated: true,
      line: null,
      originalLine: 10,
      comments: { nodes: [{}, { body: "Fixed" }, { body: "Thanks" }] },
    },
    { isResolved: false, isOutdated: false, line: 13 },
  ]);
  expect((await app.request("GET", `pulls/${number}/reviews/${review}/comments`)).body).toHaveLength(2);
  expect(events(github)).toEqual(
    expect.arrayContaining(["pull_request_review.submitted", "pull_request_review_comment.created"]),
  );
});

test("a pending review is its author's alone until submitted, and answers a request", async ({ github }) => {
  const { app, maintainer, repository } = github;
  const { number } = await appPull(github);
  await expect(app.requestReview(number, "outsider")).rejects.toThrow("collaborators");
  await app.requestReview(number, "maintainer");
  const { body: pending } = await maintainer.request("POST", "pulls/1/reviews", { comments: [on(10)] });
  expect((await app.request("GET", "pulls/1/comments")).body).toEqual([]);
  expect(repository.pull(number).requestedReviewers).toEqual(["maintainer"]);
  await maintainer.request("POST", `pulls/1/reviews/${pending.id}/events`, { event: "APPROVE" });
  expect((await app.request("GET", "pulls/1/comments")).body).toHaveLength(1);
  await maintainer.dismissReview(number, pending.id);
  expect(repository.pull(number)).toMatchObject({
    requestedReviewers: [],
    reviews: [{ state: "DISMISSED" }],
  });
});
