import { expect, test } from "vitest";
import { builds, held, scene } from "./scene.ts";

const fails = (why: string) => builds({ broken: `${why}\n` });
const mends = builds({ broken: null, "src/greeting.txt": "hello\n" });

test("a failed setup blocks before any model spend", async () => {
  const { model, request, reaches } = await scene({
    manifest: { commands: { setup: "echo no such package; exit 3" } },
  });
  const status = await reaches(await request(), "blocked");
  expect(status).toContain("`setup` fails on the base branch");
  expect(status).toContain("```\nno such package\n```");
  expect(model.requests).toEqual([]);
});

test("what setup makes or alters is not part of the change", async () => {
  const setup = "mkdir 'deps [1]' && echo x > 'deps [1]/a' && echo drift >> README.md";
  const { repo, request, reaches, pullOf } = await scene({
    manifest: { commands: { setup, test: "test -e 'deps [1]/a'" } },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(repo.file(pullOf(issue).head, "deps [1]/a")).toBeUndefined();
  expect(repo.file(pullOf(issue).head, "README.md")).toBe("# Shop\n");
});

test("a change that breaks setup goes back to a builder", async () => {
  const { request, reaches, prompts } = await scene({
    manifest: { commands: { setup: "sh check.sh", test: "true" } },
    script: { builder: [fails("bad lock file"), mends] },
  });
  await reaches(await request(), "ready");
  expect(prompts("builder")[1]).toContain("bad lock file");
});

test("a gate failure goes to a fresh builder with the output, and only what passes is pushed", async () => {
  const { github, request, reaches, prompts, pullOf } = await scene({
    script: { builder: [fails("expected 3, got 4"), mends] },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(prompts("builder")[1]).toContain(
    "The `test` check fails: sh check.sh\n\n<output>\nexpected 3, got 4",
  );
  expect(github.ci.runs.map(({ sha }) => sha)).toEqual([pullOf(issue).head]);
});

test("after 3 repairs a person is asked, and nothing was pushed", async () => {
  const { repo, request, reaches, agents, said } = await scene({
    script: { builder: ["a", "b", "c", "d", "e"].map(fails) },
  });
  const issue = await request();
  expect(await reaches(issue, "blocked")).toContain("still fails after 3 repairs");
  expect(agents()).toHaveLength(4);
  expect(repo.branches()).toEqual(["main"]);
  expect(said(issue)).toEqual([expect.stringMatching(/^@maintainer /)]);
});

test.each([
  ["tree", [fails("a"), fails("a")]],
  ["failure", [builds({ broken: "no (12 ms)", x: "1" }), builds({ broken: "no (15 ms)", x: "2" })]],
  ["tree", [builds({})]],
])("runs that keep ending with the same %s block after the second", async (same, builder) => {
  const { request, reaches, agents } = await scene({ script: { builder } });
  expect(await reaches(await request(), "blocked")).toContain(`the same ${same}`);
  expect(agents()).toEqual(["builder", "builder"]);
});

test("the gate runs its steps in order, on the pushed tree alone, with no way to the model", async () => {
  const names = ["setup", "format", "lint", "typecheck", "build", "test"];
  const commands = Object.fromEntries(names.map((name) => [name, `echo ${name} >> $HOME/steps`]));
  const acceptance = [
    `test "$(xargs < $HOME/steps)" = "${names.join(" ")}"`,
    "test ! -e ignored.txt",
    'test "$GREETING" = hi',
    `test "$(curl -so /dev/null -w '%{http_code}' -d '{}' http://127.0.0.1:3128/anthropic/v1/messages)" = 403`,
  ].join("\n");
  const { request, reaches, pullOf } = await scene({
    manifest: { commands: { ...commands, acceptance }, env: { GREETING: "hi" } },
    files: { ".gitignore": "ignored.txt\n" },
    script: { builder: builds({ "a.txt": "a", "ignored.txt": "would make the gate pass" }) },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(pullOf(issue).body.match(/\| passed \|/g)).toHaveLength(6);
  expect(pullOf(issue).body).toMatch(/\| setup \|.*\| reused from the base \|/);
});

test("the formatter's changes are kept, except to protected files", async () => {
  const format = "sed -i s/hello/HELLO/ src/*.txt; echo '# formatted' >> .factory.yaml; touch cache";
  const { repo, request, reaches, pullOf } = await scene({
    manifest: { commands: { format, test: "! grep -r hello src" } },
  });
  const issue = await request();
  await reaches(issue, "ready");
  const { head } = pullOf(issue);
  expect(repo.file(head, "src/greeting.txt")).toBe("HELLO 1\n");
  expect(repo.file(head, ".factory.yaml")).toBe(repo.file("main", ".factory.yaml"));
  expect(repo.file(head, "cache")).toBeUndefined();
});

test("the base that moved during the run is merged in before the gate", async () => {
  const builder = held(builds({ "a.txt": "a\n" }));
  const { repo, maintainer, request, reaches, pullOf, agents } = await scene({
    manifest: { commands: { test: "test -e a.txt -a -e b.txt" } },
    script: { builder: builder.turn },
  });
  const issue = await request();
  await builder.begun;
  const moved = await maintainer.push("main", { "b.txt": "b\n" });
  builder.release();
  await reaches(issue, "ready");
  expect(repo.commits(pullOf(issue).head)[0]?.parents).toContain(moved);
  expect(agents()).toEqual(["builder", "reviewer"]);
});

test("a step that fails on the base too costs no repair, and opens a draft until the base is mended", async () => {
  const { maintainer, request, reaches, pullOf, agents } = await scene({
    manifest: { merge: "auto" },
    files: { broken: "old fault\n" },
  });
  const issue = await request();
  expect(await reaches(issue, "blocked")).toContain("is a draft");
  expect(pullOf(issue)).toMatchObject({
    draft: true,
    merged: false,
    body: expect.stringContaining("fails on the base too"),
  });

  await maintainer.push("main", { broken: null });
  await reaches(issue, "done");
  expect(pullOf(issue).body).not.toContain("fails on the base too");
  expect(agents()).toEqual(["builder", "reviewer"]);
});

test("a red base does not excuse a later step that the change breaks, and is never merged unattended", async () => {
  const { maintainer, request, reaches, pullOf, prompts } = await scene({
    manifest: { merge: "auto", commands: { lint: "exit 1", test: "sh check.sh" } },
    script: { builder: [fails("new fault"), mends] },
  });
  const issue = await request();
  await reaches(issue, "blocked");
  expect(prompts("builder")[1]).toContain("new fault");
  await maintainer.markReady(pullOf(issue).number);
  expect(await reaches(issue, "ready")).toContain("not merged unattended");
});

test("with no commands, nothing is merged unattended", async () => {
  const { request, reaches, pullOf } = await scene({ manifest: { merge: "auto", commands: {} } });
  const issue = await request();
  expect(await reaches(issue, "ready")).toContain("no commands to run");
  expect(pullOf(issue).merged).toBe(false);
});

test("a command that hangs is ended, and counts as a failure", async () => {
  const { request, reaches, prompts } = await scene({
    env: { FACTORY_GATE_MINUTES: "0.02" },
    manifest: { commands: { test: "test ! -e broken || sleep 600" } },
    script: { builder: [fails("hang"), mends] },
  });
  await reaches(await request(), "ready");
  expect(prompts("builder")[1]).toContain("ran past its time limit");
});

test("with no manifest, a Node project's own scripts are the gate", async () => {
  const { request, reaches, pullOf } = await scene({
    manifest: null,
    env: { FACTORY_CI_GRACE_SECONDS: "0.2" },
    files: {
      "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "sum.js": "exports.sum = () => 0;\n",
    },
    script: {
      builder: builds({
        "sum.js": "exports.sum = (a, b) => a + b;\n",
        "sum.test.js": 'require("node:assert").equal(require("./sum.js").sum(1, 2), 3);\n',
      }),
    },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(pullOf(issue).body).toMatch(/\| test \| `npm (run )?test` \| passed/);
  expect(pullOf(issue).body).toContain("**fail without this change**");
});

test("a repository with submodules or LFS is built, and what the checkout lacks is said", async () => {
  const { maintainer, request, reaches, pullOf, repo } = await scene({
    files: {
      ".gitattributes": "*.psd filter=lfs -text\n",
      "art.psd": "version https://git-lfs.github.com/spec/v1\n",
    },
  });
  const clone = await maintainer.clone();
  await clone.git("config", "--file", ".gitmodules", "submodule.lib.path", "lib");
  await clone.git("config", "--file", ".gitmodules", "submodule.lib.url", "../lib.git");
  await clone.git("add", ".gitmodules");
  await clone.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
  await clone.git("commit", "-m", "Add a submodule");
  await clone.git("push");
  const issue = await request();
  await reaches(issue, "ready");
  expect(pullOf(issue).body).toContain("do not include submodules or the contents of Git LFS files");
  await clone.git("fetch");
  expect(await clone.git("diff", "--name-only", repo.head("main") ?? "", pullOf(issue).head)).toMatch(
    /^src\/greeting.txt\s*$/,
  );
});

test("a check cannot pass on what an earlier check did to the tree, and sees what setup did to it", async () => {
  const { request, reaches, prompts, repo, pullOf } = await scene({
    files: { "config.txt": "unset\n" },
    manifest: {
      commands: {
        setup: "echo filled > config.txt; mkdir -p made; touch made/by-setup",
        lint: "sed -i s/wrong/right/ src/*.txt",
        test: "grep -q filled config.txt && ! grep -r wrong src",
      },
    },
    script: {
      builder: [
        builds({ "src/a.txt": "wrong\n" }),
        builds({ "src/a.txt": "right\n", "made/by-builder": "kept" }),
      ],
    },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(prompts("builder")[1]).toContain("src/a.txt:wrong");
  const inPull = (path: string) => repo.file(pullOf(issue).head, path);
  expect(["config.txt", "made/by-setup", "made/by-builder"].map(inPull)).toEqual([
    "unset\n",
    undefined,
    "kept",
  ]);
});

test("a file that the formatter moves is kept under its new name", async () => {
  const { request, reaches, repo, pullOf } = await scene({
    manifest: { commands: { format: "[ ! -e A.txt ] || mv A.txt a.txt", test: "true" } },
    script: { builder: builds({ "A.txt": "a" }) },
  });
  const issue = await request();
  await reaches(issue, "ready");
  expect(repo.file(pullOf(issue).head, "a.txt")).toBe("a");
});
