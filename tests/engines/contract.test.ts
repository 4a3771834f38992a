/** What every engine must do, in a real sandbox. */
import { beforeAll, describe, expect, test } from "vitest";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { serve } from "../proxy/harness.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { DONE, held, INSTRUCTIONS, LIMITS, setUp } from "./harness.ts";

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await testSandbox("bubblewrap");
});

const down = (cause: string) => ({ kind: "engine-down", cause: expect.stringContaining(cause) });

describe.each(["claude", "command"] as const)("the %s engine", (engine) => {
  test("edits the workspace and gives a structured result", async () => {
    const { model, run, sh } = await setUp(sandbox, engine);
    await sh("echo old > gone.txt");
    const files = { "src/it's é.ts": "one\r\ntwo", "big.txt": "x".repeat(200_000), "gone.txt": null };
    model.script({ builder: { files, shell: 'echo "$FACTORY_AGENT $TZ"', prose: "Built.", result: DONE } });
    const prompt = `Add a total. ${"€".repeat(100_000)}`;

    expect(await run({ prompt, env: { TZ: "UTC" } })).toMatchObject({ kind: "answered", result: DONE });
    expect(await sh("ls; wc -c < big.txt; cat src/it*")).toBe("big.txt\nsrc\n200000\none\r\ntwo");
    expect(model.runs).toMatchObject([
      { agent: "builder", instructions: INSTRUCTIONS, prompt, shellOutput: "builder UTC" },
    ]);
  });

  test("changes nothing in a read-only task", async () => {
    const { model, run, sh } = await setUp(sandbox, engine);
    model.script({ builder: { shell: "touch note.txt", result: DONE } });
    expect(await run({ readOnly: true })).toMatchObject({ kind: "answered", result: DONE });
    expect(model.runs[0]?.shellOutput).toMatch(/Read-only file system|No such tool/);
    expect(await sh("ls -A")).toBe("");
  });

  test("has the key nowhere in the sandbox", async () => {
    const { model, run } = await setUp(sandbox, engine);
    const shell = [
      "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' '\\n' | grep -i key",
      "grep -rhsI -e -key- -e _KEY /run/factory/launch /tmp /workspace ~ | cut -c -200",
    ].join("; ");
    model.script({ builder: { shell, result: DONE } });
    await run();
    expect(model.runs[0]?.shellOutput).toContain("ANTHROPIC_API_KEY=factory-proxy");
    expect(model.runs[0]?.shellOutput).not.toContain(model.apiKey);
  });

  test("keeps its own variables from the task's, and names the hosts that were refused", async () => {
    const { model, run } = await setUp(sandbox, engine);
    model.script({
      builder: { shell: "echo $FACTORY_AGENT; curl -s https://other.test; true", result: DONE },
    });
    const env = { FACTORY_AGENT: "x", ANTHROPIC_BASE_URL: "http://model.test", CLAUDE_CODE_USE_BEDROCK: "1" };
    expect(await run({ env })).toMatchObject({ kind: "answered", refusedHosts: ["other.test"] });
    expect(model.runs[0]?.shellOutput).toBe("builder");
  });

  test("stops when cancelled", async () => {
    const { model, run, cancel } = await setUp(sandbox, engine);
    model.script({ builder: held });
    const end = run();
    await expect.poll(() => model.runs).toHaveLength(1);
    cancel();
    expect(await end).toMatchObject({ kind: "cancelled" });
  });

  test("is over its limit when time is up, and has failed when silent", async () => {
    const { model, run } = await setUp(sandbox, engine);
    model.script({ builder: held });
    expect(await run({ limits: { ...LIMITS, timeoutMs: 200 } })).toMatchObject({ kind: "over-limit" });
    expect(await run({ limits: { ...LIMITS, silenceMs: 200 } })).toMatchObject({
      kind: "failed",
      cause: "The agent was silent for 0.2 seconds.",
    });
  });

  test("has failed on prose only, even prose about an outage", async () => {
    const { model, run } = await setUp(sandbox, engine);
    model.script({ builder: { prose: "API Error: 401 invalid x-api-key" } });
    expect(await run()).toMatchObject({ kind: "failed", cause: expect.stringContaining("API Error") });
  });

  test("has failed when the model rejects what it sent", async () => {
    const { model, run } = await setUp(sandbox, engine);
    model.fail({ status: 400, message: "messages: this is malformed" });
    expect(await run()).toMatchObject({ kind: "failed" });
  });

  test("is down after one request with a wrong key", async () => {
    const { model, run } = await setUp(sandbox, engine, { apiKey: "a-wrong-key" });
    expect(await run()).toMatchObject({ ...down("Check ANTHROPIC_API_KEY"), usd: 0 });
    expect(model.requests).toHaveLength(1);
  });

  test("is down with no key", async () => {
    const { run } = await setUp(sandbox, engine, { apiKey: undefined });
    expect(await run()).toMatchObject(down("Set ANTHROPIC_API_KEY"));
  });

  test("is down when the model cannot be reached", async () => {
    const { url } = await serve((request) => request.socket.destroy());
    const { run } = await setUp(sandbox, engine, { baseUrl: url });
    expect(await run()).toMatchObject(down("cannot be reached"));
  });

  test.each([
    [
      { status: 429, retryAfter: 3600 },
      { ...down("rate limit"), retryAfterMs: 3_600_000 },
    ],
    [{ status: 400, message: "Your credit balance is too low." }, down("out of credit")],
    [{ status: 503 }, down("(503)")],
    [{ cut: true as const }, down("broke off")],
  ])("is down on %j", async (fault, end) => {
    const { model, run } = await setUp(sandbox, engine);
    model.fail(fault);
    expect(await run()).toMatchObject(end);
  });
});
