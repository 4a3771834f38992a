import type { Tokens } from "../../../core/spend.ts";
import { Refusal } from "../refusal.ts";
import type { Body } from "./body.ts";

export interface VendorSettings {
  /** A path in it is kept, for gateways. */
  baseUrl: string;
  apiKey?: string | undefined;
}

/** All that differs between vendors. */
export interface Vendor {
  /** How the names of its settings begin. */
  settings: "ANTHROPIC" | "OPENAI";
  requestHeaders: RegExp;
  credentials(apiKey: string): Record<string, string>;
  /** Refuses anything but inference. */
  callAt(method: string | undefined, path: string): Call;
}

/** One of a vendor's routes. */
export interface Call {
  /** What follows the base URL. */
  path: string;
  free?: boolean;
  /** Refuses whatever makes the vendor reach out, or has no worst case. It may change the body. */
  admit(body: Body): Terms;
  limitOutput(body: Body, tokens: number): void;
  mediaIn(part: Body): Media | undefined;
  readEvent(type: string, data: Body): Progress;
  readUsage(usage: Body): Usage | undefined;
}

/** What a request asks for. */
export interface Terms {
  outputTokens: number;
  longCache?: boolean;
  /** Multiplies every price. */
  surcharge?: number;
  /** Lines of the stream that only we asked for. */
  ownLines?: RegExp | undefined;
}

/** An image or a document: its encoded bytes, and the most that they cost. */
export interface Media {
  data: string;
  tokens: number;
}

/** What one event of a stream tells. */
export interface Progress {
  /** Some or all of the vendor's counts so far. */
  usage?: unknown;
  /** The counts cover all output so far. */
  outputCounted?: boolean;
  outputBegun?: boolean;
  answered?: boolean;
  error?: unknown;
}

export interface Usage {
  tokens: Tokens;
  /** Those of the cache writes that are kept for an hour. */
  longCacheWrite?: number;
  surcharge?: number;
}

/** These hold a tool's own data, in which any word may appear. The vendor reads it as text. */
export const TOOL_DATA: ReadonlySet<string> = new Set([
  "input",
  "input_schema",
  "input_examples",
  "arguments",
  "parameters",
  "schema",
  "output_schema",
]);
export const VENDOR_TOOLS = "Tools that run at the vendor, such as web search, are not allowed.";
export const REMOTE_MCP = "Remote MCP servers are not allowed.";
export const NOT_INLINE = "Images and documents must be sent inline.";
/** A guess: a file's size does not tell how many pages it has. */
export const DOCUMENT_TOKENS = 100_000;

export function unmetered(what: string): Refusal {
  return new Refusal(403, `${what} is not allowed, because its cost cannot be capped.`);
}

export function media(data: unknown, tokens: number): Media | undefined {
  return typeof data === "string" ? { data, tokens } : undefined;
}

export function outputLimitIn(body: Body, field: string): number | undefined {
  const limit = body[field] ?? undefined;
  if (limit === undefined || (Number.isSafeInteger(limit) && Number(limit) >= 0)) return limit as number;
  throw new Refusal(400, `\`${field}\` must be a whole number.`);
}
