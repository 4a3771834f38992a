/** What a sandbox may ask of the model: inference, and nothing that makes the vendor reach out for it. */
import type { IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import getRawBody from "raw-body";
import { Refusal } from "./refusal.ts";

/** The vendor's own limit. */
const MAX_BODY_BYTES = 32 * 1024 * 1024;
const INFERENCE = /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/;
/** Tools that the agent runs itself. A type that we do not know may run at the vendor. */
const OWN_TOOL = /^(custom$|(bash|text_editor|memory|computer|tool_search_tool_[a-z0-9]+)_\d+$)/;
const VENDOR_TOOL = /^(web_search|web_fetch|code_execution|mcp_)/;
/** These hold a tool's own data, in which any word may appear. */
const OPAQUE_FIELDS = new Set(["input", "input_schema", "input_examples", "schema"]);

/** Gives the body written out anew, so that the vendor cannot parse it differently than we did. */
export async function readInference(path: string, request: IncomingMessage): Promise<string> {
  if (request.method !== "POST" || !INFERENCE.test(path)) {
    throw new Refusal(403, "Only POST /v1/messages and /v1/messages/count_tokens are passed on.");
  }
  const body = await readJson(request);
  if (!isRecord(body) || Array.isArray(body)) throw new Refusal(400, "The body must be a JSON object.");
  if (isUsed(body.mcp_servers)) throw new Refusal(403, "Remote MCP servers are not allowed.");
  if (isUsed(body.container)) throw new Refusal(403, "The vendor's containers are not allowed.");
  refuseVendorWork(body);
  return JSON.stringify(body);
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  let text: string;
  try {
    text = await getRawBody(request, { limit: MAX_BODY_BYTES, encoding: "utf8" });
  } catch {
    // A client that is still sending would not read our answer. One that has gone makes this throw.
    await finished(request.resume());
    throw new Refusal(413, "The request is larger than 32 MiB.");
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(400, "The body is not JSON.");
  }
}

/** Looks at every depth, because messages can add tools and tool results can hold images. */
function refuseVendorWork(value: unknown): void {
  if (!isRecord(value)) return;
  const tools: unknown[] = Array.isArray(value.tools) ? value.tools : [];
  if (VENDOR_TOOL.test(typeOf(value)) || tools.some((tool) => !OWN_TOOL.test(typeOf(tool) || "custom"))) {
    throw new Refusal(403, "Tools that run at the vendor, such as web search, are not allowed.");
  }
  if (["url", "file"].includes(typeOf(value.source))) {
    throw new Refusal(403, "Images and documents must be sent inline.");
  }
  for (const [field, child] of Object.entries(value)) {
    if (!OPAQUE_FIELDS.has(field)) refuseVendorWork(child);
  }
}

function typeOf(value: unknown): string {
  return isRecord(value) && typeof value.type === "string" ? value.type : "";
}

function isUsed(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== undefined && value !== null;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
