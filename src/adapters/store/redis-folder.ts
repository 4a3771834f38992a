// The private Redis's folder: how to reach a socket in it, and who may run a server on it.

import { createHash, randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { lstatSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** A socket's path holds 103 bytes on macOS and 107 on Linux. This leaves room for its name. */
const LONGEST_FOLDER_BYTES = 80;
const CLAIM_PREFIX = "owner-";

/** Makes the folder, and returns a path to it that is short enough for sockets. */
export function redisFolder(dataDir: string): string {
  mkdirSync(join(dataDir, "redis"), { recursive: true, mode: 0o700 });
  const folder = realpathSync(join(dataDir, "redis"));
  if (Buffer.byteLength(folder) <= LONGEST_FOLDER_BYTES) return folder;

  const link = join(linksFolder(), createHash("sha256").update(folder).digest("hex").slice(0, 24));
  try {
    symlinkSync(folder, link);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return link;
}

/** Not TMPDIR, which can itself be long. */
function linksFolder(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/factory-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const entry = lstatSync(folder);
  if (entry.isDirectory() && entry.uid === uid && (entry.mode & 0o077) === 0) return folder;
  throw new Error(`${folder} is open to other users. Remove it, or choose a shorter FACTORY_DATA_DIR.`);
}

/**
 * Takes the folder for this process, and returns how to give it up, or nothing if another has it.
 * A claim is a listening socket, so it ends with its process however that dies. Each claimant
 * listens before it looks for others, so two can both step back, but never both win.
 */
export async function claimFolder(folder: string): Promise<(() => Promise<void>) | undefined> {
  for (let attempt = 0; attempt < 5; attempt++) {
    const name = `${CLAIM_PREFIX}${randomBytes(6).toString("hex")}`;
    const claim = createServer((socket) => socket.destroy()).listen(join(folder, name));
    await once(claim.unref(), "listening");
    const release = async (): Promise<void> => void (await once(claim.close(), "close"));

    const others = (await readdir(folder))
      .filter((entry) => entry.startsWith(CLAIM_PREFIX) && entry !== name)
      .map((entry) => join(folder, entry));
    if (!(await Promise.all(others.map(isListening))).includes(true)) {
      await Promise.all(others.map((stale) => rm(stale, { force: true })));
      return release;
    }
    await release();
    await sleep(randomInt(10, 60));
  }
  return undefined;
}

/** When in doubt, yes: a wrong no would put two servers on one folder. */
export function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", ({ code }: NodeJS.ErrnoException) => {
      resolve(code !== "ENOENT" && code !== "ECONNREFUSED" && code !== "ENOTSOCK");
    });
  });
}
