import { z } from "zod";
import type { BoxResult } from "../sandbox/sandbox.ts";
import type { Ending } from "./engine.ts";
import { failed, notFound, type OutputReader, parseJson, withoutEvents } from "./output.ts";

const resultEvent = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  api_error_status: z.number().nullish(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
});

/** Reads Claude Code's `stream-json` output. */
export class ClaudeStream implements OutputReader {
  #result: z.infer<typeof resultEvent> | undefined;

  read(line: string): void {
    if (line.includes('"result"')) this.#result = resultEvent.safeParse(parseJson(line)).data ?? this.#result;
  }

  ending({ exitCode, output }: BoxResult): Ending {
    const result = this.#result;
    if (!result)
      return failed(`Claude Code exited with code ${exitCode} and no result.`, withoutEvents(output));
    if (result.api_error_status === 404) return failed(notFound("ANTHROPIC_BASE_URL"));
    // A failed model call still has the subtype `success`, and an interrupted run exits with 0.
    if (result.is_error || exitCode !== 0) {
      return failed("Claude Code ended with an error.", result.result ?? result.errors?.join("\n"));
    }
    if (result.structured_output === undefined) return failed("The agent gave no result.", result.result);
    return { kind: "answered", result: result.structured_output };
  }
}
