import { expect, test } from "vitest";
import type { ModelRun } from "../model/index.ts";
import { approves, builds, buildsAnew, held, scene, until } from "./scene.ts";

const inline = (body: string, line = 1) => ({ path: "src/greeting.txt", line, body });
const remarkIds = ({ prompt }: ModelRun) => [...prompt.matchAll(/^id: (\S+)/gm)].map(([, id]) => id);
const first = builds({ "src/greeting.txt": "hello\nworld\n" });

test("a change request goes to a builder as one batch, and each thread is answered", async () => {
  const answers = (run: ModelRun) => {
    const [general, suggested, doubted] = remarkIds(run);
    const replies = [
      { id: general, reply: "Made it polite.", fixed: true },
      { id: suggested, reply: "Applied.", fixed: true },
      { id: doubted, reply: "The issue asks for it.", fixed: false },
    ];
    return builds({ "src/greeting.txt": "good day\nworld\n" }, { replies });
  };
  const { maintainer, readyPull, reaches, pullOf, prompts, agents } = await scene({
    script: { builder: [first, answers] },
  });
  const { issue, pull } = await readyPull();
  await maintainer.review(pull, {
    event: "REQUEST_CHANGES",
    body: "Too curt.",
    comments: [inline("```suggestion\ngood day\n```"), inline("Is this line needed?", 2)],
  });
  await reaches(issue, "blocked", "`maintainer` requested changes");

  expect(agents()).toEqual(["builder", "reviewer", "builder", "reviewer"]);
  expect(prompts("builder")[1]).toMatch(
    /Too curt\.[\s\S]*On src\/greeting.txt:1[\s\S]*```suggestion\ngood day[\s\S]*On src\/greeting.txt:2/,
  );
  const { threads, head, requestedReviewers } = pullOf(issue);
  expect(threads.map(({ resolved, comments }) => [resolved, comments[1]?.body.split("\n\n<!--")[0]])).toEqual(
    [
      [true, `Applied.\n\nFixed in ${head.slice(0, 7)}.`],
      [false, "The issue asks for it."],
    ],
  );
  expect(requestedReviewers).toEqual(["maintainer"]);

  await maintainer.review(pull, { event: "APPROVE" });
  await reaches(issue, "ready");
});

test("an open change request from a person stops a merge, whoever they are, until it is dismissed", async () => {
  const reviewer = held(approves);
  const { maintainer, outsider, request, reaches, pullOf, agents } = await scene({
    manifest: { merge: "auto" },
    script: { reviewer: reviewer.turn },
  });
  const issue = await request();
  await reviewer.begun;
  const review = await outsider.review(pullOf(issue).number, {
    event: "REQUEST_CHANGES",
    body: "Add a miner.",
  });
  await outsider.review(pullOf(issue).number, { event: "COMMENT", body: "Please." });
  await maintainer.comment(issue, "/factory merge");
  reviewer.release();
  await reaches(issue, "ready", "has requested changes");
  expect(agents()).toHaveLength(2);
  await maintainer.dismissReview(pullOf(issue).number, review);
  await reaches(issue, "done");
});

test("thanks and chatter start nothing", async () => {
  const { factory, maintainer, readyPull, agents, writes } = await scene();
  const { issue, pull } = await readyPull();
  const before = writes().length;
  await maintainer.review(pull, {
    event: "APPROVE",
    body: "Ship it",
    comments: [inline("Nice catch! 👍"), inline("Nice refactor, thanks for explaining this")],
  });
  await maintainer.comment(pull, "Thank you!");
  await maintainer.comment(issue, "🎉");
  await factory.settled();
  expect(agents()).toHaveLength(2);
  expect(writes().slice(before)).toEqual([]);
});

test("feedback that arrives mid-run is taken next, and before a merge", async () => {
  const rework = held(builds({ "src/greeting.txt": "hi\nworld\n" }));
  const { factory, maintainer, readyPull, reaches, prompts, agents } = await scene({
    script: { builder: [first, rework.turn, buildsAnew()] },
  });
  const { issue, pull } = await readyPull();
  await maintainer.review(pull, { event: "COMMENT", body: "A note.", comments: [inline("Say hi instead.")] });
  await rework.begun;
  await maintainer.review(pull, {
    event: "COMMENT",
    body: "Another.",
    comments: [inline("Drop this word.", 2)],
  });
  await factory.settled({ runs: false });
  rework.release();
  await until("all is reviewed", () => agents().length === 5);
  await reaches(issue, "ready");
  expect(agents()).toEqual(["builder", "reviewer", "builder", "builder", "reviewer"]);
  expect(prompts("builder")[1]).not.toContain("Drop this word.");
  expect(prompts("builder")[2]?.match(/<remark>[\s\S]*/)?.[0]).toMatch(
    /^(?![\s\S]*Say hi instead)[\s\S]*Drop this word\./,
  );
});

test("a question in a thread is answered without a new commit or review", async () => {
  const explains = (run: ModelRun) =>
    builds({}, { replies: [{ id: remarkIds(run)[0], reply: "For guests.", fixed: true }] });
  const { maintainer, readyPull, reaches, pullOf, agents } = await scene({
    script: { builder: [first, explains] },
  });
  const { issue, pull } = await readyPull();
  const { head } = pullOf(issue);
  await maintainer.review(pull, { event: "COMMENT", body: "Hm.", comments: [inline("Why this?")] });
  await until("it is answered", () => pullOf(issue).threads[0]?.comments.length === 2);
  await reaches(issue, "ready");
  expect(pullOf(issue)).toMatchObject({ head, threads: [{ resolved: false }] });
  expect(agents()).toEqual(["builder", "reviewer", "builder"]);
});

test.each([
  ["changes something each time", buildsAnew("src/other.txt"), "allowance of 8 agent runs", 8],
  ["changes nothing", builds({}), "the same tree", 4],
])(
  "a trusted bot that always replies ends in blocked when the builder %s",
  async (_, builder, reason, runs) => {
    const { github, readyPull, reaches, pullOf, agents, stage, factory } = await scene({
      manifest: { "trusted-reviewers": ["Critic[bot]"] },
      env: { FACTORY_ISSUE_RUNS: "8" },
      script: { builder: [first, builder] },
    });
    const critic = github.addBot("critic");
    const { issue, pull } = await readyPull();
    await critic.review(pull, {
      event: "COMMENT",
      body: "Review.",
      comments: [inline("This could be better.")],
    });
    const argue = async () => {
      const comments = pullOf(issue).threads[0]?.comments ?? [];
      if (comments.at(-1)?.author === github.botLogin)
        await critic.reply(pull, comments[0]?.id ?? 0, "Still not right.");
    };
    await until("it is blocked", () => argue().then(() => stage(issue) === "blocked"));
    await argue();
    await factory.settled();
    await reaches(issue, "blocked", reason);
    expect(agents()).toHaveLength(runs);
  },
);

test("older faults become follow-up issues: deduplicated, capped and not started", async () => {
  const old = (...bodies: string[]) => ({
    result: {
      ...approves.result,
      findings: bodies.map((body) => ({
        severity: "important",
        path: "README.md",
        line: 1,
        body,
        preexisting: true,
      })),
    },
  });
  const { repo, readyPull, agents } = await scene({
    script: {
      reviewer: [
        old(
          "The cart total overflows on large orders. Use BigInt.",
          "Sessions never expire.",
          "Passwords are logged.",
          "Stock can go negative.",
        ),
        old("Cart totals overflow on large orders.", "Refunds skip the audit log."),
      ],
    },
  });
  await readyPull();
  await readyPull();
  expect(
    repo
      .issues()
      .filter(({ labels }) => labels.join() === "tech-debt")
      .map(({ title }) => title),
  ).toEqual([
    "The cart total overflows on large orders",
    "Sessions never expire",
    "Passwords are logged",
    "Refunds skip the audit log",
  ]);
  expect(agents()).toHaveLength(4);
});

test("an outsider who keeps changing their mind costs no more writes", async () => {
  const { factory, outsider, readyPull, writes } = await scene();
  const { pull } = await readyPull();
  const flip = async (event: "APPROVE" | "REQUEST_CHANGES") => {
    await outsider.review(pull, { event, body: "Well." });
    await factory.settled();
  };
  await flip("REQUEST_CHANGES");
  const before = writes().length;
  for (const event of ["APPROVE", "REQUEST_CHANGES", "APPROVE"] as const) await flip(event);
  expect(writes().slice(before)).toEqual([]);
});

test("feedback keeps its words beside a command, and a command in a thread keeps its place", async () => {
  const { factory, maintainer, readyPull, prompts, pullOf } = await scene({
    script: { builder: [first, buildsAnew()], answerer: { result: { summary: "It is a greeting." } } },
  });
  const { issue, pull } = await readyPull();
  const comments = [inline("/factory fix Rename this.", 2), inline("/factory ask What is this?")];
  await maintainer.review(pull, {
    event: "REQUEST_CHANGES",
    body: "Null crashes it. I will run /factory review afterwards.",
    comments,
  });
  await factory.settled();
  expect(prompts("builder")[1]).toMatch(/Null crashes it[\s\S]*On src\/greeting.txt:2[\s\S]*Rename this\./);
  expect(prompts("answerer")[0]).toContain("On src/greeting.txt:1");
  // The builder gave no replies of its own, and the lines of the first thread have changed.
  expect(pullOf(issue).threads).toMatchObject([
    { resolved: true, comments: [{}, { body: expect.stringContaining("Did the work.") }] },
    { resolved: false, comments: [{}, { body: expect.stringContaining("It is a greeting.") }] },
  ]);
});

test("feedback outlasts a stuck repair, and a closed issue", async () => {
  const { factory, maintainer, model, readyPull, reaches, prompts } = await scene({
    script: { builder: [first, builds({ broken: "x" })] },
  });
  const { issue, pull, branch } = await readyPull();
  await maintainer.review(pull, { event: "COMMENT", body: "One.", comments: [inline("Say hi.")] });
  await reaches(issue, "blocked");
  model.script({ builder: [builds({ broken: null }), buildsAnew("src/other.txt")] });
  await maintainer.push(branch, { b: "b" });
  await reaches(issue, "ready");
  expect(prompts("builder").at(-1)).toContain("<remark>");

  await maintainer.close(issue);
  await factory.settled();
  await maintainer.review(pull, { event: "COMMENT", body: "Two.", comments: [inline("Drop this word.", 2)] });
  await maintainer.reopen(issue);
  await factory.settled();
  await maintainer.comment(issue, "/factory retry");
  await reaches(issue, "ready");
  expect(prompts("builder").at(-1)).toContain("Drop this word.");
});
