/** What a sandbox may ask of OpenAI: inference on what the request holds, and nothing that the vendor keeps. */
import { Refusal } from "../refusal.ts";
import { type Body, isRecord, isUsed, listOf, partsOf, recordOf, typeOf } from "./body.ts";
import {
  DOCUMENT_TOKENS,
  type Media,
  media,
  NOT_INLINE,
  REMOTE_MCP,
  TOOL_DATA,
  unmetered,
  VENDOR_TOOLS,
} from "./vendor.ts";

/** Tools that the agent runs itself. A type that we do not know may run at the vendor. */
const OWN_TOOL = /^(function|custom|namespace|local_shell|apply_patch)$/;
/** These search the web with no tool in the request. */
const SEARCHING_MODEL = /search|:online/i;
/** Each brings in input that we cannot see. */
const STORED = ["previous_response_id", "conversation", "prompt"];
/** Each works on after the run, or is billed beyond the output limit or at prices of its own. */
const UNBOUNDED = ["background", "context_management", "multi_agent", "prediction", "audio"];
/** Other services that speak this protocol have tiers of their own. */
const OPENAI_MODEL = /^(gpt-\d|o\d)/;
const IMAGE_TOKENS = 12_000;

export function admitInference(body: Body): void {
  const stored = STORED.find((field) => isUsed(body[field]));
  if (stored) throw new Refusal(403, `\`${stored}\` is not allowed. Send the whole conversation each time.`);
  if (isUsed(body.web_search_options) || SEARCHING_MODEL.test(String(body.model))) {
    throw new Refusal(403, VENDOR_TOOLS);
  }
  const dear = dearOption(body);
  if (dear) throw unmetered(dear);
  // At every depth, because input items can add tools and tool results can hold images.
  // Only at the top is `input` the conversation.
  for (const part of partsOf([body, body.input], TOOL_DATA)) admitPart(part);
  // Left open, the tier is the project's, which may be a dearer one.
  if (body.service_tier !== "flex" && OPENAI_MODEL.test(String(body.model))) body.service_tier = "default";
}

function dearOption(body: Body): string | undefined {
  const unbounded = UNBOUNDED.find((field) => isUsed(body[field]));
  if (unbounded) return `\`${unbounded}\``;
  if ((body.n ?? 1) !== 1) return "More than one choice (`n`)";
  const tier: unknown = body.service_tier ?? "auto";
  if (tier !== "auto" && tier !== "default" && tier !== "flex") return "That `service_tier`";
  const { mode, experimental } = recordOf(body.reasoning);
  if ((mode ?? "standard") !== "standard" || isUsed(experimental)) return "That mode of reasoning";
  if ((recordOf(body.prompt_cache_options).ttl ?? "30m") !== "30m") return "A longer life for the cache";
  return undefined;
}

function admitPart(part: Body): void {
  const tools = listOf(part.tools);
  if (tools.some((tool) => typeOf(tool) === "mcp")) throw new Refusal(403, REMOTE_MCP);
  if (!tools.every(isOwnTool)) throw new Refusal(403, VENDOR_TOOLS);
  if (isUsed(part.file_id) || isUsed(part.file_url) || isRemote(part.image_url)) {
    throw new Refusal(403, NOT_INLINE);
  }
  if (part.type === "item_reference") throw unmetered("A stored item");
  if (/^(input_)?(audio|video)/.test(typeOf(part))) throw unmetered("Sound or video");
}

function isOwnTool(tool: unknown): boolean {
  const { type, environment, execution } = recordOf(tool);
  if (type === "shell") return typeOf(environment) === "local";
  if (type === "tool_search") return execution === "client";
  return OWN_TOOL.test(typeOf(tool));
}

function isRemote(image: unknown): boolean {
  const url = isRecord(image) ? image.url : image;
  return isUsed(url) && !(typeof url === "string" && url.startsWith("data:"));
}

export function mediaIn(part: Body): Media | undefined {
  if (part.type === "input_image") return media(part.image_url, IMAGE_TOKENS);
  if (part.type === "image_url") return media(recordOf(part.image_url).url, IMAGE_TOKENS);
  return media(part.file_data, DOCUMENT_TOKENS);
}
