/** A scripted stand-in for the model. One script drives real Claude Code and the cheap shell agent. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { ClaudeCodePlayer } from "./claude-code.ts";
import { type MessagesRequest, messagesRequest, sendCutReply, sendError, sendReply } from "./messages.ts";
import { Director, type ModelRun, type Script } from "./script.ts";
import { AGENT_COMMAND, replyToShellAgent, SHELL_MODEL } from "./shell-agent.ts";

export type { ModelRun, Script, ScriptedTurn, Turn } from "./script.ts";

export interface Model {
  /** For `ANTHROPIC_BASE_URL`. */
  url: string;
  /** For `ANTHROPIC_API_KEY`. Any other key gets a 401. */
  apiKey: string;
  /** For `FACTORY_AGENT_COMMAND`. It needs `curl` in the sandbox. */
  agentCommand: string;
  runs: ModelRun[];
  /** Refused and failed ones too. */
  requests: ModelRequest[];
  script(script: Script): void;
  /** A request that fails takes no turn. */
  fail(fault: Fault): void;
  /** Ends a fault. */
  recover(): void;
  /** Drops held runs. Throws what a turn function threw, if one did. */
  stop(): Promise<void>;
}

export interface ModelRequest {
  /** `performance.now()` when it arrived. */
  at: number;
  path: string;
  body: MessagesRequest;
}

export type Fault = {
  /** Absent: until `recover`. */
  times?: number;
} & ({ status: number; message?: string /** Seconds. */; retryAfter?: number } | { cut: true });

export async function startModel(): Promise<Model> {
  const apiKey = `scripted-key-${randomBytes(16).toString("hex")}`;
  const director = new Director();
  const claudeCode = new ClaudeCodePlayer(director);
  const requests: ModelRequest[] = [];
  let fault: Fault | undefined;

  function takeFault(): Fault | undefined {
    if (fault?.times === undefined) return fault;
    return fault.times-- > 0 ? fault : undefined;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const at = performance.now();
    const path = request.url ?? "";
    if (path.split("?")[0] !== "/v1/messages") return sendError(response, 404, "Not found");
    const body = messagesRequest.parse(await json(request));
    requests.push({ at, path, body });
    if (request.headers["x-api-key"] !== apiKey) return sendError(response, 401, "invalid x-api-key");
    const due = takeFault();
    if (due) return sendFault(response, body, due);
    if (body.model === SHELL_MODEL) response.end(await replyToShellAgent(director, body, at));
    else sendReply(response, body, await claudeCode.reply(body, at));
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error) => sendError(response, 400, String(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    apiKey,
    agentCommand: AGENT_COMMAND,
    runs: director.runs,
    requests,
    script: (script) => director.script(script),
    fail(next) {
      fault = { ...next };
    },
    recover() {
      fault = undefined;
    },
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (director.errors.length > 0) throw director.errors[0];
    },
  };
}

function sendFault(response: ServerResponse, request: MessagesRequest, fault: Fault): void {
  if ("cut" in fault) {
    sendCutReply(response, request);
    return;
  }
  if (fault.retryAfter !== undefined) response.setHeader("retry-after", fault.retryAfter);
  sendError(response, fault.status, fault.message ?? "A scripted fault");
}
