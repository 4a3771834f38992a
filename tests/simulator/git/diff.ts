import parseDiff from "parse-diff";

export interface DiffLine {
  text: string;
  /** The line's number before and after. An added line has no `LEFT`, a deleted one no `RIGHT`. */
  LEFT?: number;
  RIGHT?: number;
  /** GitHub's count of lines below the file's first hunk header. */
  position: number;
}

export interface FileDiff {
  path: string;
  previousPath?: string;
  status: "added" | "removed" | "modified" | "renamed" | "changed";
  sha: string;
  additions: number;
  deletions: number;
  hunks: { header: string; lines: DiffLine[] }[];
  /** The file's part of `git diff`. */
  text: string;
}

const STATUSES: Record<string, FileDiff["status"]> = {
  A: "added",
  D: "removed",
  M: "modified",
  R: "renamed",
};

export const DIFF_FLAGS = ["--raw", "-z", "--no-abbrev", "--patch", "--find-renames"];

/** Takes names from the raw records, which are exact, and hunks from the patch after them. */
export function readDiff(output: string): FileDiff[] {
  const split = output.indexOf("\0\0");
  if (split < 0) return [];
  const records = output.slice(0, split).split("\0");
  const sections = output.slice(split + 2).split(/(?<=\n)(?=diff --git )/);
  const files: FileDiff[] = [];
  while (records.length > 0) {
    const [, , before = "", after = "", code = ""] = (records.shift() ?? "").split(" ");
    const status = STATUSES[code.charAt(0)] ?? "changed";
    const previousPath = status === "renamed" ? records.shift() : undefined;
    const path = records.shift() ?? "";
    // A change of type, such as file to link, is printed as a removal and an addition.
    const text = sections.splice(0, code === "T" ? 2 : 1).join("");
    files.push({
      path,
      previousPath,
      status,
      sha: status === "removed" ? before : after,
      text,
      ...hunksOf(text),
    });
  }
  return files;
}

function hunksOf(text: string): Pick<FileDiff, "hunks" | "additions" | "deletions"> {
  let position = -1;
  const chunks = parseDiff(text).flatMap((file) => file.chunks);
  const hunks = chunks.map(({ content: header, changes }) => {
    position++;
    const lines = changes.map((change): DiffLine => {
      const line = { text: change.content, position: ++position };
      if (change.content.startsWith("\\")) return line;
      if (change.type === "normal") return { ...line, LEFT: change.ln1, RIGHT: change.ln2 };
      return change.type === "add" ? { ...line, RIGHT: change.ln } : { ...line, LEFT: change.ln };
    });
    return { header, lines };
  });
  const count = (sign: string) =>
    hunks.flatMap((hunk) => hunk.lines).filter((line) => line.text[0] === sign).length;
  return { hunks, additions: count("+"), deletions: count("-") };
}

/** Where a line is after the change, or null if the change touched it. */
export function followLine(file: FileDiff | undefined, number: number): number | null {
  let shift = 0;
  for (const line of file?.hunks.flatMap((hunk) => hunk.lines) ?? []) {
    if (line.LEFT === number) return line.RIGHT ?? null;
    if (line.LEFT === undefined) continue;
    if (line.LEFT > number) break;
    if (line.RIGHT !== undefined) shift = line.RIGHT - line.LEFT;
  }
  return number + shift;
}
