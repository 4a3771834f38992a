/** As much of Anthropic's Messages API as Claude Code needs. */
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { z } from "zod";
import { DEFAULT_USAGE, type Reply } from "./script.ts";

const textBlocks = z.array(z.looseObject({ text: z.string().optional() }));
const block = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  content: z.union([z.string(), textBlocks]).optional(),
  source: z.looseObject({ media_type: z.string() }).optional(),
});

export const messagesRequest = z.looseObject({
  model: z.string(),
  stream: z.boolean().optional(),
  system: z.union([z.string(), textBlocks]).default(""),
  messages: z.array(z.looseObject({ role: z.string(), content: z.union([z.string(), z.array(block)]) })),
  tools: z.array(z.looseObject({ name: z.string() })).default([]),
  metadata: z.looseObject({ user_id: z.string() }),
});
export type MessagesRequest = z.infer<typeof messagesRequest>;

export function imagesOf({ messages }: MessagesRequest): string[] {
  const content = messages[0]?.content ?? [];
  return typeof content === "string" ? [] : content.flatMap(({ source }) => source?.media_type ?? []);
}

export function textsOf(content: string | { text?: string | undefined }[] = []): string[] {
  return typeof content === "string" ? [content] : content.flatMap((part) => part.text ?? []);
}

export function sendReply(response: ServerResponse, request: MessagesRequest, reply: Reply): void {
  const message = messageOf(request, reply);
  if (!request.stream) {
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(message));
    return;
  }
  response.writeHead(200, { "content-type": "text/event-stream" }).end(eventsOf(message).join(""));
}

/** Starts a reply, and drops the connection in the middle of it. */
export function sendCutReply(response: ServerResponse, request: MessagesRequest): void {
  const start = eventsOf(messageOf(request, { prose: "This reply is", calls: [] })).slice(0, 3);
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(start.join(""), () => response.destroy());
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** Both vendors' clients read this shape. Only OpenAI has a `code`. */
export function sendError(response: ServerResponse, status: number, message: string, code?: string): void {
  const error = { type: ERROR_TYPES[status] ?? "api_error", message, code };
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error }));
}

function messageOf(request: MessagesRequest, { prose, calls, usage }: Reply) {
  return {
    id: `msg_${randomUUID()}`,
    type: "message",
    role: "assistant",
    model: request.model,
    content: [
      ...(prose ? [{ type: "text" as const, text: prose }] : []),
      ...calls.map((call) => ({ type: "tool_use" as const, id: `toolu_${randomUUID()}`, ...call })),
    ],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    usage: { ...DEFAULT_USAGE, ...usage },
  };
}

function eventsOf(message: ReturnType<typeof messageOf>): string[] {
  const { content, stop_reason, usage } = message;
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  return [
    event("message_start", { message: opening }),
    ...content.flatMap((part, index) => {
      const [empty, delta] =
        part.type === "text"
          ? [{ text: "" }, { type: "text_delta", text: part.text }]
          : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(part.input) }];
      return [
        event("content_block_start", { index, content_block: { ...part, ...empty } }),
        event("content_block_delta", { index, delta }),
        event("content_block_stop", { index }),
      ];
    }),
    event("message_delta", { delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } }),
    event("message_stop", {}),
  ];
}

export function event(type: string, data: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
}
