import { spawn } from "node:child_process";
import { join } from "node:path";

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes that are an answer, not a failure. */
  allow?: number[];
}

/** Nothing of the user's reaches git: no configuration, credentials or proxy. */
export function gitEnvironment(directory: string): Record<string, string> {
  return {
    PATH: process.env.PATH ?? "",
    HOME: join(directory, "no-home"),
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    LC_ALL: "C",
  };
}

export function runGit(
  directory: string,
  args: string[],
  { input, env, allow = [] }: GitOptions = {},
): Promise<{ code: number; output: Buffer }> {
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, { cwd: directory, env: { ...gitEnvironment(directory), ...env } });
    const output: Buffer[] = [];
    const errors: Buffer[] = [];
    child.stdout.on("data", (chunk) => output.push(chunk));
    child.stderr.on("data", (chunk) => errors.push(chunk));
    // Git may exit without reading its input; the exit code says whether that is a failure.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (code) => {
      if (code === 0 || (code && allow.includes(code))) resolve({ code, output: Buffer.concat(output) });
      else reject(new Error(`git ${args[0] === "-c" ? args[2] : args[0]} failed: ${Buffer.concat(errors)}`));
    });
  });
}

export async function git(directory: string, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(directory, args, options)).output.toString().trimEnd();
}
