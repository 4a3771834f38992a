import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";

/** Its message is all that the user needs. */
export class SetupError extends Error {}

export function isRoot() {
  return process.getuid?.() === 0;
}

export function has(program, moreFolders = []) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...moreFolders];
  return folders.some((folder) => existsSync(join(folder, program)));
}

/** What a command prints, or nothing if it fails. */
export function outputOf([program, ...args]) {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8" });
  return status === 0 ? stdout : undefined;
}

/** Prints to standard error, which leaves standard output to the script that follows. */
export function run(command) {
  const [program, ...args] = command;
  const { status, error } = spawnSync(program, args, { stdio: ["inherit", 2, 2] });
  if (status !== 0)
    throw new SetupError(`This failed${error ? ` (${error.code})` : ""}:\n  ${typed(command)}`);
}

/** Runs commands as root. Anyone else is asked first, or told what to run if we cannot ask. */
export async function runAsRoot(reason, commands, consented) {
  if (isRoot()) {
    console.error(reason);
    return commands.forEach(run);
  }
  const hasSudo = has("sudo");
  const elevated = hasSudo ? commands.map((command) => ["sudo", ...command]) : commands;
  const listing = elevated.map((command) => `  ${typed(command)}`).join("\n");
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  if (hasSudo && (consented || (canAsk && (await agrees(`${reason}\n${listing}\nRun this now?`))))) {
    return elevated.forEach(run);
  }
  throw new SetupError(`${reason} Run this${hasSudo ? "" : " as root"}, then try again:\n${listing}`);
}

function agrees(question) {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.once("close", () => resolve(false));
    terminal.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}

/** As a person would type it. */
function typed(command) {
  return command
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
