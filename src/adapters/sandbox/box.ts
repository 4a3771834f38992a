// What both sandboxes share. Each only says how to isolate one launch.

import { createHash, randomUUID } from "node:crypto";
import { realpath, rm } from "node:fs/promises";
import { join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type BridgeNode, bridgeMounts } from "./bridge.ts";
import { makeBoxFolder, writeMounted } from "./folder.ts";
import { kill, processesWithArgument } from "./host.ts";
import { LAUNCH_SCRIPT, launchScript } from "./launch.ts";
import {
  type Box,
  type BoxCommand,
  type BoxOptions,
  type BoxResult,
  HOME,
  type Mount,
  SandboxError,
  WORKSPACE,
} from "./sandbox.ts";
import { type Overlay, viewOf } from "./view.ts";

export interface Launch {
  name: string;
  /** The box's folder on the host. */
  folder: string;
  /** Must be one of the host process's arguments, for `killTagged`. */
  ownerTag: string;
  mounts: (Mount & { writable?: boolean; overlay?: Overlay })[];
  command: BoxCommand;
}

export interface Isolation {
  node: BridgeNode;
  /** Runs `sh LAUNCH_SCRIPT` in a new sandbox. */
  run(launch: Launch): Promise<BoxResult>;
  /** Whether mounts may have an `overlay` in this folder. Otherwise a prepared box is copied. */
  canOverlay?(folder: string): Promise<boolean>;
}

export async function openBox(options: BoxOptions, isolation: Isolation): Promise<Box> {
  const folder = await makeBoxFolder(options.folder);
  const { workspace, home } = await viewOf(options.from, folder, isolation.canOverlay);
  return {
    async run(command) {
      const name = `factory-${randomUUID()}`;
      const script = launchScript(command, isolation.node);
      const asked = await Promise.all([...options.mounts, ...(command.mounts ?? [])].map(checkMount));
      const proxy = await bridgeMounts(command, isolation.node);
      const launch = await writeMounted(join(folder.root, name), LAUNCH_SCRIPT, script);
      const mounts = [
        { ...workspace, target: WORKSPACE, writable: !command.readOnlyWorkspace },
        { ...home, target: HOME, writable: true },
        // An engine refuses two mounts on one target, so the last one wins here.
        ...new Map([...folder.files, ...asked, ...proxy, launch].map((one) => [one.target, one])).values(),
      ];
      try {
        return await isolation.run({
          name,
          folder: folder.root,
          ownerTag: ownerTag(options.owner),
          mounts,
          command,
        });
      } finally {
        await rm(launch.source, { force: true });
      }
    },
  };
}

export function ownerTag(owner: string): string {
  return `factory-owner-${createHash("sha256").update(owner).digest("hex").slice(0, 32)}`;
}

/** Ends the host processes of one owner's sandboxes, and waits until they are gone. */
export async function killTagged(tag: string): Promise<void> {
  for (let attempt = 0; attempt < 500; attempt++) {
    const pids = await processesWithArgument(tag);
    if (pids.length === 0) return;
    for (const pid of pids) kill(pid);
    await sleep(10);
  }
  throw new SandboxError(`Processes with the argument ${tag} would not end. End them by hand.`);
}

async function checkMount(mount: Mount): Promise<Mount> {
  const target = posix.resolve("/", mount.target);
  // The host makes the mount point, and would follow a link that an earlier command left there.
  if ([WORKSPACE, HOME].some((writable) => `${target}/`.startsWith(`${writable}/`))) {
    throw new SandboxError(`Cannot mount at ${target}: choose a place outside ${WORKSPACE} and ${HOME}.`);
  }
  const source = await realpath(mount.source).catch((error: Error) => {
    throw new SandboxError(`Cannot mount ${mount.source}: ${error.message}`);
  });
  return { source, target };
}
