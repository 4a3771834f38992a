/**
 * The cheapest agent that keeps the `command` engine's contract. It posts its standard input to the
 * model route and runs the shell text that comes back. Base64 spares it from escaping JSON.
 */
import { RESULT_HEADING, TASK_LEAD_IN } from "../../src/adapters/engines/framing.ts";
import type { MessagesRequest } from "./messages.ts";
import type { Director, Turn } from "./script.ts";
import { fileCommands, quote } from "./shell.ts";

export const SHELL_MODEL = "scripted-shell";

/** `post RUN` sends its input: the prompt if RUN is `new`, and otherwise that run's shell output. */
const POST = [
  `post() { { printf '{"model":"${SHELL_MODEL}","metadata":{"user_id":"%s"},`,
  `"messages":[{"role":"user","content":"' "$1"; base64 -w0; printf '"}]}'; } | `,
  `curl -fsS -H Expect: -H content-type:application/json -H "x-api-key: $ANTHROPIC_API_KEY" `,
  `--data-binary @- "$ANTHROPIC_BASE_URL/v1/messages"; }`,
].join("");

export const AGENT_COMMAND = `${POST}; reply=$(post new) && eval "$reply"`;

export async function replyToShellAgent(
  director: Director,
  request: MessagesRequest,
  arrivedAt: number,
): Promise<string> {
  const text = Buffer.from(String(request.messages[0]?.content), "base64").toString();
  const reporting = director.runs[Number(request.metadata.user_id)];
  if (reporting) {
    reporting.shellOutput = text;
    return "";
  }
  const instructions = text.slice(0, text.indexOf(RESULT_HEADING));
  const prompt = text.slice(text.indexOf(TASK_LEAD_IN) + TASK_LEAD_IN.length);
  const { run, turn } = director.start(instructions, prompt, arrivedAt);
  return shellText(await turn, director.runs.indexOf(run));
}

function shellText({ files, shell, prose, result }: Turn, runIndex: number): string {
  const lines = fileCommands(files);
  if (shell) lines.push(`out=$(eval ${quote(shell)} 2>&1 </dev/null); printf %s "$out" | post ${runIndex}`);
  if (prose) lines.push(`printf '%s\\n' ${quote(prose)}`);
  if (result) lines.push(`printf '%s\\n' ${quote(JSON.stringify(result))}`);
  return lines.join("\n");
}
