import { randomBytes } from "node:crypto";
import { expect } from "vitest";
import { appPull, events, lines, test } from "./fixture.ts";

test("a clone fetches any reachable commit, and a pull request's head after its branch is gone", async ({
  github,
}) => {
  const clone = await github.outsider.clone();
  const { number, head: first } = await appPull(github);
  const second = await github.maintainer.push("work", { 'odd "name" é.txt': "text" });
  expect(github.repository.pull(number).head).toBe(second);
  await github.app.deleteBranch("work");
  expect(github.repository.pull(number).state).toBe("closed");
  await clone.git("fetch", "origin", first);
  await clone.git("fetch", "origin", `refs/pull/${number}/head`);
  expect(await clone.git("show", 'FETCH_HEAD:odd "name" é.txt')).toBe("text");
  expect(events(github)).toEqual([
    "push",
    "pull_request.opened",
    "pull_request.synchronize",
    "push",
    "pull_request.closed",
    "push",
  ]);
});

test("only writers push, and only those with access see a private repository", async ({ github }) => {
  const secret = await github.addRepository("secret", { private: true });
  await expect(github.outsider.push("work", { "a.txt": "a" })).rejects.toThrow("403");
  await expect(github.outsider.on(secret).clone()).rejects.toThrow("not found");
  await expect(github.maintainer.push("refs/pull/1/head", { "a.txt": "a" })).rejects.toThrow("hidden ref");
  expect(await (await github.app.on(secret).clone()).git("ls-files")).toBe("README.md");
});

test("the app cannot push a workflow change, but can carry one that a branch already has", async ({
  github,
}) => {
  const workflow = { ".github/workflows/ci.yml": "on: push\n" };
  await appPull(github);
  await expect(github.app.push("work", workflow)).rejects.toThrow("without `workflows` permission");
  await github.maintainer.push("main", workflow);
  const clone = await github.app.clone();
  await clone.git("checkout", "work");
  await clone.git("merge", "--no-edit", "main");
  await clone.git("push");
  github.installation.grant({ workflows: "write" });
  await github.app.push("work", { ".github/workflows/ci.yml": "on: pull_request\n" });
  expect(github.repository.file("work", ".github/workflows/ci.yml")).toBe("on: pull_request\n");
});

test("a ref outside refs/heads takes a push without a webhook, and REST can sign its tree", async ({
  github,
}) => {
  const { app, repository } = github;
  const pushed = await app.push("refs/staging/work", { "a.txt": "a" });
  expect(events(github)).toEqual([]);
  const { tree, parents } = repository.commits(pushed)[0] ?? {};
  const commit = async (extra = {}) =>
    (await app.request("POST", "git/commits", { message: "Add a", tree, parents, ...extra })).body;
  const [signed, unsigned] = [
    await commit(),
    await commit({ author: { name: "author", email: "author@example.com" } }),
  ];
  expect([signed.verification.verified, unsigned.verification.verified]).toEqual([true, false]);
  expect((await app.request("POST", "git/refs", { ref: "refs/heads/a/b", sha: signed.sha })).status).toBe(
    201,
  );
  expect((await app.request("PATCH", "git/refs/heads%2Fa%2Fb", { sha: pushed })).body.message).toMatch(
    "fast forward",
  );
  expect((await app.request("GET", "git/ref/heads/a/b")).body.object.sha).toBe(signed.sha);
  expect(await (await app.clone()).git("show", "origin/a/b:a.txt")).toBe("a");
});

test("REST reads branches, commits, files and diffs", async ({ github }) => {
  const { head } = await appPull(github, "a/b", {
    "list.txt": null,
    "docs/moved list.txt": lines(30, { 1: "-- one" }),
    "logo.png": new Uint8Array([0, 1]),
  });
  const get = async (path: string) => (await github.outsider.request("GET", path)).body;
  expect(await get("branches")).toMatchObject([{ name: "a/b" }, { name: "main" }]);
  expect(await get("branches/a/b")).toMatchObject({ commit: { sha: head } });
  expect(await get("commits?sha=a/b")).toHaveLength(2);
  expect(await get("commits/a/b")).toMatchObject({ sha: head, author: { login: github.botLogin } });
  expect(await get("compare/main...a/b")).toMatchObject({ status: "ahead", ahead_by: 1 });
  expect(await get("contents/docs?ref=a/b")).toMatchObject([{ path: "docs/moved list.txt" }]);
  expect(await get("contents/")).toMatchObject([{ path: "list.txt" }]);
  expect(atob((await get("contents/list.txt")).content)).toBe(lines(30));
  expect(await get("pulls/1/commits")).toMatchObject([{ sha: head }]);
  expect(await get("pulls/1/files")).toMatchObject([
    {
      filename: "docs/moved list.txt",
      previous_filename: "list.txt",
      status: "renamed",
      additions: 1,
      deletions: 1,
    },
    { filename: "logo.png", status: "added", changes: 0 },
  ]);
});

test("a push large enough to be sent in chunks arrives whole", async ({ github }) => {
  const content = randomBytes(1_500_000).toString("base64");
  await github.app.push("work", { "large.txt": content });
  expect(github.repository.file("work", "large.txt") === content).toBe(true);
});
