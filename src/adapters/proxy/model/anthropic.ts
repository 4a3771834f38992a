/** What a sandbox may ask of Anthropic: inference, and nothing that makes the vendor reach out for it. */
import { Refusal } from "../refusal.ts";
import { type Body, isUsed, listOf, partsOf, typeOf } from "./body.ts";
import { NOT_INLINE, VENDOR_TOOLS, type Vendor } from "./vendor.ts";

const INFERENCE = /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/;
/** Tools that the agent runs itself. A type that we do not know may run at the vendor. */
const OWN_TOOL = /^(custom$|(bash|text_editor|memory|computer|tool_search_tool_[a-z0-9]+)_\d+$)/;
const VENDOR_TOOL = /^(web_search|web_fetch|code_execution|mcp_)/;
/** These hold a tool's own data, in which any word may appear. */
const OPAQUE_FIELDS = new Set(["input", "input_schema", "input_examples", "schema"]);

export const anthropic: Vendor = {
  settings: "ANTHROPIC",
  requestHeaders: /^(accept|user-agent|anthropic-(version|beta)|x-app|x-claude-code-.+|x-stainless-.+)$/,
  credentials: (apiKey) => ({ "x-api-key": apiKey }),
  callAt(method, path) {
    if (method !== "POST" || !INFERENCE.test(path)) {
      throw new Refusal(403, "Only POST /v1/messages and /v1/messages/count_tokens are passed on.");
    }
    return { path, admit, lastEvent: /(^|\n)event: ?message_stop\r?\n/ };
  },
};

function admit(body: Body): void {
  if (isUsed(body.mcp_servers)) throw new Refusal(403, "Remote MCP servers are not allowed.");
  if (isUsed(body.container)) throw new Refusal(403, "The vendor's containers are not allowed.");
  // At every depth, because messages can add tools and tool results can hold images.
  for (const part of partsOf(body, OPAQUE_FIELDS)) {
    const foreign = listOf(part.tools).some((tool) => !OWN_TOOL.test(typeOf(tool) || "custom"));
    if (foreign || VENDOR_TOOL.test(typeOf(part))) throw new Refusal(403, VENDOR_TOOLS);
    if (["url", "file"].includes(typeOf(part.source))) throw new Refusal(403, NOT_INLINE);
  }
}
