import { expect, test } from "vitest";
import type { CiCommit, CiResult } from "../simulator/index.ts";
import { builds, scene, until } from "./scene.ts";

const auto = { merge: "auto" };
const onBranch = (result: (commit: CiCommit) => CiResult | CiResult[] | undefined) => (commit: CiCommit) =>
  commit.branch === "main" ? undefined : result(commit);
const isFirstVersion = (commit: CiCommit) => commit.file("src/greeting.txt") === "hello 1\n";

test("pending CI, or only the fastest check, spends no repair and does not merge", async () => {
  const { factory, github, request, reaches, pullOf, agents } = await scene({
    manifest: { ...auto, checks: ["lint", "CI"] },
  });
  github.ci.onPush(() => ({ name: "lint", state: "success" }));
  const issue = await request();
  await reaches(issue, "review", "Waiting for CI: `CI`");
  github.ci.report(pullOf(issue).head, { state: "pending", via: "check" });
  await factory.settled();
  expect(pullOf(issue).merged).toBe(false);
  github.ci.report(pullOf(issue).head, { state: "success", via: "check" });
  await reaches(issue, "done");
  expect(agents()).toHaveLength(2);
});

test("CI that never starts blocks at a deadline, names the check, and goes on if it comes after all", async () => {
  const { github, request, reaches, pullOf } = await scene({
    manifest: auto,
    env: { FACTORY_CI_START_MINUTES: "0.01" },
  });
  github.ci.onPush(() => undefined);
  const issue = await request();
  await reaches(issue, "blocked", "CI never reported `ci`");
  github.ci.report(pullOf(issue).head, { state: "success" });
  await reaches(issue, "done");
});

test("with no check configured, required or seen, a person is offered the merge, marked no CI", async () => {
  const { github, maintainer, request, reaches } = await scene({
    manifest: { ...auto, checks: undefined },
    env: { FACTORY_CI_GRACE_SECONDS: "0.5" },
  });
  github.ci.onPush(() => undefined);
  const issue = await request();
  expect(await reaches(issue, "ready")).toContain("Approved, with no CI. It is not merged unattended.");
  await maintainer.comment(issue, "/factory merge");
  await reaches(issue, "done");
});

test("checks: [] means that there is no CI to wait for", async () => {
  const { github, request, reaches, pullOf } = await scene({ manifest: { ...auto, checks: [] } });
  github.ci.onPush(() => undefined);
  const issue = await request();
  await reaches(issue, "done");
  expect(pullOf(issue).merged).toBe(true);
});

test.each(["required", "seen on recent pull requests"])(
  "without `checks`, those %s are expected",
  async (source) => {
    const { github, repo, maintainer, request, reaches, pullOf } = await scene({
      manifest: { ...auto, checks: undefined },
    });
    if (source === "required") repo.protect("main", { requiredChecks: ["slow", "Factory review"] });
    else {
      github.ci.onPush(() => ["fast", "slow"].map((name) => ({ name, state: "success" })));
      await maintainer.push("earlier", { x: "x" });
      await maintainer.merge(await maintainer.openPull({ head: "earlier" }));
    }
    github.ci.onPush(() => ({ name: "fast", state: "success" }));
    const issue = await request();
    await reaches(issue, "review", "Waiting for CI: `slow`");
    github.ci.report(pullOf(issue).head, { name: "slow", state: "success" });
    await reaches(issue, "done");
  },
);

test("a red check that `checks` does not list is left to a person", async () => {
  const { github, request, reaches, agents } = await scene({ manifest: auto });
  github.ci.onPush(() => [{ state: "success" }, { name: "coverage", state: "failure" }]);
  expect(await reaches(await request(), "ready")).toContain("`coverage` failed");
  expect(agents()).toHaveLength(2);
});

