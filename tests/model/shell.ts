import { posix } from "node:path";
import type { Turn } from "./script.ts";

/** Claude Code passes a command as one argument, which Linux caps at 128 KiB. */
const CHUNK_BYTES = 48 * 1024;

export function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Commands that write a turn's files byte for byte, and keep the mode of those that exist. */
export function fileCommands(files: Turn["files"] = {}): string[] {
  return Object.entries(files).flatMap(([path, text]) => {
    // Codex refuses `rm -f`.
    if (text === null) return [`! ls -d -- ${quote(path)} >/dev/null 2>&1 || rm -r -- ${quote(path)}`];
    const bytes = Buffer.from(text);
    const commands = [`mkdir -p -- ${quote(posix.dirname(path))} && true > ${quote(path)}`];
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = bytes.subarray(start, start + CHUNK_BYTES).toString("base64");
      commands.push(`printf %s ${chunk} | base64 -d >> ${quote(path)}`);
    }
    return commands;
  });
}

/** All that a turn runs, in order. */
export function commandsOf({ files, shell }: Turn): string[] {
  return [...batched(fileCommands(files)), ...(shell ? [shell] : [])];
}

/** Joins commands into as few as fit in one argument each. */
function batched(commands: string[]): string[] {
  const batches: string[] = [];
  for (const command of commands) {
    const last = batches.at(-1);
    if (last && last.length + command.length < CHUNK_BYTES) batches[batches.length - 1] += `\n${command}`;
    else batches.push(command);
  }
  return batches;
}
