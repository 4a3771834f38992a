import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { AgentTask } from "../../src/adapters/engines/engine.ts";
import { createEngines, type Engines } from "../../src/adapters/engines/engines.ts";
import { createProxies } from "../../src/adapters/proxy/proxy.ts";
import { removeBoxFolder } from "../../src/adapters/sandbox/choose.ts";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { startModel } from "../model/index.ts";

export const DONE = { outcome: "done", summary: "It's built." };
export const LIMITS = { usd: 10, timeoutMs: 50_000, silenceMs: 50_000 };
export const INSTRUCTIONS = "You are the builder. Make the change.";

const resultSchema = z.toJSONSchema(z.object({ outcome: z.enum(["done", "question"]), summary: z.string() }));

interface Overrides {
  apiKey?: string | undefined;
  baseUrl?: string;
  agentCommand?: string | undefined;
}

/** A real engine, proxy and box, with the scripted model behind them, for the length of one test. */
export async function setUp(sandbox: Sandbox, engine: keyof Engines, overrides: Overrides = {}) {
  const model = await startModel();
  onTestFinished(() => model.stop());
  const folder = await mkdtemp(join(tmpdir(), "factory-engine-"));
  onTestFinished(() => removeBoxFolder(folder));
  const box = await sandbox.open({ folder, owner: folder, mounts: [] });

  const defaults = { baseUrl: model.url, apiKey: model.apiKey, agentCommand: model.agentCommand };
  const { agentCommand, ...anthropic } = { ...defaults, ...overrides };
  const offline = () => Promise.reject(new Error("This test has no network."));
  const proxies = createProxies({ anthropic, resolve: offline, dial: offline });
  const engines = createEngines({ proxies, agentCommand });
  const cancel = new AbortController();
  onTestFinished(() => cancel.abort());

  return {
    model,
    cancel: () => cancel.abort(),
    run: (task: Partial<AgentTask> = {}) =>
      engines[engine].run({
        box,
        agent: "builder",
        instructions: INSTRUCTIONS,
        prompt: "Add a total.",
        resultSchema,
        readOnly: false,
        env: {},
        egress: { hosts: [] },
        limits: LIMITS,
        signal: cancel.signal,
        ...task,
      }),
    /** Runs shell text in the same box, as `setup` or the gate would. */
    async sh(script: string): Promise<string> {
      const result = await box.run({ argv: ["sh", "-ec", script], timeoutMs: 30_000, maxOutputBytes: 1e6 });
      if (result.exitCode !== 0) throw new Error(`The script failed: ${result.output}`);
      return result.output;
    },
  };
}

/** A turn that never comes. */
export function held(): Promise<never> {
  return new Promise(() => {});
}
