// A private view of a prepared box: an overlay that takes the writes, or else a copy.

import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { execa } from "execa";
import type { BoxFolder } from "./folder.ts";
import { exists } from "./host.ts";
import { SandboxError } from "./sandbox.ts";

/** With it, a mount's source is the upper layer. */
export interface Overlay {
  lower: string;
  work: string;
}

type Part = "workspace" | "home";
type View = Record<Part, { source: string; overlay?: Overlay }>;

const OVERLAY_WORK = "overlay";

export async function viewOf(
  from: string | undefined,
  folder: BoxFolder,
  canOverlay?: (folder: string) => Promise<boolean>,
): Promise<View> {
  const own = { workspace: { source: folder.workspace }, home: { source: folder.home } };
  if (from === undefined) return own;
  if (!(await canOverlay?.(folder.root))) {
    await copy([resolve(from, "workspace"), resolve(from, "home")], folder.root);
    return own;
  }
  const layered = async (part: Part): Promise<View[Part]> => {
    const work = join(folder.root, OVERLAY_WORK, part);
    await mkdir(work, { recursive: true });
    return { source: folder[part], overlay: { lower: resolve(from, part), work } };
  };
  const [workspace, home] = await Promise.all([layered("workspace"), layered("home")]);
  return { workspace, home };
}

/** Whether a box that was opened from another holds only its own changes. */
export function isOverlay(folder: string): Promise<boolean> {
  return exists(join(folder, OVERLAY_WORK));
}

/** Never by hard links, through which a write would reach the original. `-a` follows no link. */
async function copy(sources: string[], into: string): Promise<void> {
  const sharingBlocks = process.platform === "linux" ? ["--reflink=auto"] : [];
  const { failed, stderr, shortMessage } = await execa("cp", ["-a", ...sharingBlocks, ...sources, into], {
    stdin: "ignore",
    reject: false,
  });
  if (failed)
    throw new SandboxError(
      `A prepared workspace could not be copied: ${stderr?.slice(0, 1000) || shortMessage}`,
    );
}
