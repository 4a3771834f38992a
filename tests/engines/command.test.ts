import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { DONE, setUp } from "./harness.ts";
import { IMAGES } from "./images.ts";

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await testSandbox("bubblewrap");
});

test("the input is the instructions, how to return the result, and the prompt", async () => {
  const { run, sh } = await setUp(sandbox, "command", { agentCommand: "cat > input; echo {}" });
  await run();
  expect(await sh("cat input")).toMatch(/^You are the builder\..*one line.*"outcome".*\nAdd a total\.$/s);
});

test.each([
  ["CRLF and blank lines", `printf 'Thinking\\r\\n{"a":1}\\r\\n\\r\\n  \\n'`],
  ["no line end", `printf '{"a":0}\\n{"a":1}'`],
  ["standard error after it", `echo '{"a":1}'; echo Goodbye >&2`],
])("the result is the last line, with %s, and needs no key", async (_, agentCommand) => {
  const { run } = await setUp(sandbox, "command", { agentCommand, apiKey: undefined });
  expect(await run({ prompt: "unread ".repeat(100_000) })).toMatchObject({
    kind: "answered",
    result: { a: 1 },
  });
});

test.each([
  ["true", "not a JSON object"],
  [`echo '{"a":1'`, "not a JSON object"],
  ["echo null", "not a JSON object"],
  [`echo '{"a":1}'; echo Error: out of tokens`, "out of tokens"],
  [`echo '{"a":1}'; exit 3`, "code 3"],
  ["no-such-agent", "not found"],
])("`%s` has failed", async (agentCommand, cause) => {
  const { run } = await setUp(sandbox, "command", { agentCommand });
  expect(await run()).toMatchObject({ kind: "failed", cause: expect.stringContaining(cause) });
});

test("with no command, the engine is down and names the setting", async () => {
  const { run } = await setUp(sandbox, "command", { agentCommand: undefined });
  expect(await run()).toMatchObject({
    kind: "engine-down",
    cause: expect.stringContaining("FACTORY_AGENT_COMMAND"),
  });
});

test("each run of a scripted agent takes its next turn, and the last one repeats", async () => {
  const { model, run } = await setUp(sandbox, "command");
  model.script({ builder: [{ result: DONE }, ({ prompt }) => ({ result: { prompt } })] });
  const ends = [await run(), await run({ prompt: "two" }), await run({ prompt: "three" })];
  expect(ends).toMatchObject([
    { result: DONE },
    { result: { prompt: "two" } },
    { result: { prompt: "three" } },
  ]);
});

test("images are read-only files, named in the input and a variable, and gone afterwards", async () => {
  const agentCommand = `cat > input; for image in $FACTORY_IMAGES; do
    base64 -w0 $image; echo; (: > $image) 2>&1; done > seen; echo {}`;
  const { run, sh } = await setUp(sandbox, "command", { agentCommand });
  const scratchFolder = await mkdtemp(join(tmpdir(), "factory-scratch-"));
  onTestFinished(() => rm(scratchFolder, { recursive: true }));
  const images = IMAGES.slice(0, 2);
  await run({ images, scratchFolder });
  expect(await sh("cat input")).toContain("/run/factory/task/image-1.png /run/factory/task/image-2.jpg");
  expect((await sh("cat seen")).trim().split("\n")).toEqual(
    images.flatMap(({ bytes }) => [
      Buffer.from(bytes).toString("base64"),
      expect.stringContaining("Read-only"),
    ]),
  );
  expect(await readdir(scratchFolder)).toEqual([]);
});

test("the scripted shell agent costs no cent unless its turn says otherwise", async () => {
  const { model, run } = await setUp(sandbox, "command");
  const paid = { usage: { output_tokens: 100_000 }, shell: "true", result: DONE };
  model.script({ builder: [{ shell: "true", result: DONE }, paid] });
  expect([await run(), await run({ model: "claude-sonnet-4-5" })]).toMatchObject([
    { usd: expect.closeTo(0, 3) },
    { usd: expect.closeTo(1.5, 3) },
  ]);
});
