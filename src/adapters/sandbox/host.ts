import { constants } from "node:fs";
import { access, chown, readdir, readFile } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import { execa } from "execa";

export interface User {
  uid: number;
  gid: number;
}

/** No account has this id by convention, so the sandbox owns no file of the host's. */
const UNUSED_ID = 65532;

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Only root can become someone else. Any other user runs sandboxes as itself. */
export function sandboxUser(): User {
  if (isRoot()) return { uid: UNUSED_ID, gid: UNUSED_ID };
  return { uid: process.getuid?.() ?? UNUSED_ID, gid: process.getgid?.() ?? UNUSED_ID };
}

export async function exists(path: string, mode = constants.F_OK): Promise<boolean> {
  return access(path, mode).then(
    () => true,
    () => false,
  );
}

export async function findProgram(name: string, path = process.env.PATH ?? ""): Promise<string | undefined> {
  for (const folder of path.split(delimiter).filter(isAbsolute)) {
    if (await exists(join(folder, name), constants.X_OK)) return join(folder, name);
  }
  return undefined;
}

/** The shared libraries of the Node that runs Factory, by the paths that the loader opens. */
export async function nodeLibraries(): Promise<string[]> {
  const { stdout } = await execa("ldd", [process.execPath], { reject: false });
  return [...new Set((stdout ?? "").match(/(?<=^\s*|=> )\/.*(?= \(0x)/gm))];
}

/** Kills a process, or a group when the id is negative. It may be gone already. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ESRCH" && code !== "EPERM") throw error;
  }
}

export async function processesWithArgument(
  argument: string,
  platform = process.platform,
): Promise<number[]> {
  if (platform !== "linux") return listedWithWord(argument);
  const found: number[] = [];
  for (const entry of await readdir("/proc").catch(() => [])) {
    if (!/^\d+$/.test(entry)) continue;
    const line = await readFile(`/proc/${entry}/cmdline`, "utf8").catch(() => "");
    if (line.split("\0").includes(argument)) found.push(Number(entry));
  }
  return found;
}

/** For hosts with no /proc. */
async function listedWithWord(word: string): Promise<number[]> {
  const { stdout } = await execa("ps", ["-A", "-ww", "-o", "pid=", "-o", "args="]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/));
  return rows.filter((row) => row.includes(word, 1)).map(([pid]) => Number(pid));
}

export async function giveToSandbox(path: string): Promise<void> {
  const { uid, gid } = sandboxUser();
  if (isRoot()) await chown(path, uid, gid);
}