test("a red check beyond the first hundred is seen", async () => {
  const { github, request, reaches, prompts } = await scene({
    manifest: { ...auto, checks: undefined },
    env: { FACTORY_CI_GRACE_SECONDS: "0.1" },
  });
  const many = (commit: CiCommit) =>
    Array.from({ length: 130 }, (_, index): CiResult => {
      const red = isFirstVersion(commit) && (index === 0 || index === 129);
      return { name: `job ${index}`, via: "check", state: red ? "failure" : "success" };
    });
  github.ci.onPush(onBranch(many));
  await reaches(await request(), "done");
  for (const name of ["job 0", "job 129"]) expect(prompts("builder")[1]).toContain(name);
});

test("the change's own failure goes to a builder, with the part of the log that matters and no secret", async () => {
  const { github, request, reaches, prompts, pullOf } = await scene({ manifest: auto });
  const token = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
  const noise = "2027-01-02T10:00:00.0000000Z downloading a package\n".repeat(20_000);
  const log = `${noise}2027-01-02T10:00:01.0000000Z AssertionError: expected "hi" with ${token}\n2027-01-02T10:00:01.0000000Z ##[error]Process completed with exit code 1.\n`;
  github.ci.onPush(
    onBranch((commit) => ({ via: "actions", log, state: isFirstVersion(commit) ? "failure" : "success" })),
  );
  const issue = await request();
  await reaches(issue, "done");

  expect(github.ci.runs.filter(({ branch }) => branch !== "main").map(({ attempt }) => attempt)).toEqual([
    1, 2, 1,
  ]);
  expect(prompts("builder")[1]).toContain('AssertionError: expected "hi" with [redacted]');
  expect(prompts("builder")[1]?.length).toBeLessThan(15_000);
  expect(pullOf(issue).reviews).toHaveLength(2);
});

test("for other CI, the builder gets the check's output and annotations", async () => {
  const { github, request, reaches, prompts } = await scene({ manifest: auto });
  const report = {
    via: "check" as const,
    title: "1 problem",
    summary: "Spelling",
    annotations: [{ path: "src/greeting.txt", line: 1, message: "Capitalise it." }],
  };
  github.ci.onPush(
    onBranch((commit) => ({ ...report, state: isFirstVersion(commit) ? "failure" : "success" })),
  );
  await reaches(await request(), "done");
  expect(prompts("builder")[1]).toContain("1 problem\nSpelling\nsrc/greeting.txt:1: Capitalise it.");
});

test("a flake is run again once, and no builder is asked", async () => {
  const { github, request, reaches, agents } = await scene({ manifest: auto });
  github.ci.onPush(({ attempt }) => ({
    via: "actions",
    state: attempt === 1 ? "failure" : "success",
    log: "Error: flaky\n",
  }));
  await reaches(await request(), "done");
  expect(agents()).toHaveLength(2);
});

test.each<[string, CiResult]>([
  ["a cancelled runner", { via: "actions", state: "cancelled" }],
  ["a cancelled build of other CI", { via: "check", state: "cancelled" }],
  [
    "a billing stop",
    {
      via: "actions",
      state: "failure",
      annotations: [
        {
          path: ".github",
          line: 1,
          message:
            "The job was not started because recent account payments have failed or your spending limit needs to be increased.",
        },
      ],
    },
  ],
])("%s is reported, and no builder is asked", async (_, result) => {
  const { github, request, reaches, agents, pullOf } = await scene({ manifest: auto });
  github.ci.onPush(onBranch(() => result));
  const issue = await request();
  await reaches(issue, "blocked", "through no fault of the change");
  expect(github.ci.runs).toHaveLength(result.via === "actions" ? 2 : 1);
  github.ci.report(pullOf(issue).head, { via: result.via, state: "success" });
  await reaches(issue, "done");
  expect(agents()).toHaveLength(2);
});

test("a failure that the base has too is reported, and the branch is updated when the base is mended", async () => {
  const { github, maintainer, request, reaches, agents } = await scene({ manifest: auto });
  github.ci.onPush(({ file }) => ({ state: file("ci-broken") ? "failure" : "success" }));
  await maintainer.push("main", { "ci-broken": "yes" });
  const issue = await request();
  await reaches(issue, "blocked", "does so on `main` too");
  await maintainer.push("main", { "ci-broken": null });
  await reaches(issue, "done");
  expect(agents()).toHaveLength(2);
});

