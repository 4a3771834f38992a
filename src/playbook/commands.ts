/** Turns the manifest and what was detected into one shell command for each step. */
import { COMMAND_NAMES, type Commands, type Manifest } from "../core/manifest.ts";
import { matchesAny } from "../core/paths.ts";
import { managerInstallIn } from "./stacks/node.ts";

type Settings = Pick<Manifest, "commands" | "packages" | "image">;
type Part = { command: string; dir?: string | undefined };

/**
 * The manifest wins step by step, `false` there switches a step off, and detection fills the rest.
 * Packages follow, if `changedPaths` reaches them or is not known.
 */
export function commandsFor(
  manifest: Settings,
  detected: Commands,
  changedPaths: string[] | undefined,
): Commands {
  const { packages } = manifest;
  const reached = packages.filter(({ paths }) => changedPaths?.some(matchesAny(paths)) ?? true);
  const commands: Commands = {};
  for (const step of COMMAND_NAMES) {
    // A detected step covers the whole repository, which is what `packages` is there to avoid.
    const fallback = step === "setup" || packages.length === 0 ? detected[step] : undefined;
    // One prepared checkout serves every run, so `setup` cannot depend on the change.
    const parts = [
      { command: step === "setup" && managerForOwnSetup(manifest, detected) },
      { command: manifest.commands[step] ?? fallback },
      ...(step === "setup" ? packages : reached).map(({ dir, commands }) => ({
        dir,
        command: commands[step],
      })),
    ].filter((part): part is Part => Boolean(part.command));
    if (parts.length > 0) commands[step] = inTurn(parts);
  }
  return commands;
}

/** `setup: pnpm install` takes pnpm for granted, and only a repository's own image might have it. */
function managerForOwnSetup(manifest: Settings, detected: Commands): string | undefined {
  if (!manifest.commands.setup || manifest.image) return undefined;
  const own = [manifest, ...manifest.packages].flatMap(({ commands }) => Object.values(commands).map(String));
  return managerInstallIn(detected.setup ?? "", own);
}

function inTurn(parts: Part[]): string {
  const [first] = parts;
  if (first && parts.length === 1 && !first.dir) {
    // A shell reports only its last line, so a failure on an earlier one would pass the gate.
    return first.command.includes("\n") ? `set -e\n${first.command}` : first.command;
  }
  // Packages that share a command at the top level need it once.
  return [...new Set(parts.map(inSubshell))].join(" && ");
}

function inSubshell({ command, dir }: Part): string {
  return `(${dir ? `cd ${quoted(dir)} && ` : ""}${joinable(command)})`;
}

/**
 * Left of `&&`, a shell ignores `set -e`, even in a subshell. A comment would swallow the closing
 * bracket, and what follows `;` or `||` would run although `cd` failed. Those get their own shell.
 */
function joinable(command: string): string {
  if (command.includes("\n")) return `sh -ec ${quoted(command)}`;
  return /[#;()\\]|\|\||<<|(?<![&>])&(?!&)/.test(command) ? `sh -c ${quoted(command)}` : command;
}

function quoted(word: string): string {
  return /^[\w./@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
