import type { Proxies } from "../proxy/proxy.ts";
import { failed, type OutputReader, runAgent } from "./agent-process.ts";
import type { Engine } from "./engine.ts";
import { commandInput } from "./framing.ts";

/** Plugs in any agent that reads a prompt and prints a line of JSON. */
export function commandEngine(proxies: Proxies, agentCommand: string | undefined): Engine {
  return {
    async run(task) {
      if (!agentCommand?.trim()) {
        const cause = "The command engine has no command. Set FACTORY_AGENT_COMMAND.";
        return { kind: "engine-down", cause, usd: 0 };
      }
      const command = { argv: ["sh", "-c", agentCommand], stdin: commandInput(task), env: task.env };
      return runAgent(proxies, task, { command, reader: lastLineReader() });
    },
  };
}

function lastLineReader(): OutputReader {
  let last = "";
  return {
    read(line) {
      last = line.trim() || last;
    },
    ending({ exitCode, output }) {
      if (exitCode !== 0) return failed(`The agent exited with code ${exitCode}.`, output);
      const result = parseObject(last);
      return result
        ? { kind: "answered", result }
        : failed("The agent's last line is not a JSON object.", output);
    },
    usd: () => 0,
  };
}

function parseObject(line: string): object | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
