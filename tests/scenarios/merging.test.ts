import { expect, test } from "vitest";
import type { ModelRun } from "../model/index.ts";
import { approves, builds, held, nextSecond, scene, until } from "./scene.ts";

const auto = { merge: "auto" };
const ownFile = ({ prompt }: ModelRun) => builds({ [`src/${/<task>\n(.*)/.exec(prompt)?.[1]}`]: "x\n" });

test("a conflict with the base goes to a builder, and then through the gate and review again", async () => {
  const resolves = {
    ...builds({}),
    shell: "cat src/total.txt; printf 'ONE and 1\\ntwo\\nthree\\n' > src/total.txt",
  };
  const { repo, maintainer, model, readyPull, reaches, pullOf, agents, prompts } = await scene({
    script: { builder: [builds({ "src/total.txt": "ONE\ntwo\nthree\n" }), resolves] },
  });
  const { issue } = await readyPull();
  const before = pullOf(issue).head;
  const moved = await maintainer.push("main", { "src/total.txt": "1\ntwo\nthree\n" });
  await until("it is reviewed again", () => agents().length === 4);
  await reaches(issue, "ready");
  expect(prompts("builder")[1]).toContain("<conflicts>\nsrc/total.txt");
  expect(model.runs[2]?.shellOutput).toMatch(/<<<<<<< HEAD\nONE\n=======\n1\n/);
  expect(repo.commits(pullOf(issue).head)[0]?.parents).toEqual([before, moved]);
  expect(pullOf(issue).reviews.at(-1)?.commit).toBe(pullOf(issue).head);
});

test.each([
  ["leaves the markers", builds({})],
  ["backs out of the merge", { ...builds({}), shell: "git merge --abort" }],
])("a builder that %s publishes nothing, and ends in blocked", async (_, turn) => {
  const { maintainer, readyPull, reaches, pullOf } = await scene({
    script: { builder: [builds({ "src/total.txt": "ONE\n" }), turn] },
  });
  const { issue } = await readyPull();
  const { head } = pullOf(issue);
  await maintainer.push("main", { "src/total.txt": "1\n" });
  await reaches(issue, "blocked", "3 conflict repairs are used up");
  expect(pullOf(issue).head).toBe(head);
});

test("two changes that pass alone and fail together are never both landed", async () => {
  const { github, repo, request, stage, factory, status } = await scene({
    manifest: { ...auto, commands: { test: "! ls src/file-1 src/file-2" } },
    script: { builder: ownFile },
  });
  github.ci.onPush(() => undefined);
  const issues = [await request("file-1"), await request("file-2")];
  await until("both wait for CI", () => issues.every((issue) => status(issue).includes("Waiting for CI")));
  github.ci.onPush(() => ({ state: "success" }));
  for (const { head } of repo.pulls()) github.ci.report(head, { state: "success" });
  await until("one is merged and one is blocked", () => issues.map(stage).sort().join() === "blocked,done");
  await factory.settled();
  expect([repo.file("main", "src/file-1"), repo.file("main", "src/file-2")].filter(Boolean)).toHaveLength(1);
});

test("N ready pull requests merge one by one, each tested with its base, at one more CI run each and no model call", async () => {
  const { github, repo, request, stage, agents, status } = await scene({
    manifest: auto,
    script: { builder: ownFile },
  });
  github.ci.onPush(() => undefined);
  const issues: number[] = [];
  for (const count of [1, 2, 3, 4, 5]) issues.push(await request(`file-${count}`));
  await until("all wait for CI", () => issues.every((issue) => status(issue).includes("Waiting for CI")));
  github.ci.onPush(() => ({ state: "success" }));
  for (const { head } of repo.pulls()) github.ci.report(head, { state: "success" });
  await until("all are done", () => issues.every((issue) => stage(issue) === "done"));

  expect(github.ci.runs.filter(({ branch }) => branch !== "main")).toHaveLength(5 + 4);
  expect(agents()).toHaveLength(10);
  for (const { head, mergeCommit } of repo.pulls())
    expect(repo.commits(mergeCommit ?? "")[0]?.tree).toBe(repo.commits(head)[0]?.tree);
});

