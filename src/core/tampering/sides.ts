import type { ChangedFile } from "../diff.ts";

export type Read = (side: "before" | "after", path: string) => Promise<string | undefined>;
export type Sides = { before: string; after: string };

/** The old and the new text, as far as the hunks show them: all of it for an added or deleted file. */
export function shownSides({ patch }: ChangedFile): Sides {
  const before: string[] = [];
  const after: string[] = [];
  let inHunk = false;
  for (const line of patch.split("\n")) {
    if (line.startsWith("@@") || line.startsWith("diff --git ")) inHunk = line.startsWith("@@");
    if (inHunk && (line[0] === " " || line[0] === "-")) before.push(line.slice(1));
    if (inHunk && (line[0] === " " || line[0] === "+")) after.push(line.slice(1));
  }
  return { before: before.join("\n"), after: after.join("\n") };
}

/** The whole old and new text, or `undefined` if either cannot be read. */
export async function wholeSides(file: ChangedFile, read: Read): Promise<Sides | undefined> {
  if (file.change !== "modified" && !file.opaque) return shownSides(file);
  const before = file.change === "added" ? "" : await read("before", file.oldPath);
  const after = file.change === "deleted" ? "" : await read("after", file.path);
  return before === undefined || after === undefined ? undefined : { before, after };
}
