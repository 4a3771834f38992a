import { expect } from "vitest";
import { type Json, startSimulator } from "../index.ts";
import { events, query, test } from "./fixture.ts";

test("an issue's life shows in its state, events and webhooks", async ({ github }) => {
  const { maintainer, repository } = github;
  const issue = await maintainer.createIssue({ title: "Totals", labels: ["Bug"] });
  await maintainer.label(issue, "bug", "factory/todo");
  await maintainer.unlabel(issue, "FACTORY/todo");
  await maintainer.editIssue(issue, { title: "Wrong totals" });
  const comment = await github.app.comment(issue, "Working");
  await github.app.editComment(comment, "Done");
  await maintainer.close(issue, "not_planned");
  expect(repository.issue(issue)).toMatchObject({
    ...{ title: "Wrong totals", labels: ["Bug"], state: "closed", stateReason: "not_planned" },
    comments: [{ author: github.botLogin, body: "Done", edits: 1 }],
  });
  await maintainer.reopen(issue);
  await maintainer.deleteComment(comment);
  const history = (await maintainer.request("GET", `issues/${issue}/events`)).body.map(
    (event: Json) => event.event,
  );
  expect(history).toEqual(["labeled", "labeled", "unlabeled", "renamed", "closed", "reopened"]);
  expect(events(github).join(" ")).toBe(
    "issues.opened issues.labeled issues.labeled issues.unlabeled issues.edited issue_comment.created issue_comment.edited issues.closed issues.reopened issue_comment.deleted",
  );
});

test("roles decide who labels, edits and closes", async ({ github }) => {
  const { outsider, maintainer, repository } = github;
  const triager = github.addPerson("triager", "triage");
  const own = await outsider.createIssue({ title: "Mine", labels: ["factory"] });
  const theirs = await maintainer.createIssue({ title: "Theirs" });
  expect(repository.issue(own).labels).toEqual([]);
  await expect(outsider.label(own, "factory")).rejects.toThrow("403");
  await expect(outsider.close(theirs)).rejects.toThrow("403");
  await expect(triager.editIssue(theirs, { body: "Changed" })).rejects.toThrow("404");
  await outsider.editIssue(own, { body: "More" });
  await triager.label(own, "factory");
  expect(repository.issue(own)).toMatchObject({ body: "More", labels: ["factory"] });
});

test("text past GitHub's limits is refused", async ({ github: { maintainer } }) => {
  const issue = await maintainer.createIssue({ title: "Full", body: "x".repeat(65_536) });
  await expect(maintainer.comment(issue, "x".repeat(65_537))).rejects.toThrow("too long");
  await expect(maintainer.label(issue, "x".repeat(51))).rejects.toThrow("too long");
  await expect(maintainer.unlabel(issue, "absent")).rejects.toThrow("404");
});

test("lists filter, sort and page, and an unchanged one is a free 304", async ({ onTestFinished }) => {
  let time = Date.UTC(2030, 0, 1, 0, 0, 0, 500);
  const { maintainer, outsider, app, stop } = await startSimulator({ now: () => new Date(time) });
  onTestFinished(stop);
  for (const author of [maintainer, maintainer, outsider])
    await author.createIssue({ title: "One of three", labels: ["factory"] });
  time += 5000;
  await outsider.comment(1, "Later");
  const numbers = async (search: string) =>
    (await app.request("GET", `issues?${search}`)).body.map((issue: Json) => issue.number);
  expect(await numbers("sort=updated")).toEqual([1, 3, 2]);
  expect(await numbers("since=2030-01-01T00:00:05Z")).toEqual([1]);
  expect(await numbers("labels=FACTORY&per_page=1&page=2")).toEqual([1]);
  expect(await numbers("creator=outsider")).toEqual([3]);
  expect((await app.request("GET", "issues/comments?since=2030-01-01T00:00:05Z")).body).toMatchObject([
    { created_at: "2030-01-01T00:00:05Z" },
  ]);

  const { headers } = await app.request("GET", "issues?per_page=2");
  expect(headers.get("link")).toContain('page=2>; rel="next"');
  const again = await app.request("GET", "issues?per_page=2", undefined, {
    "if-none-match": `${headers.get("etag")}`,
  });
  expect([again.status, again.headers.get("x-ratelimit-used")]).toEqual([
    304,
    headers.get("x-ratelimit-used"),
  ]);
});

test("a transferred issue redirects, and a deleted one is gone", async ({ github }) => {
  const { maintainer, repository } = github;
  const other = await github.addRepository("other");
  const [moved, deleted] = [
    await maintainer.createIssue({ title: "Moved" }),
    await maintainer.createIssue({ title: "Deleted" }),
  ];
  expect(other.issue(repository.transferIssue(moved, other)).title).toBe("Moved");
  repository.deleteIssue(deleted);
  expect((await maintainer.request("GET", `issues/${moved}`)).headers.get("location")).toMatch(
    /other\/issues\/1$/,
  );
  expect((await maintainer.request("GET", `issues/${deleted}`)).status).toBe(410);
});

test("a deleted account is a ghost in REST and null in GraphQL", async ({ github }) => {
  await github.outsider.createIssue({ title: "Orphan" });
  github.deleteAccount(github.outsider);
  expect((await github.app.request("GET", "issues/1")).body.user.login).toBe("ghost");
  expect(await query(github, "issue(number: 1) { author { login } }")).toEqual({ issue: { author: null } });
});

test("reacting twice leaves one reaction, by either API", async ({ github }) => {
  const { app, maintainer, repository } = github;
  const comment = await maintainer.comment(await maintainer.createIssue({ title: "Go" }), "/factory build");
  const path = `issues/comments/${comment}`;
  expect((await app.request("POST", `${path}/reactions`, { content: "eyes" })).status).toBe(201);
  expect((await app.request("POST", `${path}/reactions`, { content: "eyes" })).status).toBe(200);
  const id = (await app.request("GET", path)).body.node_id;
  await app.graphql(
    "mutation($id: ID!) { addReaction(input: { subjectId: $id, content: THUMBS_UP }) { reaction { content } } }",
    { id },
  );
  expect(repository.issue(1).comments[0]?.reactions).toEqual(["eyes", "+1"]);
});
