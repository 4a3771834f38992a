import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { ModelRun } from "../model/index.ts";
import { builds, held, isRunning, manifestText, scene, until } from "./scene.ts";

const titleOf = ({ prompt }: ModelRun) => /<task>\n(.*)/.exec(prompt)?.[1] ?? "";

/** Builders that wait until they are let go, one by one. */
function heldBuilders() {
  const live = new Map<string, () => void>();
  const begun: string[] = [];
  let open = false;
  const turn = async (run: ModelRun) => {
    begun.push(titleOf(run));
    if (!open) await new Promise<void>((resolve) => live.set(titleOf(run), resolve));
    live.delete(titleOf(run));
    return builds({ [titleOf(run)]: "x" });
  };
  const releaseAll = () => {
    open = true;
    for (const release of live.values()) release();
  };
  return { turn, live, begun, releaseAll };
}

test("the global cap and a repository's own hold across workers", async () => {
  const builders = heldBuilders();
  const { factory, github, maintainer, request, reaches, status, stage } = await scene({
    start: false,
    script: { builder: builders.turn },
  });
  const file = join(factory.home, "repositories.yaml");
  await writeFile(file, `${github.repo}: { max-runs: 2 }`);
  const other = await github.addRepository("other", {
    files: { ".factory.yaml": manifestText({ commands: { test: "true" } }) },
  });
  await factory.start({ FACTORY_MAX_RUNS: "3", FACTORY_WORKER_RUNS: "2", FACTORY_REPOSITORIES_PATH: file });
  await factory.addWorker({ FACTORY_WORKER_RUNS: "4" });

  const issues = [await request("a1"), await request("a2"), await request("a3")];
  await until("one waits", () =>
    issues.some((issue) => stage(issue) === "todo" && status(issue).includes("waiting for a free worker")),
  );
  for (const title of ["b1", "b2"]) await maintainer.on(other).createIssue({ title, labels: ["factory"] });
  await until("three are live", () => builders.live.size === 3);
  await factory.settled({ runs: false });
  expect(builders.begun.map((title) => title[0]).sort()).toEqual(["a", "a", "b"]);
  builders.releaseAll();
  for (const issue of issues) await reaches(issue, "ready");
});

test("a busy repository cannot starve another, and priority orders its own work", async () => {
  const builders = heldBuilders();
  const { factory, github, maintainer, request } = await scene({
    env: { FACTORY_MAX_RUNS: "1" },
    script: { builder: builders.turn },
  });
  const other = await github.addRepository("other", {
    files: { ".factory.yaml": manifestText({ commands: { test: "true" } }) },
  });
  await factory.settled();
  await request("first");
  await until("it is live", () => builders.live.size === 1);
  await request("plain");
  const urgent = await request("urgent");
  await factory.settled({ runs: false });
  await maintainer.label(urgent, "p0");
  await maintainer.on(other).createIssue({ title: "elsewhere", labels: ["factory"] });
  await factory.settled({ runs: false });
  builders.releaseAll();
  await factory.settled();
  expect(builders.begun).toEqual(["first", "elsewhere", "urgent", "plain"]);
});

test("the cap on work in progress holds issues back until a pull request is merged or closed, and a question holds no place", async () => {
  const turn = (run: ModelRun) =>
    builds({ [titleOf(run)]: "x" }, titleOf(run) === "unclear" ? { outcome: "question" } : {});
  const { maintainer, request, reaches, pullOf, stage } = await scene({
    env: { FACTORY_MAX_IN_PROGRESS: "1" },
    script: { builder: turn },
  });
  await reaches(await request("unclear"), "blocked");
  const first = await request("first");
  await reaches(first, "ready");
  const plain = await request("plain");
  const urgent = await maintainer.createIssue({ title: "urgent", labels: ["P0", "factory"] });
  for (const issue of [plain, urgent]) await reaches(issue, "todo", "Waiting its turn");

  await maintainer.merge(pullOf(first).number);
  await reaches(urgent, "ready");
  expect(stage(plain)).toBe("todo");
  await maintainer.close(pullOf(urgent).number);
  await reaches(plain, "ready");
});

test("SIGTERM lets a live run finish, and starts no other", async () => {
  const builder = held(builds({ a: "a" }));
  const { factory, request, reaches, agents } = await scene({ script: { builder: builder.turn } });
  const issue = await request();
  await builder.begun;
  const exited = factory.halt("SIGTERM");
  await until("it drains", () => factory.logs.some(({ msg }) => msg === "Waiting for live runs to end"));
  builder.release();
  expect(await exited).toBe(0);
  expect(factory.logs.filter(({ msg }) => msg === "A run ended")).toMatchObject([{ ending: "changed" }]);
  await factory.start();
  await reaches(issue, "ready");
  expect(agents()).toEqual(["builder", "reviewer"]);
});

