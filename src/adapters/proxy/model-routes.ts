/** The part of a run's proxy that leads to the model. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Meter } from "../../core/spend.ts";
import { PROXY_URL } from "../sandbox/sandbox.ts";
import { anthropic } from "./model/anthropic.ts";
import { openai } from "./model/openai.ts";
import { ModelRoute } from "./model/route.ts";
import type { VendorSettings } from "./model/vendor.ts";
import { ModelHealth, type ModelStatus } from "./model-health.ts";
import { Refusal } from "./refusal.ts";

export interface ModelSettings {
  anthropic: VendorSettings;
  /** Its base URL includes the version, as OpenAI's clients expect: `https://api.openai.com/v1`. */
  openai?: VendorSettings | undefined;
}

export interface ModelAccess {
  /** False for a repository's commands. */
  model: boolean;
  /** Without one, spend is counted but not capped. */
  meter?: Meter | undefined;
}

/** What an engine may know of the routes. */
export interface ModelView {
  /** The model's base URL, as seen from the sandbox. */
  anthropicUrl: string;
  /** Ends in `/v1`, so it can be `OPENAI_BASE_URL` as it is. */
  openaiUrl: string;
  model: ModelStatus;
}

export interface ModelRoutes {
  view: ModelView;
  handle(url: URL, request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

const NO_OPENAI: VendorSettings = { baseUrl: "" };

export function openModelRoutes(settings: ModelSettings, access: ModelAccess): ModelRoutes {
  const health = new ModelHealth();
  const routes = new Map([
    ["anthropic", new ModelRoute(anthropic, settings.anthropic, health)],
    ["openai", new ModelRoute(openai, settings.openai ?? NO_OPENAI, health)],
  ]);
  return {
    view: { anthropicUrl: `${PROXY_URL}/anthropic`, openaiUrl: `${PROXY_URL}/openai/v1`, model: health },
    async handle(url, request, response) {
      if (!access.model) throw new Refusal(403, "This command may not use the model.");
      const [, vendor = "", ...path] = url.pathname.split("/");
      const route = routes.get(vendor);
      if (!route) throw new Refusal(403, "There is no such route.");
      return route.handle(`/${path.join("/")}${url.search}`, request, response);
    },
    async close() {
      for (const route of routes.values()) route.close();
    },
  };
}
