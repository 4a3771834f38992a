import { expect } from "vitest";
import { query, test } from "./fixture.ts";

test("a write can fail before or after it takes effect", async ({ github }) => {
  const { app, faults, maintainer, repository } = github;
  const issue = await maintainer.createIssue({ title: "Talk" });
  faults.failNext({ method: "POST", path: "/issues/*/comments", status: 500 });
  faults.failNext({ path: "/comments", afterEffect: true });
  await maintainer.comment(issue, "People are spared");
  await expect(app.comment(issue, "Lost")).rejects.toThrow("500");
  await expect(app.comment(issue, "Kept")).rejects.toThrow("502");
  await app.comment(issue, "Fine");
  expect(repository.issue(issue).comments.map(({ body }) => body)).toEqual([
    "People are spared",
    "Kept",
    "Fine",
  ]);
});

test("faults reach GraphQL operations and git", async ({ github }) => {
  const { app, faults, repository } = github;
  faults.failNext({ operation: "Who" });
  faults.failNext({ git: "push", afterEffect: true });
  await expect(app.graphql("query Who { viewer { login } }")).rejects.toThrow("502");
  await expect(app.push("work", { "a.txt": "a" })).rejects.toThrow("502");
  expect(repository.branches()).toContain("work");
  const recover = faults.outage();
  await expect(app.clone()).rejects.toThrow("503");
  await expect(app.createIssue({ title: "Down" })).rejects.toThrow("503");
  recover();
  expect(await app.createIssue({ title: "Up" })).toBe(1);
});

test("a held call waits while others go on", async ({ github }) => {
  const held = github.faults.hold({ method: "POST", path: /\/issues$/ });
  const late = github.app.createIssue({ title: "Late" });
  await held.arrived;
  await github.maintainer.createIssue({ title: "Early" });
  held.release();
  expect(await late).toBe(2);
});

test("the write allowance is enforced, and other limits can be imposed", async ({ github }) => {
  const { app, faults, limits } = github;
  limits.writesPerMinute = 1;
  await app.createIssue({ title: "Allowed" });
  const refused = await app.request("POST", "issues", { title: "Too many" });
  expect([refused.status, refused.headers.has("retry-after")]).toEqual([403, true]);
  expect((await app.request("GET", "issues")).status).toBe(200);
  const lift = faults.rateLimit("primary", 60);
  const limited = await app.request("GET", "issues");
  expect([limited.status, limited.headers.get("x-ratelimit-remaining")]).toEqual([403, "0"]);
  expect(await app.graphql("{ viewer { login } }")).toMatchObject({ errors: [{ type: "RATE_LIMITED" }] });
  lift();
  expect((await app.request("GET", "issues")).status).toBe(200);
});

test("a stale read repeats the query's previous answer", async ({ github }) => {
  const count = async () => (await query(github, "issues { totalCount }")).issues.totalCount;
  await count();
  await github.maintainer.createIssue({ title: "New" });
  github.faults.staleReads();
  expect([await count(), await count()]).toEqual([0, 1]);
});
