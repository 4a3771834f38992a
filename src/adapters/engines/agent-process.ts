/** What all engines share: a proxy that lives as long as the agent, and one way to judge its end. */
import type { ModelStatus } from "../proxy/model-health.ts";
import type { Proxies } from "../proxy/proxy.ts";
import type { BoxCommand, BoxResult } from "../sandbox/sandbox.ts";
import type { AgentEnd, AgentTask, Ending } from "./engine.ts";

export interface AgentProcess {
  command: Pick<BoxCommand, "argv" | "stdin" | "env" | "mounts">;
  reader: OutputReader;
}

/** Understands one engine's standard output. */
export interface OutputReader {
  read(line: string): void;
  /** What the output says, for an agent that exited by itself. */
  ending(exited: BoxResult): Ending;
  usd(): number;
}

/** Agents refuse to start without a key. The proxy ignores this one. */
const DUMMY_KEY = "factory-proxy";
/** This only stops a runaway: Claude Code prints about 300 bytes for each few tokens of a reply. */
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const QUOTED_CHARACTERS = 500;

export async function runAgent(proxies: Proxies, task: AgentTask, agent: AgentProcess): Promise<AgentEnd> {
  if (task.signal.aborted) return { kind: "cancelled", usd: 0 };
  const { command, reader } = agent;
  const proxy = await proxies.open({ ...task.egress, model: true });
  try {
    const result = await task.box.run({
      ...command,
      env: {
        ...proxy.env,
        ...command.env,
        FACTORY_AGENT: task.agent,
        ANTHROPIC_BASE_URL: proxy.anthropicUrl,
        ANTHROPIC_API_KEY: DUMMY_KEY,
      },
      mounts: [...proxy.mounts, ...(command.mounts ?? [])],
      readOnlyWorkspace: task.readOnly,
      proxySocket: proxy.socket,
      timeoutMs: task.limits.timeoutMs,
      silenceMs: task.limits.silenceMs,
      maxOutputBytes: MAX_OUTPUT_BYTES,
      onStdoutLine: (line) => reader.read(line),
      signal: AbortSignal.any([task.signal, proxy.model.down]),
    });
    return {
      ...judge(task, result, reader, proxy.model),
      usd: reader.usd(),
      refusedHosts: proxy.refusedHosts(),
    };
  } finally {
    await proxy.close();
  }
}

function judge(task: AgentTask, result: BoxResult, reader: OutputReader, model: ModelStatus): Ending {
  if (task.signal.aborted) return { kind: "cancelled" };
  const ending = endingOf(task, result, reader);
  if (ending.kind === "answered" || !model.failure) return ending;
  if (ending.kind === "over-limit" && model.hasAnswered) return ending;
  return { kind: "engine-down", cause: model.failure.cause, retryAfterMs: model.failure.retryAfterMs };
}

function endingOf({ limits }: AgentTask, result: BoxResult, reader: OutputReader): Ending {
  switch (result.ended) {
    case "exited":
      return reader.ending(result);
    case "timeout":
      return { kind: "over-limit", cause: `The run used up its ${duration(limits.timeoutMs)}.` };
    case "silence":
      return { kind: "failed", cause: `The agent was silent for ${duration(limits.silenceMs)}.` };
    case "output":
      return { kind: "failed", cause: "The agent printed more than 256 MiB." };
    case "cancelled":
      return { kind: "cancelled" };
  }
}

function duration(ms: number): string {
  const [amount, unit] = ms >= 60_000 ? [ms / 60_000, "minute"] : [ms / 1000, "second"];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(amount);
}

/** A failure, with the end of what the agent said. That text is untrusted. */
export function failed(cause: string, said = ""): Ending {
  const quoted = said.trim().slice(-QUOTED_CHARACTERS).toWellFormed();
  return { kind: "failed", cause: quoted ? `${cause} It said: ${quoted}` : cause };
}
