import { z } from "zod";
import type { BoxResult } from "../sandbox/sandbox.ts";
import type { AgentTask, Ending } from "./engine.ts";
import { failed, notFound, type OutputReader, parseJson, withoutEvents } from "./output.ts";
import { parseStrictAnswer } from "./strict-schema.ts";

/** Events of the type `error` are left out, because they may be mere warnings. */
const event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({ type: z.literal("turn.completed") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

/** Reads the output of `codex exec --json`. */
export class CodexStream implements OutputReader {
  readonly #schema: AgentTask["resultSchema"];
  #lastMessage = "";
  #completed = false;
  #error: string | undefined;

  constructor(schema: AgentTask["resultSchema"]) {
    this.#schema = schema;
  }

  read(line: string): void {
    const seen = event.safeParse(parseJson(line)).data;
    if (seen?.type === "item.completed") this.#lastMessage = seen.item.text;
    if (seen?.type === "turn.completed") this.#completed = true;
    if (seen?.type === "turn.failed") this.#error = seen.error.message;
  }

  ending({ exitCode, output }: BoxResult): Ending {
    if (this.#error?.startsWith("unexpected status 404")) return failed(notFound("OPENAI_BASE_URL"));
    if (this.#error !== undefined) return failed("Codex ended with an error.", this.#error);
    if (!this.#completed || exitCode !== 0) {
      return failed(`Codex exited with code ${exitCode} and no result.`, withoutEvents(output));
    }
    // Codex checks nothing itself, and a gateway may ignore the schema.
    const answer = parseJson(this.#lastMessage);
    if (answer === undefined) return failed("The agent gave no result.", this.#lastMessage);
    const parsed = parseStrictAnswer(this.#schema, answer);
    if (parsed.success) return { kind: "answered", result: parsed.data };
    return failed(
      `The result has the wrong shape. ${z.prettifyError(parsed.error).slice(0, 500).toWellFormed()}`,
    );
  }
}
