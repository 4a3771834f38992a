/** What the model does in one run of an agent: the files first, then the shell text, then the answer. */
export interface Turn {
  /** Paths in the workspace. Null deletes. */
  files?: Record<string, string | null>;
  shell?: string;
  /** Claude Code only: calls of its own tools, made before the rest. */
  tools?: ToolCall[];
  result?: object;
  /** Said before the result, or instead of one. */
  prose?: string;
  /** Claude Code only: reported with each reply of the run. */
  usage?: Usage;
}

export interface ToolCall {
  name: string;
  input: object;
}

export interface Usage {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
}

/** A function can hold the run open, or act while it lasts. It is called once a run. */
export type ScriptedTurn = Turn | ((run: ModelRun) => Turn | Promise<Turn>);

/** By agent. Each new run takes the next turn, and the last one repeats. */
export type Script = Record<string, ScriptedTurn | ScriptedTurn[]>;

export interface ModelRun {
  agent: string;
  prompt: string;
  instructions: string;
  /** `performance.now()` when the run's first request arrived. */
  startedAt: number;
  /** Both streams of the turn's shell text, and what its other tool calls returned. */
  shellOutput: string;
}

export interface Started {
  run: ModelRun;
  turn: Promise<Turn>;
}

export class Director {
  readonly runs: ModelRun[] = [];
  /** What turn functions threw, such as a failed assertion. */
  readonly errors: unknown[] = [];
  readonly #turns = new Map<string, ScriptedTurn[]>();

  /** Replaces the turns of the agents named, and leaves the others. */
  script(script: Script): void {
    for (const [agent, turns] of Object.entries(script)) this.#turns.set(agent, [turns].flat());
  }

  start(instructions: string, prompt: string, startedAt: number): Started {
    const agent = /^You are the ([\w-]+)/m.exec(instructions)?.[1] ?? "unknown";
    const run = { agent, prompt, instructions, startedAt, shellOutput: "" };
    this.runs.push(run);
    return { run, turn: this.#nextTurn(run) };
  }

  async #nextTurn(run: ModelRun): Promise<Turn> {
    const turns = this.#turns.get(run.agent) ?? [];
    const turn = turns.length > 1 ? turns.shift() : turns[0];
    if (!turn) return { prose: `The script has no turn for the ${run.agent}.` };
    try {
      return typeof turn === "function" ? await turn(run) : turn;
    } catch (error) {
      this.errors.push(error);
      return { prose: `The script's turn for the ${run.agent} threw: ${error}` };
    }
  }
}
