import { expect } from "vitest";
import { appPull, lines, query, test } from "./fixture.ts";

test("a duplicate or empty pull request is refused", async ({ github }) => {
  const { app, repository } = github;
  await appPull(github);
  await expect(app.openPull({ head: "work" })).rejects.toThrow("already exists");
  await app.request("POST", "git/refs", { ref: "refs/heads/empty", sha: repository.head("main") });
  await expect(app.openPull({ head: "empty" })).rejects.toThrow("No commits between");
  expect((await app.request("GET", "pulls?head=example:work")).body).toMatchObject([{ number: 1 }]);
});

test("mergeable is unknown until computed, and follows the base", async ({ github }) => {
  const { app, maintainer } = github;
  await app.push("work", { "list.txt": lines(30, { 10: "ten" }) });
  expect(
    (await app.request("POST", "pulls", { head: "work", base: "main", title: "Ten" })).body.mergeable,
  ).toBeNull();
  await github.idle();
  expect((await app.request("GET", "pulls/1")).body).toMatchObject({
    mergeable: true,
    mergeable_state: "clean",
  });
  await maintainer.push("main", { "list.txt": lines(30, { 10: "TEN" }) });
  await github.idle();
  expect((await app.request("GET", "pulls/1")).body).toMatchObject({
    mergeable: false,
    mergeable_state: "dirty",
  });
  await expect(app.merge(1)).rejects.toThrow("405");
});

test.for([
  ["merge", 5],
  ["squash", 3],
  ["rebase", 4],
] as const)("a %s lands both sides' changes, and closes the issue", async ([method, commits], { github }) => {
  const { app, maintainer, repository } = github;
  const issue = await maintainer.createIssue({ title: "Ten" });
  const { number, head: stale } = await appPull(github, "work", undefined, `Fixes #${issue}`);
  await app.push("work", { "more.txt": "more" });
  await maintainer.push("main", { "list.txt": lines(30, { 25: "base" }) });
  expect((await app.request("PUT", `pulls/${number}/merge`, { sha: stale })).status).toBe(409);
  const landed = await app.merge(number, method);
  expect(repository.pull(number)).toMatchObject({ merged: true, state: "closed", mergeCommit: landed });
  expect(repository.file("main", "list.txt")).toBe(lines(30, { 10: "ten", 25: "base" }));
  expect(repository.commits("main")).toHaveLength(commits);
  expect(repository.issue(issue)).toMatchObject({ state: "closed", stateReason: "completed" });
  await expect(app.merge(number)).rejects.toThrow("405");
});

test("closing keywords do nothing on another base, or inside code", async ({ github }) => {
  const { app, maintainer, repository } = github;
  await maintainer.createIssue({ title: "Stays open" });
  await maintainer.push("release", { "a.txt": "a" });
  await app.merge((await appPull(github, "work", undefined, "`Closes #1`")).number);
  await app.merge(await app.openPull({ head: "work", base: "release", body: "Closes #1" }));
  expect(repository.issue(1).state).toBe("open");
});

test("a draft, a switched-off method and an outsider cannot merge", async ({ github }) => {
  const { app, outsider, repository } = github;
  const { number } = await appPull(github);
  await app.convertToDraft(number);
  await expect(app.merge(number)).rejects.toThrow("still a draft");
  await app.markReady(number);
  repository.configure({ mergeMethods: ["squash"] });
  await expect(app.merge(number)).rejects.toThrow("Merge commits are not allowed");
  await expect(outsider.merge(number, "squash")).rejects.toThrow("404");
});

test("a closed pull request reopens at its branch's head, and can be brought up to date", async ({
  github,
}) => {
  const { app, maintainer, repository } = github;
  const { number, head } = await appPull(github);
  await maintainer.close(number);
  const later = await app.push("work", { "a.txt": "a" });
  expect(repository.pull(number).head).toBe(head);
  await maintainer.reopen(number);
  await maintainer.label(number, "factory");
  await maintainer.comment(number, "Back");
  await app.request("PATCH", `pulls/${number}`, { title: "Renamed" });
  const base = await maintainer.push("main", { "b.txt": "b" });
  expect(
    (await app.request("PUT", `pulls/${number}/update-branch`, { expected_head_sha: later })).status,
  ).toBe(202);
  expect(repository.commits(repository.pull(number).head)[0]).toMatchObject({
    parents: [later, base],
    verified: true,
  });
});

test("a fork's pull request follows the fork, which the app cannot push to", async ({ github }) => {
  const { app, outsider, repository } = github;
  const fork = await outsider.fork();
  await outsider.on(fork).push("idea", { "a.txt": "a" });
  const number = await outsider.openPull({ head: "outsider:idea" });
  const head = await outsider.on(fork).push("idea", { "a.txt": "b" });
  await expect(app.on(fork).push("idea", { "a.txt": "c" })).rejects.toThrow("403");
  await fork.delete();
  expect(
    await query(github, "pullRequest(number: 1) { isCrossRepository headRepository { url } headRefOid }"),
  ).toEqual({
    pullRequest: { isCrossRepository: true, headRepository: null, headRefOid: head },
  });
  expect((await app.request("GET", `pulls/${number}`)).body.head.repo).toBeNull();
  expect(repository.file(`refs/pull/${number}/head`, "a.txt")).toBe("b");
});
