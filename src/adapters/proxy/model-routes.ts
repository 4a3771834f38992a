/** The part of a run's proxy that leads to the model. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { PROXY_URL } from "../sandbox/sandbox.ts";
import { AnthropicRoute, type AnthropicSettings } from "./anthropic.ts";
import { ModelHealth, type ModelStatus } from "./model-health.ts";
import { Refusal } from "./refusal.ts";

export interface ModelSettings {
  anthropic: AnthropicSettings;
}

export interface ModelAccess {
  /** False for a repository's commands. */
  model: boolean;
}

/** What an engine may know of the routes. */
export interface ModelView {
  /** The model's base URL, as seen from the sandbox. */
  anthropicUrl: string;
  model: ModelStatus;
}

export interface ModelRoutes {
  view: ModelView;
  handle(url: URL, request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

const ANTHROPIC_PATH = "/anthropic";

export function openModelRoutes(settings: ModelSettings, access: ModelAccess): ModelRoutes {
  const health = new ModelHealth();
  const anthropic = access.model ? new AnthropicRoute(settings.anthropic, health) : undefined;
  return {
    view: { anthropicUrl: PROXY_URL + ANTHROPIC_PATH, model: health },
    async handle(url, request, response) {
      if (!anthropic) throw new Refusal(403, "This command may not use the model.");
      if (!url.pathname.startsWith(`${ANTHROPIC_PATH}/`)) throw new Refusal(403, "There is no such route.");
      return anthropic.handle(url.pathname.slice(ANTHROPIC_PATH.length) + url.search, request, response);
    },
    close: async () => anthropic?.close(),
  };
}
