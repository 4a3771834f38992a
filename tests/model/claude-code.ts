/** Plays a turn to real Claude Code: one reply of tool calls, if the turn has work, then the answer. */
import { RESULT_HEADING, TASK_LEAD_IN } from "../../src/adapters/engines/framing.ts";
import { type MessagesRequest, type Reply, textsOf } from "./messages.ts";
import type { Director, Started, ToolCall, Turn } from "./script.ts";
import { batched, fileCommands } from "./shell.ts";

export class ClaudeCodePlayer {
  readonly #director: Director;
  /** By the CLI's own session, so that a retried request takes no second turn. */
  readonly #started = new Map<string, Started>();

  constructor(director: Director) {
    this.#director = director;
  }

  async reply(request: MessagesRequest, arrivedAt: number): Promise<Reply> {
    const session = request.metadata.user_id;
    const started = this.#started.get(session) ?? this.#start(request, arrivedAt);
    this.#started.set(session, started);
    const turn = await started.turn;
    const work = toolCalls(turn);
    const repliesSoFar = request.messages.filter((message) => message.role === "assistant").length;
    if (work.length > 0 && repliesSoFar === 0) return { calls: work, usage: turn.usage };
    if (work.length > 0) started.run.shellOutput = toolOutput(request, work.length);
    if (!turn.result) return { prose: turn.prose ?? "Done.", calls: [], usage: turn.usage };
    const answer = { name: "StructuredOutput", input: turn.result };
    return { prose: turn.prose, calls: [answer], usage: turn.usage };
  }

  #start(request: MessagesRequest, arrivedAt: number): Started {
    const system = textsOf(request.system).at(-1) ?? "";
    const input = textsOf(request.messages[0]?.content).find((text) => text.startsWith(TASK_LEAD_IN)) ?? "";
    const instructions = system.slice(0, system.indexOf(RESULT_HEADING));
    return this.#director.start(instructions, input.slice(TASK_LEAD_IN.length), arrivedAt);
  }
}

/** A read-only agent gets these too, and the CLI's refusal shows in the run's output. */
function toolCalls({ tools = [], files, shell }: Turn): ToolCall[] {
  const commands = [...batched(fileCommands(files)), ...(shell ? [shell] : [])];
  return [...tools, ...commands.map((command) => ({ name: "Bash", input: { command } }))];
}

function toolOutput(request: MessagesRequest, calls: number): string {
  return request.messages
    .flatMap(({ content }) => (typeof content === "string" ? [] : content))
    .filter((part) => part.type === "tool_result")
    .slice(0, calls)
    .flatMap((part) => textsOf(part.content))
    .filter((text) => text !== "(Bash completed with no output)")
    .join("\n");
}
