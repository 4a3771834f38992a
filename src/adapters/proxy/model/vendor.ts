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
  /** Refuses whatever makes the vendor reach out, or work on, for the sandbox. */
  admit(body: Body): void;
  lastEvent: RegExp;
}

export const VENDOR_TOOLS = "Tools that run at the vendor, such as web search, are not allowed.";
export const NOT_INLINE = "Images and documents must be sent inline.";
