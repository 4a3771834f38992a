// Overlays depend on the kernel, the file system, the user and bubblewrap's version, so only a trial tells.

import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { type Isolation, openBox } from "./box.ts";
import { makeBoxFolder, makeWritable, removeBoxFolder } from "./folder.ts";
import { SandboxError } from "./sandbox.ts";

/** Replacing a folder needs whiteouts and extended attributes, and both must last to the next mount. */
const STEPS = ["test -d old/inner && rm -r old && mkdir old", "test -d old && test ! -e old/inner"];

/** Tries once for each file system. */
export function overlayTrial(isolation: Isolation): (folder: string) => Promise<boolean> {
  const byDevice = new Map<number, Promise<boolean>>();
  return async (folder) => {
    const { dev } = await stat(folder);
    const known = byDevice.get(dev) ?? works(isolation, join(folder, "trial"));
    byDevice.set(dev, known);
    known.catch(() => byDevice.delete(dev));
    return known;
  };
}

async function works(isolation: Isolation, folder: string): Promise<boolean> {
  await mkdir(folder);
  try {
    const lower = await makeBoxFolder(join(folder, "lower"));
    await makeWritable(join(await makeWritable(join(lower.workspace, "old")), "inner"));
    const box = await openBox(
      { folder: join(folder, "upper"), owner: folder, from: lower.root, mounts: [] },
      { ...isolation, canOverlay: async () => true },
    );
    for (const step of STEPS) {
      const { exitCode } = await box.run({
        argv: ["sh", "-c", step],
        timeoutMs: 60_000,
        maxOutputBytes: 65_536,
      });
      if (exitCode !== 0) return false;
    }
    return true;
  } catch (error) {
    if (error instanceof SandboxError) return false;
    throw error;
  } finally {
    await removeBoxFolder(folder);
  }
}