test("a pull request that is held up leaves the line, and the next one goes on", async () => {
  const { github, repo, maintainer, request, reaches, pullOf, status } = await scene({
    manifest: auto,
    script: { builder: ownFile },
  });
  github.ci.onPush(() => undefined);
  const [first, second] = [await request("file-1"), await request("file-2")];
  await until("both wait for CI", () =>
    [first, second].every((issue) => status(issue).includes("Waiting for CI")),
  );
  await maintainer.push("main", { b: "b" });
  const stale = pullOf(first).head;
  github.ci.report(stale, { state: "success" });
  await until("the first is updated", () => pullOf(first).head !== stale);
  github.ci.report(pullOf(second).head, { state: "success" });
  await reaches(second, "review", `#${first} goes first`);

  github.ci.onPush(() => ({ state: "success" }));
  await maintainer.label(first, "factory:hold");
  await reaches(second, "done");
  expect(repo.pulls().filter(({ merged }) => merged)).toHaveLength(1);
});

test.each([405, 409])(
  "a merge that answers %i is not called merged, and is given up after 3 tries",
  async (code) => {
    const { github, repo, maintainer, request, reaches } = await scene({ manifest: auto });
    github.faults.failNext({ path: "/merge", status: code, message: "Not today.", times: 3 });
    const issue = await request();
    await reaches(issue, "blocked", "Not today.");
    expect(repo.issue(issue).state).toBe("open");
    await maintainer.comment(issue, "/factory merge");
    await reaches(issue, "done");
  },
);

test("a push in the moment before the merge is not merged unreviewed", async () => {
  const { github, maintainer, request, reaches, pullOf } = await scene({ manifest: auto });
  const merge = github.faults.hold({ path: "/merge" });
  const issue = await request();
  await merge.arrived;
  const late = await maintainer.push(pullOf(issue).branch, { late: "x" });
  merge.release();
  await reaches(issue, "done");
  expect(pullOf(issue).reviews.at(-1)?.commit).toBe(late);
  expect(github.requests.filter(({ path }) => path.endsWith("/merge")).map(({ status }) => status)).toEqual([
    409, 200,
  ]);
});

test.each([false, true])(
  "required approvals and code owners are named, and never bypassed (classic: %s)",
  async (classic) => {
    const { github, repo, request, reaches, pullOf } = await scene({
      manifest: auto,
      files: { ".github/CODEOWNERS": "src/ @owner\n" },
    });
    const owner = github.addPerson("owner", "write");
    repo.protect("main", { classic, approvals: 1, codeOwnerReview: true });
    const issue = await request();
    expect(await reaches(issue, "ready")).toContain(
      "requires 1 approving review, and waits for the code owner `owner`",
    );
    expect(github.requests.filter(({ path }) => path.endsWith("/merge"))).toEqual([]);
    await owner.review(pullOf(issue).number, { event: "APPROVE" });
    await reaches(issue, "done");
  },
);

test("a review that our update dismissed is asked for again", async () => {
  const { github, repo, maintainer, readyPull, reaches, pullOf, agents } = await scene();
  repo.protect("main", { approvals: 1, dismissStaleApprovals: true });
  const { issue, pull } = await readyPull();
  await github.addPerson("colleague", "write").review(pull, { event: "APPROVE" });
  await maintainer.comment(pull, "/factory fix Be brief.");
  await until("it is reviewed again", () => agents().length === 4);
  await reaches(issue, "ready", "requires 1 approving review");
  expect(pullOf(issue).requestedReviewers).toEqual(["colleague"]);
});

