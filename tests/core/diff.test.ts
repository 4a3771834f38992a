import fc from "fast-check";
import { expect, test } from "vitest";
import { type ChangedFile, changedLines, showsLine } from "../../src/core/diff.ts";
import { gitDiff, type Tree } from "./git-diff.ts";

const LONG = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join("");
const link = (text: string) => ({ mode: "120000", text });
const submodule = (digit: string) => ({ mode: "160000", text: digit.repeat(40) });

function summary({ patch, ...file }: ChangedFile) {
  return { ...file, removed: changedLines(patch, "-"), added: changedLines(patch, "+") };
}

test.each([
  "a b",
  'a"b',
  "a\\b",
  "a\tb",
  "a\nb",
  "a\rb",
  "café/日本",
  "-a",
  "a b/c b/d",
  "a\ndiff --git a b",
  "@@",
])("keeps the name %j, in an edit and in a rename", (name) => {
  expect(gitDiff({ [name]: "1\n" }, { [name]: "2\n" }).map(summary)).toEqual([
    { path: name, oldPath: name, change: "modified", opaque: false, removed: ["1"], added: ["2"] },
  ]);
  expect(gitDiff({ [name]: LONG }, { [`${name}2`]: LONG })).toMatchObject([
    { oldPath: name, path: `${name}2` },
  ]);
});

test.each<[string, Tree, Tree, Partial<ReturnType<typeof summary>>]>([
  ["an empty new file", {}, { a: "" }, { change: "added", added: [] }],
  ["a deletion", { a: "1\n" }, {}, { change: "deleted", removed: ["1"] }],
  ["a rename with an edit", { a: LONG }, { b: `${LONG}x\n` }, { oldPath: "a", path: "b", added: ["x"] }],
  ["a new mode", { a: "1\n" }, { a: { mode: "100755", text: "1\n" } }, { change: "modified", added: [] }],
  ["a file that becomes a link", { a: "1\n" }, { a: link("b") }, { removed: ["1"], added: ["b"] }],
  ["a link that becomes a binary", { a: link("b") }, { a: "\0" }, { opaque: true, removed: ["b"] }],
  ["a file that becomes a submodule", { a: "1\n" }, { a: submodule("1") }, { removed: ["1"] }],
  [
    "a moved submodule",
    { a: submodule("1") },
    { a: submodule("2") },
    { added: [`Subproject commit ${"2".repeat(40)}`] },
  ],
  ["a binary", { a: "\0a" }, { a: "\0b" }, { opaque: true, added: [] }],
  ["text about binaries", {}, { a: "Binary files a and b differ\n" }, { opaque: false }],
  ["CRLF", { a: "1\n" }, { a: "1\r\n" }, { removed: ["1"], added: ["1\r"] }],
  ["a header after a CR", {}, { a: "1\rdiff --git a/x b/x\n" }, { added: ["1\rdiff --git a/x b/x"] }],
  ["lines like headers", { a: "-- a/x\n" }, { a: "++ b/x\n" }, { removed: ["-- a/x"], added: ["++ b/x"] }],
  ["no final newline", { a: "1" }, { a: "2" }, { removed: ["1"], added: ["2"] }],
])("reads %s, and the file after it", (_, before, after, expected) => {
  expect(gitDiff({ ...before, z: "old\n" }, { ...after, z: "new\n" }).map(summary)).toMatchObject([
    expected,
    { path: "z", removed: ["old"], added: ["new"] },
  ]);
});

test("an empty diff has no files", () => {
  expect(gitDiff({ a: "1" }, { a: "1" })).toEqual([]);
});

test.each<[string, Tree, Tree, number[]]>([
  ["an edit", { a: LONG }, { a: LONG.replace("line 10", "x") }, [7, 8, 9, 10, 11, 12, 13]],
  ["two hunks", { a: LONG }, { a: `x\n${LONG}y\n` }, [1, 2, 3, 4, 29, 30, 31, 32]],
  ["one line like a hunk header", {}, { a: "@@ -1,9 +1,9 @@\n" }, [1]],
  ["a deletion", { a: LONG }, {}, []],
])("knows which lines %s shows", (_, before, after, expected) => {
  const files = gitDiff(before, after);
  const lines = Array.from({ length: 40 }, (_, line) => line);
  expect(lines.filter((line) => files.some((file) => showsLine(file, line)))).toEqual(expected);
});

test("gives each file its own lines", () => {
  const line = fc.constantFrom("a", "b\r", "diff --git a/a b/a", "@@ -1 +1 @@", "--- a", "+++ b", "\\", "");
  const text = fc.array(line, { minLength: 1 }).map((lines) => `${lines.join("\n")}\n`);
  const tree = fc.dictionary(fc.constantFrom("a", "b c", "d\ne", "é", '"'), text);
  const linesOf = (source = ""): string[] => source.split("\n").slice(0, -1);
  fc.assert(
    fc.property(tree, tree, (before, after) => {
      const files = gitDiff(before, after).map(summary);
      const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
      expect(new Set(files.flatMap(({ path, oldPath }) => [path, oldPath]))).toEqual(new Set(changed));
      for (const { path, oldPath, removed, added } of files) {
        expect([...linesOf(before[oldPath]), ...added].sort()).toEqual(
          [...linesOf(after[path]), ...removed].sort(),
        );
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});
