import { beforeAll, expect, test } from "vitest";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { DONE, setUp } from "./harness.ts";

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