test("a worker on another data folder takes over from one that is killed mid-run", async () => {
  const [blocker, doomed] = [held(builds({ a: "a" })), held(builds({ lost: "x" }))];
  const { factory, repo, request, reaches, stage } = await scene({
    env: { FACTORY_WORKER_RUNS: "1" },
    script: { builder: [blocker.turn, doomed.turn, builds({ b: "b" })] },
  });
  const first = await request();
  await blocker.begun;
  const elsewhere = async (name: string) =>
    factory.addWorker({ FACTORY_DATA_DIR: join(factory.home, name), REDIS_URL: await factory.redisUrl() });
  const victim = await elsewhere("victim");
  const second = await request();
  await doomed.begun;
  await elsewhere("heir");
  await victim.stop("SIGKILL");

  await until("the heir has finished it", () => stage(second) === "ready");
  blocker.release();
  await reaches(first, "ready");
  expect(repo.pulls()).toHaveLength(2);
});

test("a host that slept past a run's limits spends no retry, and keeps the work", async () => {
  const { factory, repo, request, reaches, pullOf } = await scene({
    env: { FACTORY_SILENCE_MINUTES: "0.06" },
    script: { builder: [{ ...builds({ "half.txt": "half" }), shell: "sleep 600.5" }, builds({ a: "a" })] },
  });
  const issue = await request();
  await until("the builder is in its command", () => isRunning("sleep 600.5"));
  await factory.settled({ runs: false });
  process.kill(factory.server.pid, "SIGSTOP");
  const asleepAt = Date.now();
  await until("its limit is long past", () => Date.now() > asleepAt + 4500);
  process.kill(factory.server.pid, "SIGCONT");
  await reaches(issue, "ready");
  expect(factory.logs.filter(({ msg }) => msg === "A run ended")[0]).toMatchObject({ ending: "delayed" });
  expect(repo.file(pullOf(issue).head, "half.txt")).toBe("half");
});

test("a live run outlasts the lapse of its job's lock", async () => {
  const builder = held(builds({ a: "a" }));
  const { factory, request, reaches, agents } = await scene({ script: { builder: builder.turn } });
  const issue = await request();
  await builder.begun;
  const [id] = await factory.redis.lrange("factory:runs:active", 0, 0);
  await factory.redis.del(`factory:runs:${id}:lock`);
  await until(
    "the job has come again and gone",
    async () => (await factory.redis.exists(`factory:runs:${id}`)) === 0,
  );
  builder.release();
  await reaches(issue, "ready");
  expect(agents()).toEqual(["builder", "reviewer"]);
});

test("a result that Redis refuses for a while is stored when it can be", async () => {
  const builder = held(builds({ a: "a" }));
  const errors = ["A job failed", "A reconcile failed"];
  const { factory, request, reaches, agents } = await scene({ script: { builder: builder.turn }, errors });
  const issue = await request();
  await builder.begun;
  await factory.settled({ runs: false });
  await factory.redis.config("SET", "maxmemory", "1");
  builder.release();
  await until("it has been refused", () =>
    factory.logs.some(({ msg }) => msg === "Redis refused a run's result"),
  );
  await factory.redis.config("SET", "maxmemory", "0");
  await until("it is reviewed", () => agents().length === 2);
  await reaches(issue, "ready");
  expect(agents()).toEqual(["builder", "reviewer"]);
});

test("a hold keeps what was built, and held work needs a place again before it is published", async () => {
  const mark = `sleep ${100_000 + Math.floor(Math.random() * 900_000)}`;
  const { repo, maintainer, request, reaches, pullOf } = await scene({
    env: { FACTORY_MAX_IN_PROGRESS: "1" },
    script: {
      builder: [{ ...builds({ "half.txt": "half" }), shell: mark }, builds({ a: "a" }), builds({ b: "b" })],
    },
  });
  const paused = await request();
  await until("the builder is in its command", () => isRunning(mark));
  await maintainer.label(paused, "factory:hold");
  await reaches(paused, "todo", "On hold");
  const other = await request();
  await reaches(other, "ready");
  await maintainer.unlabel(paused, "factory:hold");
  await reaches(paused, "todo", "Waiting its turn");
  await maintainer.merge(pullOf(other).number);
  await reaches(paused, "ready");
  expect(repo.file(pullOf(paused).head, "half.txt")).toBe("half");
});
