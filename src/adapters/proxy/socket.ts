import { once } from "node:events";
import { chmod, mkdtemp, readdir, rm } from "node:fs/promises";
import type { Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A socket's path must fit in 108 bytes on Linux and 104 on macOS, and ours adds 42. */
const MAX_PARENT_BYTES = 60;

export interface PrivateSocket {
  path: string;
  /** Removed with the socket. */
  folder: string;
  remove(): Promise<void>;
}

/**
 * The folder keeps the host's other users out. The socket in it is open to all, because it is
 * mounted by itself into a sandbox that may run as another user.
 */
export async function listenPrivately(server: Server, owner = "none"): Promise<PrivateSocket> {
  const folder = await mkdtemp(join(parentFolder(), prefixOf(owner)));
  const path = join(folder, "proxy.sock");
  const remove = () => rm(folder, { recursive: true, force: true });
  try {
    await once(server.listen(path), "listening");
    await chmod(path, 0o666);
  } catch (error) {
    server.close();
    await remove();
    throw error;
  }
  return { path, folder, remove };
}

/** What a worker that was killed has left. */
export async function removeSocketsOf(owner: string): Promise<void> {
  for (const name of await readdir(parentFolder())) {
    if (name.startsWith(prefixOf(owner)))
      await rm(join(parentFolder(), name), { recursive: true, force: true });
  }
}

function parentFolder(): string {
  return Buffer.byteLength(tmpdir()) <= MAX_PARENT_BYTES ? tmpdir() : "/tmp";
}

function prefixOf(owner: string): string {
  return `factory-proxy-${owner.slice(0, 8)}-`;
}
