/** Chooses what a reviewer is shown of a diff, and says what was left out. */

import type { ChangedFile } from "../core/diff.ts";
import type { Ending } from "../core/model/run.ts";
import { matchesAny } from "../core/paths.ts";

export interface ShownDiff {
  diff: string;
  /** Unread source rules out an approval, and an unread binary an unattended merge. */
  skipped: Ending<"reviewed">["skipped"];
}

/** About 100,000 tokens, which leaves the model room to read the code around it. */
const DIFF_CHARACTERS = 400_000;
const GENERATED_CHARACTERS = 20_000;

/** Judged by name, so that a NUL byte cannot pass source off as a binary. */
const isAsset = matchesAny(
  "png jpg jpeg gif webp avif ico bmp pdf woff woff2 ttf otf eot mp3 mp4 ogg wav webm"
    .split(" ")
    .map((ending) => `*.${ending}`),
);
const isGenerated = matchesAny([
  "*.lock",
  "*.lockb",
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "go.sum",
  "*.snap",
]);

const isCode = matchesAny(
  "c cc cpp cs css go h html java js jsx kt mjs cjs php py rb rs sh sql swift ts tsx vue yaml yml"
    .split(" ")
    .map((ending) => `*.${ending}`),
);

function kindOf({ path, opaque }: ChangedFile): ShownDiff["skipped"][number]["kind"] {
  if (isAsset(path) || isGenerated(path)) return "harmless";
  return opaque && !isCode(path) ? "binary" : "source";
}

export function showDiff(files: ChangedFile[]): ShownDiff {
  const isSource = (file: ChangedFile): boolean => kindOf(file) === "source";
  const shown = new Map<ChangedFile, string>();
  let room = DIFF_CHARACTERS;
  // Source first and small first, so that one enormous file does not crowd out the rest.
  const inOrder = files.toSorted(
    (a, b) => Number(isSource(b)) - Number(isSource(a)) || a.patch.length - b.patch.length,
  );
  for (const file of inOrder) {
    const whole =
      !file.opaque && file.patch.length <= Math.min(room, isSource(file) ? room : GENERATED_CHARACTERS);
    // What matters about a deleted file is that it is gone.
    const text = whole ? file.patch : file.change === "deleted" ? `Deleted: ${file.path}\n` : undefined;
    if (text === undefined || text.length > room) continue;
    shown.set(file, text);
    room -= text.length;
  }
  return {
    diff: files.map((file) => shown.get(file) ?? "").join(""),
    skipped: files
      .filter((file) => !shown.has(file))
      .map((file) => ({ path: file.path, kind: kindOf(file) })),
  };
}
