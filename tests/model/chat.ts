/** OpenAI's Chat Completions, not streamed, for an agent whose one tool is `shell`. */
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { z } from "zod";
import { textsOf } from "./messages.ts";
import { openaiTokens } from "./responses.ts";
import { answerInText, type Director, type Reply, unframed } from "./script.ts";
import { commandsOf } from "./shell.ts";

const part = z.looseObject({
  text: z.string().optional(),
  image_url: z.object({ url: z.string() }).optional(),
});

export const chatRequest = z.looseObject({
  model: z.string(),
  messages: z.array(
    z.looseObject({ role: z.string(), content: z.union([z.string(), z.array(part)]).nullable() }),
  ),
  tools: z.array(z.looseObject({})).default([]),
  prompt_cache_key: z.string(),
});
type ChatRequest = z.infer<typeof chatRequest>;

export async function replyToChat(
  director: Director,
  request: ChatRequest,
  startedAt: number,
): Promise<Reply> {
  const first = request.messages[0]?.content ?? [];
  const parts = typeof first === "string" ? [] : first;
  const images = parts.flatMap(({ image_url }) => image_url?.url.match(/^data:([^;]+)/)?.[1] ?? []);
  const started = director.start(
    { ...unframed(textsOf(first)), images, startedAt },
    request.prompt_cache_key,
  );
  const turn = await started.turn;
  const calls = commandsOf(turn).map((command) => ({ name: "shell", input: { command } }));
  const outputs = request.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  if (outputs.length < calls.length) return { calls, usage: turn.usage };
  started.run.shellOutput = outputs.join("").trimEnd();
  return answerInText(turn);
}

export function sendChatReply(response: ServerResponse, request: ChatRequest, reply: Reply): void {
  const { input, output, details } = openaiTokens(reply.usage);
  const calls = reply.calls.map((call) => ({
    id: `call_${randomUUID()}`,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.input) },
  }));
  const message = { role: "assistant", content: reply.prose ?? null, ...(calls[0] && { tool_calls: calls }) };
  const completion = {
    object: "chat.completion",
    model: request.model,
    choices: [{ index: 0, message, finish_reason: calls[0] ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: input, prompt_tokens_details: details, completion_tokens: output },
  };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(completion));
}
