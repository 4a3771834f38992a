import { expect } from "vitest";
import { appPull, events, query, test } from "./fixture.ts";

test("statuses combine by their latest state, and none is pending", async ({ github }) => {
  const { head } = await appPull(github, "a/b");
  const combined = async () => (await github.app.request("GET", "commits/a/b/status")).body;
  expect(await combined()).toMatchObject({ state: "pending", total_count: 0 });
  await github.maintainer.setStatus(head, "failure");
  await github.maintainer.setStatus(head, "success");
  expect(await combined()).toMatchObject({ state: "success", total_count: 1 });
  expect((await github.app.request("GET", `commits/${head}/statuses`)).body).toHaveLength(2);
  await expect(github.app.setStatus(head, "success")).rejects.toThrow("403");
});

test("only an app makes check runs, within GitHub's limit in bytes", async ({ github }) => {
  const { app, maintainer } = github;
  const { head } = await appPull(github);
  const run = (summary: string) => ({
    name: "review",
    head_sha: head,
    conclusion: "success",
    output: { title: "Fine", summary },
  });
  expect((await maintainer.request("POST", "check-runs", run("Fine"))).status).toBe(403);
  expect((await app.request("POST", "check-runs", run("é".repeat(40_000)))).status).toBe(422);
  const { body } = await app.request("POST", "check-runs", run("Fine"));
  expect(
    (await github.addBot("other").request("PATCH", `check-runs/${body.id}`, { conclusion: "failure" }))
      .status,
  ).toBe(403);
  expect((await maintainer.request("GET", `commits/${head}/check-runs`)).body.check_runs).toMatchObject([
    { status: "completed", pull_requests: [{ number: 1 }] },
  ]);
  expect(events(github).slice(-2)).toEqual(["check_run.created", "check_run.completed"]);
});

test("CI reports on each push, at once or when told", async ({ github }) => {
  const { ci, repository } = github;
  ci.onPush(({ file }) => [
    { state: file("list.txt")?.includes("ten") ? "success" : "failure" },
    { name: "slow", via: "check", state: "pending" },
  ]);
  const { number, head } = await appPull(github);
  expect(repository.pull(number).checks).toMatchObject([
    { name: "slow", state: "pending" },
    { name: "ci", state: "success" },
  ]);
  ci.report(head, { name: "slow", via: "check", state: "cancelled" });
  expect(repository.checks(head).map(({ state }) => state)).toEqual(["success", "cancelled"]);
});

test("a failed Actions job has a log and annotations, and can be re-run", async ({ github }) => {
  const { app, ci, repository } = github;
  const annotations = [{ path: "list.txt", line: 10, message: "Expected 10" }];
  ci.onPush(({ attempt }) => ({
    via: "actions",
    state: attempt === 1 ? "failure" : "success",
    log: "FAIL\n",
    annotations,
  }));
  const { number, head } = await appPull(github);
  const [run] = (await app.request("GET", `actions/runs?head_sha=${head}`)).body.workflow_runs;
  const [job] = (await app.request("GET", `actions/runs/${run.id}/jobs`)).body.jobs;
  expect((await app.request("GET", `check-runs/${job.id}/annotations`)).body).toMatchObject([
    { message: "Expected 10" },
  ]);
  const location = (await app.request("GET", `actions/jobs/${job.id}/logs`)).headers.get("location") ?? "";
  expect((await fetch(location, { headers: { authorization: `Bearer ${app.token}` } })).status).toBe(401);
  expect(await (await fetch(location)).text()).toMatch(/^\S+Z FAIL\n$/);
  expect((await app.request("POST", `actions/runs/${run.id}/rerun-failed-jobs`)).status).toBe(201);
  expect(repository.pull(number).checks).toMatchObject([{ state: "success" }]);
  expect((await app.request("POST", `actions/jobs/${job.id}/rerun`)).status).toBe(403);
});

test("a superseded check run stays in the rollup, but no longer blocks a merge", async ({ github }) => {
  const { number, head } = await appPull(github);
  github.repository.protect("main", { requiredChecks: ["ci"] });
  for (const state of ["failure", "success"] as const) github.ci.report(head, { via: "check", state });
  const { pullRequest } = await query(
    github,
    "pullRequest(number: 1) { statusCheckRollup { state contexts { totalCount } } }",
  );
  expect(pullRequest.statusCheckRollup).toEqual({ state: "FAILURE", contexts: { totalCount: 2 } });
  expect(await github.app.merge(number)).toBe(github.repository.head("main"));
});
