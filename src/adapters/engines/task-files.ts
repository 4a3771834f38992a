/** Files that an agent reads but cannot change: images, and a CLI's settings. */
import { chmod, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import type { Mount } from "../sandbox/sandbox.ts";
import type { AgentImage } from "./engine.ts";

export const TASK_FOLDER = "/run/factory/task";

/** By their path in the sandbox, which is directly in `TASK_FOLDER`. */
export type TaskFiles = Record<string, string | Uint8Array>;

const EXTENSIONS = { "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp" };

export function imageFiles(images: AgentImage[] = []): TaskFiles {
  return Object.fromEntries(
    images.map(({ mediaType, bytes }, at) => [
      `${TASK_FOLDER}/image-${at + 1}.${EXTENSIONS[mediaType]}`,
      bytes,
    ]),
  );
}

export async function withTaskFiles<T>(
  files: TaskFiles,
  scratchFolder: string | undefined,
  use: (mounts: Mount[]) => Promise<T>,
): Promise<T> {
  if (Object.keys(files).length === 0) return use([]);
  // The outer folder keeps the host's other users out. The inner one lets the sandbox's user in.
  const outer = await mkdtemp(join(scratchFolder ?? tmpdir(), "factory-task-"));
  try {
    const source = join(outer, "files");
    await mkdir(source);
    await chmod(source, 0o755);
    for (const [path, content] of Object.entries(files)) {
      const file = join(source, posix.basename(path));
      await writeFile(file, content);
      await chmod(file, 0o644);
    }
    return await use([{ source, target: TASK_FOLDER }]);
  } finally {
    await rm(outer, { recursive: true, force: true });
  }
}
