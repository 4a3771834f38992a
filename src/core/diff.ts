/** Reads git's diff. File names come from its NUL-separated listing, so no name needs unquoting. */

export interface ChangedFile {
  path: string;
  /** Differs from `path` for a rename. */
  oldPath: string;
  change: "added" | "deleted" | "modified";
  /** Git's whole section for this file, headers included. */
  patch: string;
  /** Git showed no lines, because the file is binary or enormous. */
  opaque: boolean;
}

/** `listing` is from `git diff --name-status -z`, and `patch` from the same diff with `--patch`. */
export function parseDiff(listing: string, patch: string): ChangedFile[] {
  const fields = listing.split("\0").values();
  // Every line of content has a prefix, so this can only be a header. `^` would also match after a CR.
  const sections = patch.split(/(?<=\n)(?=diff --git )/).values();
  const take = (from: Iterator<string>): string => from.next().value ?? "";
  const files: ChangedFile[] = [];
  for (let status = take(fields); status !== ""; status = take(fields)) {
    const oldPath = take(fields);
    const path = status.startsWith("R") ? take(fields) : oldPath;
    // Git shows a change of type, such as file to link, as a deletion and an addition.
    const section = status === "T" ? take(sections) + take(sections) : take(sections);
    const change = status === "A" ? "added" : status === "D" ? "deleted" : "modified";
    files.push({
      path,
      oldPath,
      change,
      patch: section,
      opaque: /\nBinary files [^\n]* differ\n/.test(section),
    });
  }
  return files;
}

/** The lines that a file's patch adds or removes, without their prefix. */
export function changedLines(patch: string, sign: "+" | "-"): string[] {
  let inHunk = false;
  return patch.split("\n").flatMap((line) => {
    if (line.startsWith("@@") || line.startsWith("diff --git ")) inHunk = line.startsWith("@@");
    return inHunk && line.startsWith(sign) ? [line.slice(1)] : [];
  });
}

/** Whether a line of the new file lies in a hunk, where GitHub allows an inline comment. */
export function showsLine({ patch }: ChangedFile, line: number): boolean {
  return [...patch.matchAll(/\n@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/g)].some(
    ([, start, length = "1"]) => line >= Number(start) && line < Number(start) + Number(length),
  );
}
