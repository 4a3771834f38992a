// Works out a repository's commands from the files at its top level. Each runs by `sh -c` in the
// checkout, with a writable $HOME that the steps share, and with no network but the stack's registries.
import { COMMAND_NAMES, type Commands } from "../core/manifest.ts";
import { go } from "./stacks/go.ts";
import { maven } from "./stacks/maven.ts";
import { node } from "./stacks/node.ts";
import { python } from "./stacks/python.ts";
import { rust } from "./stacks/rust.ts";
import type { RepositoryFiles } from "./stacks/stack.ts";

export type { RepositoryFiles };
export type Detected = { stacks: string[]; commands: Commands; registries: string[] };

const STACKS = [node, python, go, rust, maven];

/** Where there are several stacks, each step runs them in turn and stops at the first failure. */
export async function detectStack(files: RepositoryFiles): Promise<Detected> {
  const found = await Promise.all(STACKS.map((stack) => stack.detect(files)));
  const stacks = STACKS.filter((_, index) => found[index]);
  const commands: Commands = {};
  for (const name of COMMAND_NAMES) {
    const parts = found.map((steps) => steps?.[name]).filter(Boolean);
    if (parts.length > 0) commands[name] = parts.join(" && ");
  }
  return {
    stacks: stacks.map((stack) => stack.name),
    commands,
    registries: stacks.flatMap((stack) => stack.registries),
  };
}