test("a rule that wants threads resolved is named, and the merge follows when they are", async () => {
  const minor = {
    result: {
      ...approves.result,
      findings: [{ severity: "minor", path: "src/greeting.txt", line: 1, body: "A nit." }],
    },
  };
  const { repo, maintainer, request, reaches, pullOf } = await scene({
    manifest: auto,
    script: { reviewer: minor },
  });
  repo.protect("main", { threadResolution: true });
  const issue = await request();
  await reaches(issue, "ready", "requires resolved conversations, and has 1 open");
  await maintainer.resolveThread(pullOf(issue).threads[0]?.id ?? "");
  await reaches(issue, "done");
});

test.each([
  ["squash", { linearHistory: true }],
  ["rebase", { mergeMethods: ["rebase" as const] }],
])("the allowed merge method is used: %s", async (method, rules) => {
  const { github, repo, request, reaches } = await scene({ manifest: auto });
  repo.protect("main", { ...rules, strict: true, requiredChecks: ["ci", "Factory review"] });
  await reaches(await request(), "done");
  expect(github.requests.filter(({ path }) => path.endsWith("/merge"))).toMatchObject([
    { body: { merge_method: method } },
  ]);
});

test("where signatures are required, GitHub signs the same tree, also for an update", async () => {
  const reviewer = held(approves);
  const { repo, maintainer, request, reaches, pullOf, agents } = await scene({
    manifest: auto,
    script: { builder: { ...builds({ a: "a" }), shell: "chmod +x check.sh" }, reviewer: reviewer.turn },
  });
  repo.protect("main", { signatures: true });
  const issue = await request();
  await reviewer.begun;
  await maintainer.push("main", { b: "b" }, { signed: true });
  reviewer.release();
  await reaches(issue, "done");
  const ours = repo.commits(pullOf(issue).head).filter(({ author }) => author.name.startsWith("factory"));
  expect(ours.map(({ verified, parents }) => [verified, parents.length])).toEqual([
    [true, 2],
    [true, 1],
  ]);
  expect(agents()).toHaveLength(2);
});

test("where GitHub cannot sign, that is said before any spend", async () => {
  const { repo, model, request, reaches } = await scene();
  repo.protect("main", { signatures: true, mergeMethods: ["rebase"] });
  await reaches(await request(), "blocked", "which GitHub cannot sign");
  expect(model.requests).toEqual([]);
});

test("with a merge queue, the commit is queued and our check reports there too", async () => {
  const { github, repo, request, reaches } = await scene({ manifest: auto });
  repo.protect("main", { mergeQueue: "squash", requiredChecks: ["ci", "Factory review"] });
  await reaches(await request(), "done");
  const queued = github.ci.runs.find(({ branch }) => branch.startsWith("gh-readonly-queue/"));
  expect(repo.checks(queued?.sha ?? "")).toContainEqual(
    expect.objectContaining({ name: "Factory review", state: "success" }),
  );
  expect(github.requests.filter(({ path }) => path.endsWith("/merge"))).toEqual([]);
});

test("a pull request that the merge queue drops is blocked, and one that a person stops is taken out", async () => {
  const { github, repo, maintainer, request, reaches, pullOf } = await scene({ manifest: auto });
  repo.protect("main", { mergeQueue: "merge", requiredChecks: ["ci"] });
  github.ci.onPush(({ branch }) => ({
    state: branch.startsWith("gh-readonly-queue/") ? "failure" : "success",
  }));
  const issue = await request();
  await reaches(issue, "blocked", "merge queue dropped");
  // Within one second the queue would make the very same commit, with its red check.
  await nextSecond();

  github.ci.onPush(() => undefined);
  await maintainer.comment(issue, "/factory merge");
  await reaches(issue, "review", "In GitHub's merge queue");
  await maintainer.comment(issue, "/factory stop");
  await reaches(issue, "blocked", "Stopped");
  expect(pullOf(issue)).toMatchObject({ queued: false, merged: false });
});
