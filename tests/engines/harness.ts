import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { AgentTask } from "../../src/adapters/engines/engine.ts";
import { createEngines, type Engines } from "../../src/adapters/engines/engines.ts";
import { createProxies } from "../../src/adapters/proxy/proxy.ts";
import { removeBoxFolder } from "../../src/adapters/sandbox/choose.ts";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import type { Cap, Meter } from "../../src/core/spend.ts";
import { startModel } from "../model/index.ts";

export const DONE = { outcome: "done", summary: "It's built." };
export const LIMITS = { timeoutMs: 50_000, silenceMs: 50_000 };
export const INSTRUCTIONS = "You are the builder. Make the change.";

const resultSchema = z.toJSONSchema(z.object({ outcome: z.enum(["done", "question"]), summary: z.string() }));

interface Overrides {
  apiKey?: string | undefined;
  baseUrl?: string;
  factoryRoot?: string;
  agentCommand?: string | undefined;
}

/** `documented` is the `command` engine with the agent that docs/engines.md shows. */
export type Agent = keyof Engines | "documented";

/** A real engine, proxy and box, with the scripted model behind them, for the length of one test. */
export async function setUp(sandbox: Sandbox, agent: Agent, overrides: Overrides = {}) {
  const model = await startModel();
  onTestFinished(() => model.stop());
  const folder = await mkdtemp(join(tmpdir(), "factory-engine-"));
  onTestFinished(() => removeBoxFolder(folder));
  const box = await sandbox.open({ folder, owner: folder, mounts: [] });

  const command = agent === "documented" ? await documentedCommand(folder) : model.agentCommand;
  const defaults = { agentCommand: command, apiKey: model.apiKey, baseUrl: model.url };
  const { agentCommand, apiKey, baseUrl, factoryRoot } = { ...defaults, ...overrides };
  const offline = () => Promise.reject(new Error("This test has no network."));
  const proxies = createProxies({
    anthropic: { baseUrl, apiKey },
    openai: { baseUrl: `${baseUrl}/v1`, apiKey },
    resolve: offline,
    dial: offline,
  });
  const engine = createEngines({ proxies, agentCommand, factoryRoot })[
    agent === "documented" ? "command" : agent
  ];
  const cancel = new AbortController();
  onTestFinished(() => cancel.abort());

  return {
    model,
    box,
    cancel: () => cancel.abort(),
    run: (task: Partial<AgentTask> = {}) =>
      engine.run({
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

/** Grants so many requests and refuses the rest. The real meter's sums have their own tests. */
export function meterOf(requests: number, cap: Cap = "run"): Meter & { settledUsd: number } {
  let left = requests;
  const meter: ReturnType<typeof meterOf> = {
    settledUsd: 0,
    async reserve({ mostUsd }) {
      if (left-- <= 0) return { kind: "refused", cap };
      return {
        kind: "reserved",
        usd: mostUsd,
        async settle({ usd }) {
          meter.settledUsd += usd;
        },
      };
    },
  };
  return meter;
}

/** Does what the page tells an operator to do. */
async function documentedCommand(folder: string): Promise<string> {
  const page = await readFile(new URL("../../docs/engines.md", import.meta.url), "utf8");
  const [, agent = "", settings] = /### A third agent.*?```js\n(.*?)```.*?```sh\n(.*?)```/s.exec(page) ?? [];
  await writeFile(join(folder, "agent.mjs"), agent);
  const script = `${settings}[ "$FACTORY_ENGINE" = command ] && printenv FACTORY_AGENT_COMMAND`;
  return (await execa("/bin/sh", ["-c", script], { cwd: folder, extendEnv: false })).stdout;
}
