import { chmod, mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { giveToSandbox, sandboxUser } from "./host.ts";
import { GIT_CONFIG } from "./launch.ts";
import { HOME, type Mount } from "./sandbox.ts";

export const HOSTNAME = "sandbox";

export interface BoxFolder {
  root: string;
  workspace: string;
  home: string;
  /** Stand-ins for the host's or the image's own configuration. */
  files: Mount[];
}

/** A workspace and home that are already there are kept. */
export async function makeBoxFolder(folder: string): Promise<BoxFolder> {
  const root = resolve(folder);
  await mkdir(root, { recursive: true });
  // Other users of the host must not reach what the sandbox leaves, such as a setuid program.
  await chmod(root, 0o700);
  const [workspace, home, files] = await Promise.all([
    makeWritable(join(root, "workspace")),
    makeWritable(join(root, "home")),
    Promise.all(
      Object.entries(systemFiles()).map(([target, lines]) =>
        writeMounted(join(root, target.replaceAll("/", "_")), target, `${lines.join("\n")}\n`),
      ),
    ),
  ]);
  return { root, workspace, home, files };
}

/** Writes a file that the sandbox's user can read, whatever the umask. */
export async function writeMounted(source: string, target: string, text: string): Promise<Mount> {
  await writeFile(source, text);
  await chmod(source, 0o644);
  return { source, target };
}

/** Deletes a box's folder whatever modes the sandbox left in it. Follows no link. */
export async function removeBoxFolder(folder: string): Promise<void> {
  // Unlike fs.rm, these tools cope with trees deeper than the longest path.
  const path = resolve(folder);
  const { failed } = await execa("rm", ["-rf", path], { reject: false, stdio: "ignore" });
  if (!failed) return;
  await execa("chmod", ["-R", "u+rwX", path], { reject: false, stdio: "ignore" });
  await execa("rm", ["-rf", path]);
}

export async function makeWritable(path: string): Promise<string> {
  await mkdir(path, { recursive: true });
  await chmod(path, 0o755);
  await giveToSandbox(path);
  return path;
}

function systemFiles(): Record<string, string[]> {
  const { uid, gid } = sandboxUser();
  return {
    "/etc/passwd": [
      "root:x:0:0::/root:/bin/sh",
      `agent:x:${uid}:${gid}::${HOME}:/bin/sh`,
      "nobody:x:65534:65534::/nonexistent:/bin/false",
    ],
    "/etc/group": ["root:x:0:", `agent:x:${gid}:`, "nogroup:x:65534:"],
    "/etc/hosts": [`127.0.0.1 localhost ${HOSTNAME}`, "::1 ip6-localhost"],
    // Mounted repositories belong to another user. The include keeps an image's own settings (LFS).
    [GIT_CONFIG]: ["[include]", "path = /etc/gitconfig", "[safe]", "directory = *"],
  };
}
