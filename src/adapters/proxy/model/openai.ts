/** OpenAI's two protocols, and how their replies tell their cost. */
import { z } from "zod";
import { Refusal } from "../refusal.ts";
import { isUsed, listOf, recordOf } from "./body.ts";
import { admitInference, mediaIn } from "./openai-request.ts";
import { type Call, outputLimitIn, type Usage, type Vendor } from "./vendor.ts";

const MOST_OUTPUT_TOKENS = 128_000;
/** Chat completions refuse a limit above the model's own, and this is GPT-4o's. */
const DEFAULT_CHAT_TOKENS = 16_384;
const CHAT_LIMITS = ["max_completion_tokens", "max_tokens"];
/** An agent that did not ask for usage may not expect a chunk with no choices. */
const USAGE_CHUNK = /^data:(?=.*"choices": ?\[\])(?=.*"usage": ?\{).*\r?\n/gm;

const responses: Call = {
  path: "/responses",
  admit(body) {
    admitInference(body);
    body.store = false;
    return { outputTokens: outputLimitIn(body, "max_output_tokens") ?? MOST_OUTPUT_TOKENS };
  },
  limitOutput(body, tokens) {
    body.max_output_tokens = tokens;
  },
  mediaIn,
  readEvent(type, data) {
    const { usage, error } = recordOf(data.response);
    switch (type) {
      case "response.output_item.added":
        return { outputBegun: true };
      case "response.completed":
      case "response.incomplete":
        return { usage, outputCounted: true, answered: true };
      case "response.failed":
        return { usage, outputCounted: true, error: recordOf(error) };
      case "error":
        return { error: data.error ?? data };
      default:
        return {};
    }
  },
  readUsage: (usage) => readUsage(usage.input_tokens, usage.input_tokens_details, usage.output_tokens),
};

const chatCompletions: Call = {
  path: "/chat/completions",
  admit(body) {
    admitInference(body);
    if (isUsed(body.store)) body.store = false;
    const options = recordOf(body.stream_options);
    if (isUsed(body.stream)) body.stream_options = { ...options, include_usage: true };
    const limits = CHAT_LIMITS.flatMap((field) => outputLimitIn(body, field) ?? []);
    return {
      outputTokens: limits.length > 0 ? Math.min(...limits) : DEFAULT_CHAT_TOKENS,
      ownLines: options.include_usage === true ? undefined : USAGE_CHUNK,
    };
  },
  limitOutput(body, tokens) {
    // Newer models refuse the old name, and other services know only that one.
    const given = CHAT_LIMITS.filter((field) => isUsed(body[field]));
    for (const field of given.length > 0 ? given : ["max_completion_tokens"]) body[field] = tokens;
  },
  mediaIn,
  readEvent(type, { usage, choices, error }) {
    // Some services count as they go, so only the end of the stream makes a count the last one.
    if (type === "[DONE]") return { answered: true, outputCounted: true };
    return { usage, outputBegun: listOf(choices).length > 0, error: error ?? undefined };
  },
  readUsage: (usage) => readUsage(usage.prompt_tokens, usage.prompt_tokens_details, usage.completion_tokens),
};

export const openai: Vendor = {
  settings: "OPENAI",
  requestHeaders:
    /^(accept|user-agent|openai-beta|originator|(session|thread)[-_]id|x-client-request-id|x-(codex|openai|stainless)-.+)$/,
  credentials: (apiKey) => ({ authorization: `Bearer ${apiKey}` }),
  callAt(method, path) {
    const call = [responses, chatCompletions].find((known) => `/v1${known.path}` === path);
    if (call && method === "POST") return call;
    throw new Refusal(403, "Only POST /v1/responses and /v1/chat/completions are passed on.");
  },
};

const count = z.int().nonnegative();
const usageSchema = z.object({
  all: count,
  output: count,
  details: z.object({ cached_tokens: count.nullish(), cache_write_tokens: count.nullish() }).optional(),
});

/** Unlike Anthropic's, the count of input includes what was read from the cache and written to it. */
function readUsage(all: unknown, details: unknown, output: unknown): Usage | undefined {
  const usage = usageSchema.safeParse({ all, details, output }).data;
  if (!usage) return undefined;
  const cacheRead = usage.details?.cached_tokens ?? 0;
  const cacheWrite = usage.details?.cache_write_tokens ?? 0;
  const input = Math.max(0, usage.all - cacheRead - cacheWrite);
  return { tokens: { input, cacheRead, cacheWrite, output: usage.output } };
}