test("CI gets 2 repairs, and 2 more once it has been green", async () => {
  const { github, maintainer, request, reaches, prompts, pullOf } = await scene();
  github.ci.onPush(onBranch(() => ({ state: "failure" })));
  const issue = await request();
  await reaches(issue, "blocked", "after 2 repairs");
  expect(prompts("builder")).toHaveLength(3);

  github.ci.report(pullOf(issue).head, { state: "success" });
  await reaches(issue, "ready");
  await maintainer.push(pullOf(issue).branch, { b: "b" });
  await reaches(issue, "blocked", "after 2 repairs");
  expect(prompts("builder")).toHaveLength(5);

  await maintainer.comment(issue, "/factory retry");
  await until("it has tried twice more", () => prompts("builder").length === 7);
});

test("a repair may change only the title", async () => {
  const { github, repo, request, reaches, pullOf, agents } = await scene({
    manifest: auto,
    script: { builder: [builds({ a: "a" }), builds({}, { title: "feat: greet" })] },
  });
  github.ci.onPush(onBranch(() => ({ via: "check", state: "failure", title: "The title needs a type." })));
  const issue = await request();
  await until("it has a new title", () => repo.pulls()[0]?.title === "feat: greet");
  await reaches(issue, "review", "Waiting for a new attempt");
  github.ci.report(pullOf(issue).head, { via: "check", state: "success" });
  await reaches(issue, "done");
  expect(agents()).toEqual(["builder", "reviewer", "builder"]);
});

test.each([
  ["deletes a test", { "tests/total.test.js": null }, "tests/total.test.js"],
  [
    "skips a test",
    { "tests/total.test.js": 'test.skip("adds", () => {\n  expect(total()).toBe(3);\n});\n' },
    "skip",
  ],
  ["edits what the gate runs", { "check.sh": "exit 0\n" }, "check.sh"],
])(
  "a repair that %s is flagged to the reviewer and to people, and not merged unattended",
  async (_, files, flag) => {
    const { request, reaches, prompts, pullOf } = await scene({
      manifest: auto,
      files: { "tests/total.test.js": 'test("adds", () => {\n  expect(total()).toBe(3);\n});\n' },
      script: { builder: [builds({ broken: "x", a: "a" }), builds({ broken: null, ...files })] },
    });
    const issue = await request();
    expect(await reaches(issue, "ready")).toMatch(new RegExp(`not merged unattended[\\s\\S]*${flag}`));
    expect(prompts("reviewer")[0]).toMatch(new RegExp(`<flags>\n.*${flag}`));
    expect(pullOf(issue).body).toContain("may weaken the checks");
  },
);

test("new tests that pass without the change are called so", async () => {
  const { request, reaches, prompts, pullOf } = await scene({
    manifest: { commands: { test: "for test in tests/*; do sh $test || exit; done" } },
    script: {
      builder: builds({ "src/greeting.txt": "hello\n", "tests/greeting.sh": "test -e README.md\n" }),
    },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(pullOf(issue).body).toContain("**pass without this change**");
  expect(prompts("reviewer")[0]).toContain("also pass without the change");
});

test("a flake is run again only when the rest of its workflow has ended", async () => {
  const { github, request, reaches, agents, pullOf } = await scene({ manifest: auto });
  github.ci.onPush(
    onBranch(({ attempt }) =>
      attempt > 1
        ? { via: "actions", state: "success" }
        : [
            { via: "actions", name: "e2e", state: "pending" },
            { via: "actions", state: "failure" },
          ],
    ),
  );
  const issue = await request();
  await reaches(issue, "review", "Waiting for CI: `e2e`");
  github.ci.report(pullOf(issue).head, { via: "actions", name: "e2e", state: "success" });
  await reaches(issue, "done");
  expect(agents()).toHaveLength(2);
});
