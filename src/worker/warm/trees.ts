/** Trees, read from the host's own repositories. Paths are Latin-1, which carries any bytes through. */
import { dirname } from "node:path";
import { type GitPlace, git } from "../../adapters/git/git.ts";

export interface TreeEntry {
  path: string;
  folder: boolean;
  id: string;
  bytes: number;
}

export interface Change {
  path: string;
  folder: boolean;
  /** Added or deleted, rather than edited. */
  cameOrWent: boolean;
}

const FOLDER_MODE = "040000";

/** The mirror's objects first, and then a run's own, if any. */
export function placeOf([mirror = "", own]: string[]): GitPlace {
  return own ? { gitDir: dirname(own), borrows: mirror } : { gitDir: dirname(mirror) };
}

/** With the top folder, as ".". */
export async function listTree(place: GitPlace, commit: string): Promise<TreeEntry[]> {
  const { bytes } = await git(place, ["ls-tree", "-r", "-t", "-l", "-z", commit]);
  const entries = Array.from(
    bytes.toString("latin1").matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g),
    ([, mode, id = "", size, path = ""]) => ({ path, folder: mode === FOLDER_MODE, id, bytes: Number(size) }),
  );
  return [{ path: ".", folder: true, id: commit, bytes: 0 }, ...entries];
}

export async function changesBetween(place: GitPlace, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const { bytes } = await git(place, ["diff-tree", "-r", "-t", "-z", "--raw", "--no-renames", from, to]);
  return Array.from(
    bytes.toString("latin1").matchAll(/:(\d+) (\d+) \w+ \w+ (\w)\0([^\0]+)\0/g),
    ([, before, after, status, path = ""]) => ({
      path,
      folder: before === FOLDER_MODE || after === FOLDER_MODE,
      cameOrWent: status !== "M",
    }),
  );
}

/** One after another. */
export async function textOf(place: GitPlace, files: TreeEntry[]): Promise<string> {
  if (files.length === 0) return "";
  const input = files.map(({ id }) => `${id}\n`).join("");
  return (await git(place, ["cat-file", "--batch="], { input })).bytes.toString("latin1");
}
