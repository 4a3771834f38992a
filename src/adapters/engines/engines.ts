import type { Proxies } from "../proxy/proxy.ts";
import { claudeEngine } from "./claude.ts";
import { codexEngine } from "./codex.ts";
import { commandEngine } from "./command.ts";
import type { Engine } from "./engine.ts";

export interface EngineSettings {
  proxies: Proxies;
  /** `FACTORY_AGENT_COMMAND`. */
  agentCommand?: string | undefined;
}

export interface Engines {
  claude: Engine;
  codex: Engine;
  command: Engine;
}

export function createEngines({ proxies, agentCommand }: EngineSettings): Engines {
  return {
    claude: claudeEngine(proxies),
    codex: codexEngine(proxies),
    command: commandEngine(proxies, agentCommand),
  };
}
