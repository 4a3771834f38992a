import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";

test("the command prints one line, and lists the calls that it served", async () => {
  const home = await mkdtemp(join(tmpdir(), "simulator-home-"));
  const child = spawn(process.execPath, ["--import", "tsx", "tests/simulator/main.ts"], {
    env: { PATH: process.env.PATH, HOME: home },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await exited;
    await rm(home, { recursive: true });
  });
  const [line] = await once(createInterface(child.stdout), "line");
  const github = JSON.parse(line);
  expect(Object.keys(github)).toEqual([
    "apiUrl",
    "appId",
    "privateKey",
    "webhookSecret",
    "repo",
    "cloneUrl",
    "tokens",
  ]);

  const path = `/repos/${github.repo}/issues`;
  const headers = { authorization: `token ${github.tokens.outsider}` };
  await fetch(github.apiUrl + path, { method: "POST", headers, body: JSON.stringify({ title: "Hello" }) });
  expect(await (await fetch(`${github.apiUrl}/_simulator/requests`)).json()).toEqual([
    { method: "POST", path, status: 201, actor: "outsider", write: true },
  ]);
});
