import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import type { Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A socket's path must fit in 108 bytes on Linux and 104 on macOS, and ours adds 33. */
const MAX_PARENT_BYTES = 70;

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
export async function listenPrivately(server: Server): Promise<PrivateSocket> {
  const parent = Buffer.byteLength(tmpdir()) <= MAX_PARENT_BYTES ? tmpdir() : "/tmp";
  const folder = await mkdtemp(join(parent, "factory-proxy-"));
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
