/** A vendor on loopback that answers as a test tells it to, in any of the three protocols. */
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { ModelSettings } from "../../src/adapters/proxy/model-routes.ts";
import type { Meter } from "../../src/core/spend.ts";
import { type Call, openProxy, serve } from "./harness.ts";

export const KEY = "the-real-key-0123456789";
export const STREAM = { "content-type": "text/event-stream" };

export type Sent = Record<string, unknown>;
export type Answer = (response: ServerResponse, body: Sent) => void;

export async function vendor(answer: Answer, more: Partial<ModelSettings> = {}) {
  const seen: { path: string | undefined; headers: IncomingHttpHeaders; body: Sent }[] = [];
  const { url, server } = await serve(async (request, response) => {
    const body = JSON.parse(await text(request));
    seen.push({ path: request.url, headers: request.headers, body });
    answer(response, body);
  });
  const settings = {
    anthropic: { baseUrl: url, apiKey: KEY },
    openai: { baseUrl: `${url}/v1`, apiKey: KEY },
  };
  return { seen, server, open: (meter?: Meter) => openProxy({ ...settings, ...more }, { meter }) };
}

function post(path: string, body: object): Call {
  return { method: "POST", path, body: JSON.stringify(body) };
}

/** The models and limits are those that the pinned engines send. */
export function messages(fields: object = {}): Call {
  return post("/anthropic/v1/messages", { model: "claude-opus-5-6", max_tokens: 128_000, ...fields });
}

export function responses(fields: object = {}): Call {
  return post("/openai/v1/responses", { model: "gpt-6.3-astra", ...fields });
}

export function chat(fields: object = {}): Call {
  return post("/openai/v1/chat/completions", { model: "gpt-4o", ...fields });
}

export function event(type: string, data: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
}

export function chunk(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function streams(...events: string[]): Answer {
  return (response) => response.writeHead(200, STREAM).end(events.join(""));
}

export function reports(usage: object): Answer {
  return (response) => response.end(JSON.stringify({ usage }));
}
