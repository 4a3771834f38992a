import { execa } from "execa";
import { Channel, needsChannel } from "./channel.ts";
import { BrokenChannel } from "./frames.ts";
import { STARTED } from "./launch.ts";
import { Output } from "./output.ts";
import { type BoxCommand, type BoxResult, SandboxError } from "./sandbox.ts";

/** The host process that holds one sandboxed command. */
export interface HostProcess {
  file: string;
  args: string[];
  cwd?: string;
  /** Its whole environment. */
  env: NodeJS.ProcessEnv;
  /** Ends the sandbox early. The process leads its own group. Never rejects. */
  end(pid: number, hasExited: () => boolean): Promise<void>;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs the process, and holds it to the command's limits on time, silence and output. */
export async function supervise(host: HostProcess, command: BoxCommand): Promise<BoxResult> {
  const output = new Output(command);
  if (command.signal?.aborted) return { ended: "cancelled", exitCode: null, ...output.finish() };

  // Detached, so that it has no terminal and Ctrl-C leaves it to Factory to drain.
  const child = execa(host.file, host.args, {
    cwd: host.cwd,
    env: host.env,
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
  });
  // A command need not read its input.
  child.stdin.on("error", () => {});
  const channel = needsChannel(command) ? new Channel(child.stdin, command) : undefined;
  if (!channel) child.stdin.end(command.stdin ?? "");
  let isChannelBroken = false;
  let ended: BoxResult["ended"] = "exited";
  let exited = false;
  let ending: Promise<void> | undefined;
  let listenerFailure: { error: unknown } | undefined;
  let started = false;
  let beforeStart = Buffer.alloc(0);
  let silence: NodeJS.Timeout | undefined;

  function end(reason: BoxResult["ended"]): void {
    if (ending || child.pid === undefined) return;
    ended = reason;
    ending = host.end(child.pid, () => exited);
  }

  function endAfter(ms: number, reason: BoxResult["ended"]): NodeJS.Timeout {
    return setTimeout(end, Math.min(ms, LONGEST_TIMER_MS), reason);
  }

  function receive(stream: "stdout" | "stderr", chunk: Buffer): void {
    if (listenerFailure) return;
    silence?.refresh();
    try {
      output.add(stream, chunk);
    } catch (error) {
      listenerFailure = { error };
      end("cancelled");
    }
    if (output.overflowed) end("output");
  }

  // What comes before the mark is the engine's, not the command's.
  function awaitStart(chunk: Buffer): void {
    beforeStart = Buffer.concat([beforeStart.subarray(-4096), chunk]);
    const mark = beforeStart.indexOf(STARTED);
    if (mark < 0) return;
    started = true;
    if (command.silenceMs !== undefined) silence = endAfter(command.silenceMs, "silence");
    if (channel) command.onLoopback?.((port) => channel.dial(port));
    receive("stderr", beforeStart.subarray(mark + STARTED.length));
  }

  // Traffic is not output: it neither counts towards the limit nor breaks a silence.
  function receiveStderr(chunk: Buffer): void {
    if (isChannelBroken) return;
    try {
      const text = channel ? channel.read(chunk) : chunk;
      if (!started) awaitStart(text);
      else if (text.length > 0) receive("stderr", text);
    } catch (error) {
      isChannelBroken = true;
      channel?.close();
      if (!(error instanceof BrokenChannel)) listenerFailure = { error };
      else receive("stderr", Buffer.from(`\nThe sandbox broke its network channel: ${error.message}.\n`));
      end("output");
    }
  }

  const cancel = (): void => end("cancelled");
  const deadline = endAfter(command.timeoutMs, "timeout");
  command.signal?.addEventListener("abort", cancel);
  child.stdout.on("data", (chunk: Buffer) => receive("stdout", chunk));
  child.stderr.on("data", receiveStderr);

  const result = await child;
  exited = true;
  channel?.close();
  clearTimeout(deadline);
  clearTimeout(silence);
  command.signal?.removeEventListener("abort", cancel);
  await ending;

  if (listenerFailure) throw listenerFailure.error;
  if (ending) return { ended, exitCode: null, ...output.finish() };
  if (!started) {
    const cause = beforeStart.toString().trim() || result.originalMessage || `exit code ${result.exitCode}`;
    throw new SandboxError(`The sandbox did not start: ${cause}`);
  }
  if (result.exitCode === undefined) {
    throw new SandboxError(`The sandbox was ended from outside, by ${result.signal}.`);
  }
  return { ended, exitCode: result.exitCode, ...output.finish() };
}
