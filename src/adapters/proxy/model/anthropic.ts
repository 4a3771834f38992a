/** What a sandbox may ask of Anthropic, and how its replies tell their cost. */
import { z } from "zod";
import { Refusal } from "../refusal.ts";
import { type Body, isUsed, listOf, partsOf, recordOf, typeOf } from "./body.ts";
import {
  DOCUMENT_TOKENS,
  type Media,
  media,
  NOT_INLINE,
  outputLimitIn,
  type Progress,
  REMOTE_MCP,
  type Terms,
  TOOL_DATA,
  type Usage,
  unmetered,
  VENDOR_TOOLS,
  type Vendor,
} from "./vendor.ts";

const INFERENCE = /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/;
/** Tools that the agent runs itself. A type that we do not know may run at the vendor. */
const OWN_TOOL = /^(custom$|(bash|text_editor|memory|computer)_\d+$)/;
const VENDOR_TOOL = /^(web_search|web_fetch|code_execution|mcp_)/;
/** The vendor scales larger images down. */
const IMAGE_TOKENS = 5000;
const US_ONLY_SURCHARGE = 1.1;
const LEAST_THINKING_TOKENS = 1024;

export const anthropic: Vendor = {
  settings: "ANTHROPIC",
  requestHeaders: /^(accept|user-agent|anthropic-(version|beta)|x-app|x-claude-code-.+|x-stainless-.+)$/,
  credentials: (apiKey) => ({ "x-api-key": apiKey }),
  callAt(method, path) {
    if (method !== "POST" || !INFERENCE.test(path)) {
      throw new Refusal(403, "Only POST /v1/messages and /v1/messages/count_tokens are passed on.");
    }
    const free = path.includes("/count_tokens");
    return { path, free, admit, limitOutput, mediaIn, readEvent, readUsage };
  },
};

function admit(body: Body): Terms {
  if (isUsed(body.mcp_servers)) throw new Refusal(403, REMOTE_MCP);
  if (isUsed(body.container)) throw new Refusal(403, "The vendor's containers are not allowed.");
  if ((body.speed ?? "standard") !== "standard") throw unmetered("Fast mode");
  if (listOf(recordOf(body.context_management).edits).some((edit) => typeOf(edit).startsWith("compact"))) {
    throw unmetered("Compaction at the vendor");
  }
  // It would have a second model answer, at its own price. The request is as good without it.
  delete body.fallbacks;
  let longCache = false;
  // At every depth, because messages can add tools and tool results can hold images.
  for (const part of partsOf(body, TOOL_DATA)) {
    const foreign = listOf(part.tools).some((tool) => !OWN_TOOL.test(typeOf(tool) || "custom"));
    if (foreign || VENDOR_TOOL.test(typeOf(part))) throw new Refusal(403, VENDOR_TOOLS);
    if (["url", "file"].includes(typeOf(part.source))) throw new Refusal(403, NOT_INLINE);
    longCache ||= (recordOf(part.cache_control).ttl ?? "5m") !== "5m";
  }
  const outputTokens = outputLimitIn(body, "max_tokens") ?? Number.POSITIVE_INFINITY;
  return { outputTokens, longCache, surcharge: surchargeIn(body.inference_geo) };
}

function limitOutput(body: Body, tokens: number): void {
  body.max_tokens = tokens;
  const thinking = recordOf(body.thinking);
  // The vendor refuses a thinking budget that leaves no room for an answer.
  if (Number(thinking.budget_tokens) >= tokens) {
    thinking.budget_tokens = Math.max(LEAST_THINKING_TOKENS, Math.floor(tokens * 0.75));
  }
}

function mediaIn(part: Body): Media | undefined {
  const { type, data } = recordOf(part.source);
  return type === "base64" ? media(data, part.type === "image" ? IMAGE_TOKENS : DOCUMENT_TOKENS) : undefined;
}

function readEvent(type: string, data: Body): Progress {
  switch (type) {
    case "message_start":
      return { usage: recordOf(data.message).usage };
    case "content_block_start":
      return { outputBegun: true };
    case "message_delta":
      return { usage: data.usage, outputCounted: typeof recordOf(data.usage).output_tokens === "number" };
    case "message_stop":
      return { answered: true };
    case "error":
      return { error: recordOf(data.error) };
    default:
      return {};
  }
}

const count = z.int().nonnegative();
const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count.default(0),
  cache_creation_input_tokens: count.default(0),
  cache_creation: z.object({ ephemeral_1h_input_tokens: count.nullish() }).optional(),
});

function readUsage(reported: Body): Usage | undefined {
  const usage = usageSchema.safeParse(reported).data;
  if (!usage) return undefined;
  return {
    tokens: {
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
    },
    longCacheWrite: usage.cache_creation?.ephemeral_1h_input_tokens ?? 0,
    surcharge: surchargeIn(reported.inference_geo),
  };
}

function surchargeIn(region: unknown): number {
  return region === "us" ? US_ONLY_SURCHARGE : 1;
}
