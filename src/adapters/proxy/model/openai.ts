/** What a sandbox may ask of OpenAI: inference on what the request holds, and nothing that the vendor keeps. */
import { Refusal } from "../refusal.ts";
import { type Body, isRecord, isUsed, listOf, partsOf, typeOf } from "./body.ts";
import { NOT_INLINE, VENDOR_TOOLS, type Vendor } from "./vendor.ts";

/** Tools that the agent runs itself. A type that we do not know may run at the vendor. */
const OWN_TOOL = /^(function|custom|namespace|local_shell|apply_patch|tool_search)$/;
/** These hold a tool's own data, in which any word may appear. */
const OPAQUE_FIELDS = new Set(["parameters", "schema", "output_schema", "arguments"]);
/** Each brings in input that we cannot see, or lets work go on after the run. */
const STORED = ["previous_response_id", "conversation", "prompt", "background"];

export const openai: Vendor = {
  settings: "OPENAI",
  requestHeaders:
    /^(accept|user-agent|openai-beta|originator|(session|thread)[-_]id|x-client-request-id|x-(codex|openai|stainless)-.+)$/,
  credentials: (apiKey) => ({ authorization: `Bearer ${apiKey}` }),
  callAt(method, path) {
    if (method === "POST" && path === "/v1/responses") {
      return { path: "/responses", admit, lastEvent: /"type": ?"response\.(completed|incomplete)"/ };
    }
    if (method === "POST" && path === "/v1/chat/completions") {
      return { path: "/chat/completions", admit, lastEvent: /(^|\n)data: ?\[DONE\]/ };
    }
    throw new Refusal(403, "Only POST /v1/responses and /v1/chat/completions are passed on.");
  },
};

function admit(body: Body): void {
  const stored = STORED.find((field) => isUsed(body[field]));
  if (stored) throw new Refusal(403, `\`${stored}\` is not allowed. Send the whole conversation each time.`);
  if (isUsed(body.web_search_options)) throw new Refusal(403, VENDOR_TOOLS);
  // At every depth, because input items can add tools and tool results can hold images.
  for (const part of partsOf(body, OPAQUE_FIELDS)) {
    const tools = listOf(part.tools);
    if (tools.some((tool) => typeOf(tool) === "mcp")) {
      throw new Refusal(403, "Remote MCP servers are not allowed.");
    }
    if (!tools.every(isOwnTool)) throw new Refusal(403, VENDOR_TOOLS);
    if (isUsed(part.file_id) || isUsed(part.file_url) || isRemote(part.image_url)) {
      throw new Refusal(403, NOT_INLINE);
    }
  }
}

function isOwnTool(tool: unknown): boolean {
  if (isRecord(tool) && tool.type === "shell") return typeOf(tool.environment) === "local";
  return OWN_TOOL.test(typeOf(tool));
}

function isRemote(image: unknown): boolean {
  const url = isRecord(image) ? image.url : image;
  return isUsed(url) && !(typeof url === "string" && url.startsWith("data:"));
}
