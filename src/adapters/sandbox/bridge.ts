// Starts the relay beside a command, and finds it a Node for where there is no Perl.

import { basename } from "node:path";
import { needsChannel, portsOf } from "./channel.ts";
import { HEADER_BYTES } from "./frames.ts";
import { nodeLibraries } from "./host.ts";
import { quote, words } from "./quote.ts";
import { NODE_RELAY, PERL_RELAY } from "./relay.ts";
import type { BoxCommand, Mount } from "./sandbox.ts";

export const LENT_NODE = "/run/factory/node";

/** How to run Node where there is no Perl. */
export interface BridgeNode {
  argv: string[];
  mounts: Mount[];
}

/** A Linux host's Node with its own loader and libraries, so that it needs nothing from the image. */
export async function lendNode(): Promise<BridgeNode> {
  const libraries = await nodeLibraries();
  const inside = (path: string): string => `${LENT_NODE}/${basename(path)}`;
  const loader = libraries.find((path) => /^ld(-|64\.|\.)/.test(basename(path)));
  const sources = new Map([process.execPath, ...libraries].map((source) => [inside(source), source]));
  return {
    argv: [...(loader ? [inside(loader), "--library-path", LENT_NODE] : []), inside(process.execPath)],
    mounts: [...sources].map(([target, source]) => ({ source, target })),
  };
}

export async function bridgeMounts(command: BoxCommand, node: BridgeNode): Promise<Mount[]> {
  return needsChannel(command) ? node.mounts : [];
}

/** Shell that runs `lines` once the relay listens, and leaves their exit code in `status`. */
export function besideRelay(lines: string[], command: BoxCommand, node: BridgeNode): string[] {
  const relayArguments = `"$factory_word" ${[...portsOf(command).keys()].join(" ")}`;
  const lent = words([...node.argv, "--openssl-config=/dev/null", "-e", NODE_RELAY]);
  const quitFrame = `\\377%sQ${"\\0".repeat(HEADER_BYTES - 1)}\\377%s`;
  return [
    "read -r factory_word || exit",
    "relay() {",
    "  exec 3>&1 >/dev/null",
    `  command -v perl && exec env -i PATH="$PATH" perl -e ${quote(PERL_RELAY)} ${relayArguments}`,
    `  command -v ${words(node.argv.slice(0, 1))} && exec env -i PATH="$PATH" ${lent} ${relayArguments}`,
    "  echo 'The image has neither perl nor node, and one must carry its connections.' >&2",
    "}",
    // The host answers by ending the input, which ends the relay.
    `quit() { printf '${quitFrame}' "$factory_word" "$factory_word" >&2; }`,
    "relay | {",
    "read -r listening && (",
    ...lines,
    ")",
    "status=$?; quit; exit $status",
    "}",
    // Again, in case the command killed the shell above.
    "status=$?; quit",
  ];
}
