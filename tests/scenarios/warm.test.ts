import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kill, processesWithArgument } from "../../src/adapters/sandbox/host.ts";
import { sleeper } from "../sandbox/fixtures.ts";
import { builds, scene, until } from "./scene.ts";

const INSTALL = "mkdir deps && cp -r wanted.lock deps && cat /proc/sys/kernel/random/uuid > ~/stamp";
const files = { "wanted.lock": "left-pad\n" };

test("two items on two workers share one setup, and neither sees what the other wrote", async () => {
  const shell = "cat ~/stamp deps/*; echo changed | tee ~/stamp > deps/wanted.lock";
  const { factory, model, request, reaches } = await scene({
    manifest: { commands: { setup: INSTALL, test: "grep left-pad deps/wanted.lock" } },
    files,
    script: { builder: { ...builds({ "a.txt": "a" }), shell } },
    env: { FACTORY_MAX_RUNS: "1" },
  });
  await factory.addWorker();
  for (const issue of [await request(), await request()]) await reaches(issue, "ready");
  const seen = model.runs.filter(({ agent }) => agent === "builder").map(({ shellOutput }) => shellOutput);
  expect(seen).toEqual([expect.stringMatching(/^[\w-]{36}\nleft-pad/), seen[0]]);
  expect(factory.logs.filter(({ msg }) => msg === "A checkout was prepared")).toHaveLength(1);
});

test("a dependency that a change drops is gone at the gate", async () => {
  const { request, reaches, prompts } = await scene({
    manifest: { commands: { setup: INSTALL, test: "grep left-pad deps/wanted.lock" } },
    files,
    script: { builder: [builds({ "wanted.lock": "" }), builds({ "wanted.lock": "left-pad 2\n" })] },
  });
  await reaches(await request(), "ready");
  expect(prompts("builder")[1]).toContain("The `test` check fails");
});

test("a preparation that dies with its process is cleared away, and made again", async () => {
  const { command, count } = sleeper();
  const { factory, request, stage } = await scene({
    manifest: { commands: { setup: `${command}; ${INSTALL}`, test: "test -s ~/stamp" } },
    files,
  });
  const issue = await request();
  await until("setup has begun", count);
  await factory.settled({ runs: false });
  const making = join(factory.dataDir, "warm/making");
  const [dead] = await readdir(making);
  await factory.halt("SIGKILL");
  await expect.poll(count).toBe(0);

  await factory.start();
  await until("setup has begun again", count);
  (await processesWithArgument(command.split(" ")[1] ?? "")).forEach(kill);
  await until("the issue is ready", () => stage(issue) === "ready");
  expect(await readdir(making)).not.toContain(dead);
});
