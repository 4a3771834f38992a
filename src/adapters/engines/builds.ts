/** Finds an agent's pinned Linux build, whatever the host is. `scripts/agents.mjs` fetches missing ones. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Box, SandboxError } from "../sandbox/sandbox.ts";
import type { AgentEnd } from "./engine.ts";

export type Processor = "x64" | "arm64";

export const AGENTS = {
  claude: { title: "Claude Code", npmName: "@anthropic-ai/claude-code", version: "2.1.358" },
  codex: { title: "Codex", npmName: "@openai/codex", version: "0.177.4" },
};
type AgentName = keyof typeof AGENTS;

const FACTORY_ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** The sandbox's. Outside Linux it is in a VM, and Node may be emulated, so only the box can say. */
export async function processorOf(
  box: Box,
  host: { platform: string; arch: string } = process,
): Promise<Processor> {
  const name = host.platform === "linux" ? host.arch : await machineOf(box);
  if (name === "x64" || name === "x86_64") return "x64";
  if (name === "arm64" || name === "aarch64") return "arm64";
  throw new SandboxError(`The agents are built for x64 and arm64, and the sandbox's processor is "${name}".`);
}

/** The folder of the agent's package for that processor. */
export function findBuild(agent: AgentName, processor: Processor, root = FACTORY_ROOT): string | undefined {
  const fetched = join(root, ".cache", "agents", `${agent}-${AGENTS[agent].version}-linux-${processor}`);
  return existsSync(fetched) ? fetched : installedByNpm(agent, processor, root);
}

export function notInstalled(agent: AgentName, processor: Processor, root = FACTORY_ROOT): AgentEnd {
  const { title, version } = AGENTS[agent];
  const script = join(root, "scripts", "agents.mjs");
  const command = `node ${/^[\w@./-]+$/.test(script) ? script : JSON.stringify(script)} ${agent} ${processor}`;
  const cause = `${title} ${version} for Linux is not installed. On the worker, run \`${command}\`.`;
  return { kind: "engine-down", cause, usd: 0 };
}

async function machineOf(box: Box): Promise<string> {
  const { output } = await box.run({ argv: ["uname", "-m"], timeoutMs: 60_000, maxOutputBytes: 10_000 });
  return output.trim().slice(-100);
}

function installedByNpm(agent: AgentName, processor: Processor, root: string): string | undefined {
  const { npmName, version } = AGENTS[agent];
  try {
    const wrapper = createRequire(join(root, "package.json")).resolve(`${npmName}/package.json`);
    const manifest = createRequire(wrapper).resolve(`${npmName}-linux-${processor}/package.json`);
    // Node also looks in the folders above, where someone may have installed another version.
    const isPinned = JSON.parse(readFileSync(wrapper, "utf8")).version === version;
    return isPinned ? dirname(manifest) : undefined;
  } catch {
    return undefined;
  }
}
