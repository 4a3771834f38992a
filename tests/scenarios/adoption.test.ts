import { expect, test } from "vitest";
import { nextSecond, scene } from "./scene.ts";

test("`Existing PR: #N` adopts that pull request, and leaves its text and branch in place", async () => {
  const { repo, maintainer, request, reaches } = await scene({ manifest: { merge: "auto" } });
  const theirs = await maintainer.push("half-done", { "half.txt": "half\n" });
  const pull = await maintainer.openPull({ head: "half-done", title: "Half a greeting", body: "My words." });
  await maintainer.comment(pull, "/factory help");
  const issue = await request("Greet", `Finish it.\r\n\r\nexisting pr: #${pull}`);
  await reaches(issue, "done");
  expect(repo.pulls()).toMatchObject([
    { number: pull, merged: true, title: "Half a greeting", body: "My words." },
  ]);
  expect(repo.commits("main").map(({ sha }) => sha)).toContain(theirs);
  expect(repo.file("main", "src/greeting.txt")).toBe("hello 1\n");
  expect(repo.branches()).toContain("half-done");
  expect(repo.issue(issue).state).toBe("closed");
});

test("`Existing PR` that names nothing, or a fork, is blocked before any spend", async () => {
  const { outsider, model, request, reaches } = await scene();
  const fork = await outsider.fork();
  await outsider.on(fork).push("patch", { a: "a" });
  const pull = await outsider.openPull({ head: "outsider:patch" });
  expect(await reaches(await request("One", "Existing PR: #999"), "blocked")).toContain(
    "names no pull request",
  );
  expect(await reaches(await request("Two", `Existing PR: #${pull}`), "blocked")).toContain("from a fork");
  expect(model.requests).toEqual([]);
});

test("`Existing PR` takes no pull request that is merged or another issue's, and brings open feedback along", async () => {
  const { repo, maintainer, request, reaches, readyPull, prompts } = await scene();
  await maintainer.push("old", { old: "1" });
  const merged = await maintainer.openPull({ head: "old" });
  await maintainer.merge(merged);
  const late = await request("Late", `Existing PR: #${merged}`);
  await reaches(late, "blocked", "is not open");
  expect(repo.issue(late).state).toBe("open");
  const { issue, pull } = await readyPull();
  await reaches(await request("Rival", `Existing PR: #${pull}`), "blocked", `belongs to #${issue}`);

  await maintainer.push("mine", { "drop.sql": "DROP TABLE orders;\n" });
  const mine = await maintainer.openPull({ head: "mine" });
  await maintainer.review(mine, {
    event: "COMMENT",
    body: "Hm.",
    comments: [{ path: "drop.sql", line: 1, body: "This drops the live table." }],
  });
  await reaches(await request("Finish", `Existing PR: #${mine}`), "ready");
  expect(prompts("builder").at(-1)).toContain("This drops the live table.");
  await reaches(await request("Finish too", `Existing PR: #${mine}`), "blocked", "belongs to");
});

test("a pull request is its author's again when its issue is closed, and no command is obeyed twice", async () => {
  const { factory, maintainer, request, reaches, said } = await scene();
  await maintainer.push("mine", { a: "1" });
  const pull = await maintainer.openPull({ head: "mine" });
  const issue = await request("Finish", `Existing PR: #${pull}`);
  await reaches(issue, "ready");
  await maintainer.comment(pull, "/factory help");
  await factory.settled();
  await maintainer.close(issue);
  await reaches(issue, "", "Stopped");
  await nextSecond();
  await maintainer.comment(pull, "/factory status");
  await factory.settled();
  expect(said(pull)).toEqual([
    expect.stringContaining("| Command |"),
    expect.stringContaining("not building anything here"),
  ]);

  await nextSecond();
  await reaches(await request("Finish after all", `Existing PR: #${pull}`), "ready");
  expect(said(pull)).toHaveLength(2);
});

test("a pull request that Factory is at work on is not adopted, and fix does not get round that", async () => {
  const { repo, maintainer, request, reaches, said, factory } = await scene();
  await maintainer.push("mine", { a: "1" });
  const pull = await maintainer.openPull({ head: "mine" });
  await maintainer.comment(pull, "/factory fix Greet.");
  await reaches(pull, "ready");
  const issue = await request("Finish", `Existing PR: #${pull}`);
  await reaches(issue, "blocked", "already at work on");
  await maintainer.comment(issue, "/factory fix Go on.");
  await factory.settled();
  expect(said(issue).at(-1)).toContain("already at work on");
  expect(repo.pulls()).toHaveLength(1);
});
