/** Gives a sandbox the tools that a repository asks for, or says what is missing. */
import { isRuntime, type Runtime, type Tool } from "../../core/tools.ts";
import { type Box, type BoxCommand, HOME, type Mount, type Sandbox } from "./sandbox.ts";
import { HostTools } from "./toolchains-host.ts";
import { officialImage } from "./toolchains-images.ts";
import * as say from "./toolchains-wording.ts";

export { HostTools };
export const sayMissingPrograms = say.missingPrograms;

export interface ToolOptions {
  host: HostTools;
  /** The manifest's `image`, or `FACTORY_IMAGE` if the operator set it. It is trusted to have the tools. */
  image?: string | undefined;
}

export interface Provided {
  image?: string;
  /** For the box. */
  mounts: Mount[];
  /** For each command and agent, as is `env`. */
  path: string[];
  env: Record<string, string>;
  /** Differs whenever the tools do, and so whenever dependencies must be installed again. */
  key: string;
}

/** Where the detected `setup` installs. A repository's own commands and its agents find them too. */
const MANAGER_BIN = `${HOME}/.factory/node/node_modules/.bin`;
const VENV_BIN = `${HOME}/.factory/venv/bin`;

export async function provideTools(
  kind: Sandbox["kind"],
  tools: Tool[],
  options: ToolOptions,
): Promise<Provided | { missing: string }> {
  const runtimes = tools.filter(isRuntime);
  const provided =
    kind === "container" ? fromImage(runtimes, options.image) : await fromHost(runtimes, options.host);
  if ("missing" in provided) return provided;
  const installed = [
    ...(tools.length > runtimes.length ? [MANAGER_BIN] : []),
    ...(tools.some(({ name }) => name === "python") ? [VENV_BIN] : []),
  ];
  return { ...provided, path: [...installed, ...provided.path] };
}

function fromImage(tools: Tool<Runtime>[], chosen: string | undefined): Provided | { missing: string } {
  const nothing = { mounts: [], path: [], env: {}, key: "" };
  if (chosen) return { ...nothing, image: chosen, key: chosen };
  // Java's image is Maven's.
  const hasJava = tools.some(({ name }) => name === "java");
  const needed = tools.filter(({ name, optional }) => !optional && !(name === "maven" && hasJava));
  const [tool] = needed;
  if (!tool) return nothing;
  if (needed.length > 1) return { missing: say.severalStacks(needed) };
  if (tool.range === undefined) return { missing: say.notUnderstood(tool) };
  const official = officialImage(tool);
  return official ? { ...nothing, ...official, key: official.image } : { missing: say.noImage(tool) };
}

async function fromHost(tools: Tool<Runtime>[], host: HostTools): Promise<Provided | { missing: string }> {
  const answers = await Promise.all(tools.map(async (tool) => ({ tool, answer: await host.lend(tool) })));
  const missing = answers.flatMap(({ tool, answer }) => {
    if (tool.optional || !("versions" in answer)) return [];
    return [tool.range === undefined ? say.notUnderstood(tool) : say.notInstalled(tool, answer.versions)];
  });
  if (missing.length > 0) return { missing: missing.join(" ") };
  const lent = answers.flatMap(({ answer }) => ("versions" in answer ? [] : [answer]));
  return {
    mounts: lent.flatMap(({ mounts }) => mounts),
    path: lent.map(({ bin }) => bin),
    env: Object.assign({}, ...lent.map(({ env }) => env)),
    key: lent.map(({ key }) => key).join(" "),
  };
}

/** Those of the programs that a command would not find. Give it the `env` and `path` that commands get. */
export async function missingPrograms(
  box: Box,
  programs: string[],
  command: Pick<BoxCommand, "env" | "path" | "mounts" | "signal"> = {},
): Promise<string[]> {
  if (programs.length === 0) return [];
  const script = 'for name; do command -v "$name" >/dev/null || echo "$name"; done';
  const { output } = await box.run({
    ...command,
    argv: ["/bin/sh", "-c", script, "sh", ...programs],
    timeoutMs: 60_000,
    maxOutputBytes: 1_000_000,
  });
  const lines = output.split("\n");
  return programs.filter((name) => lines.includes(name));
}
