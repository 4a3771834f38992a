import { z } from "zod";
import type { BoxResult } from "../sandbox/sandbox.ts";
import { estimateUsd, type Usage, usageSchema } from "./claude-cost.ts";
import type { Ending } from "./engine.ts";
import { failed, notFound, type OutputReader, parseJson, withoutEvents } from "./output.ts";

const message = z.object({ id: z.string(), model: z.string(), usage: usageSchema });

const resultEvent = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  api_error_status: z.number().nullish(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nonnegative(),
});

const event = z.discriminatedUnion("type", [
  resultEvent,
  z.object({ type: z.literal("assistant"), message }),
  z.object({
    type: z.literal("stream_event"),
    event: z.discriminatedUnion("type", [
      z.object({ type: z.literal("message_start"), message }),
      z.object({ type: z.literal("message_delta"), usage: usageSchema }),
    ]),
  }),
]);

/** Reads Claude Code's `stream-json` output. */
export class ClaudeStream implements OutputReader {
  readonly #capUsd: number;
  readonly #replies = new Map<string, { model: string; usage: Usage }>();
  #streaming: { usage: Usage } | undefined;
  #result: z.infer<typeof resultEvent> | undefined;

  constructor(capUsd: number) {
    this.#capUsd = capUsd;
  }

  read(line: string): void {
    const seen = event.safeParse(parseJson(line)).data;
    if (!seen) return;
    if (seen.type === "result") this.#result = seen;
    else if (seen.type === "assistant") this.#begin(seen.message);
    else if (seen.event.type === "message_start") this.#begin(seen.event.message);
    else if (this.#streaming) this.#streaming.usage.output_tokens = seen.event.usage.output_tokens;
  }

  ending({ exitCode, output }: BoxResult): Ending {
    const result = this.#result;
    if (!result)
      return failed(`Claude Code exited with code ${exitCode} and no result.`, withoutEvents(output));
    if (result.subtype === "error_max_budget_usd") {
      return { kind: "over-limit", cause: `The run used up its $${this.#capUsd.toFixed(2)}.` };
    }
    if (result.api_error_status === 404) return notFound("ANTHROPIC_BASE_URL");
    // A failed model call still has the subtype `success`, and an interrupted run exits with 0.
    if (result.is_error || exitCode !== 0) {
      return failed("Claude Code ended with an error.", result.result ?? result.errors?.join("\n"));
    }
    if (result.structured_output === undefined) return failed("The agent gave no result.", result.result);
    return { kind: "answered", result: result.structured_output };
  }

  usd(): number {
    if (this.#result?.total_cost_usd) return this.#result.total_cost_usd;
    return [...this.#replies.values()].reduce((sum, { model, usage }) => sum + estimateUsd(model, usage), 0);
  }

  /** The CLI repeats a reply's opening figures with each of its blocks. */
  #begin(reply: z.infer<typeof message>): void {
    if (this.#replies.has(reply.id)) return;
    this.#replies.set(reply.id, reply);
    this.#streaming = reply;
  }
}
