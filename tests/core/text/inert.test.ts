import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { codeBlock, codeSpan, inert, inertCommitMessage, inertLine } from "../../../src/core/text/inert.ts";
import { liveParts, nodesOf, tangledMarkdown } from "./markdown-samples.ts";

/** Shows each zero-width space as a dot. */
const shown = (text: string) => text.replaceAll("\u200B", "·");

describe("inert", () => {
  test.each([
    "## Done\n\n- **Fixed** the [total](https://example.com/a), see #12\n- a < b && c",
    "Mail ann@example.com about react@19, or see <https://example.com>.",
    "Use `@Inject`, `<T>` and ``a ` @b``.",
    "```java\n@Test // fixes #1\n/factory build\n<img src=x>\n```",
    "1. Run:\n\n   ```\n   npm i @types/node\n   ```",
    "| a | b |\n| - | - |\n| `@x` | `<y>` |",
    "The prefix #1 and the fixture #2 👨‍👩‍👧",
  ])("leaves %j alone", (text) => {
    expect(inert(text)).toBe(text);
  });

  test.each([
    ["cc @ann, _@org/team_", "cc @·ann, _@·org/team_"],
    ["&#64;ann &commat;ann", "&·#64;ann &·commat;ann"],
    ["https://npmjs.com/package/@types/node", "https://npmjs.com/package/%40types/node"],
    ["Fixes #1, closes: o/r#2, RESOLVED GH-3", "Fixes issue #1, closes: issue o/r#2, RESOLVED issue GH-3"],
    ["fix https://github.com/o/r/issues/4", "fix issue https://github.com/o/r/issues/4"],
    ["fix [it](https://github.com/o/r/issues/4)", "fix issue [it](https://github.com/o/r/issues/4)"],
    ["**Fixes**\n#1", "**Fixes** issue\n#1"],
    ["fi\u200Bxes:#1", "fixes: issue #1"],
    ["a\r\n  /Factory merge", "a\n  \\/Factory merge"],
    [
      "![a](http://b.test) ![c][d]\n\n[d]: http://b.test",
      "!·[a](http://b.test) !·[c][d]\n\n[d]·: http://b.test",
    ],
    ["<img src=x><!-- a -->", "<·img src=x><·!-- a -->"],
    ["```\n<!-- factory:status -->\n```", "```\n<·!-- factory:status -->\n```"],
    ["~~~~\nopen\n~~~", "~~~~\nopen\n~~~\n~~~~"],
    ["```a|b\n-|-", "```a|b\n-|-\n```"],
    ["a|\n---\nb\n    @ann", "a|\n---\nb\n    @·ann"],
    ["`@ann\n[^1]: `", "`@·ann\n[^1]·: `"],
    ["a\n2.     @ann|b\n-|-", "a\n2.     @·ann|b\n-|-"],
    ["- ```\n  a\n@ann", "- ```\n  a\n@·ann"],
    ["a|b\n-|-\n`c | @ann`", "a|b\n-|-\n`c | @·ann`"],
    ["http://a.test/` @ann `", "http://a.test/` @·ann `"],
    ["`a\n<div> @ann`", "`a\n<·div> @·ann`"],
  ])("defuses %j", (text, expected) => {
    expect(shown(inert(text))).toBe(expected);
  });

  test.each([
    ["deep", `${">".repeat(60_000)} @ann`],
    ["slow", "> # @ann\nb\n".repeat(5000)],
    ["long", "@ann ".repeat(60_000)],
  ])("shows text that is too %s to parse as code", (_, text) => {
    expect(inert(text)).toBe(codeBlock(text));
  });

  test("leaves nothing live in any text", () => {
    fc.assert(
      fc.property(tangledMarkdown, (text) => {
        for (const publish of [inert, inertLine, codeBlock, codeSpan])
          expect(liveParts(publish(text))).toEqual([]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

test.each([
  ["a\n\n  b | c \\| d", "a b \\| c \\| d"],
  ["`@ann` fixes\n#1", "`@·ann` fixes issue #1"],
  ["a [skip ci]", "a (skip ci)"],
  ["```js", "·```js"],
  ["fix(api): round totals", "fix(api): round totals"],
])("inertLine(%j)", (text, expected) => {
  expect(shown(inertLine(text))).toBe(expected);
});

test.each([
  ["fix: keep <T> & `x`\n\nSee #1.\n\nSigned-off-by: A <a@example.com>\n", undefined],
  ["Round totals\n\n`Closes #1`, thanks @ann", "Round totals\n\n`Closes issue #1`, thanks @·ann"],
  ["a [skip ci] [CI SKIP] [no ci] [skip actions]", "a (skip ci) (CI SKIP) (no ci) (skip actions)"],
  ["a\n\n\nskip-checks: true", "a\n\n\nskip checks: true"],
  ["a [skip\0 ci]", "a (skip ci)"],
])("inertCommitMessage(%j)", (text, expected) => {
  expect(shown(inertCommitMessage(text))).toBe(expected ?? text);
});

describe("code", () => {
  test("a block drops colours and control characters", () => {
    expect(codeBlock("\u001B[31mFAIL\u001B[0m\0\r\n\t```\n")).toBe("````\nFAIL\n\t```\n````");
  });

  test("a fence stays within the length that GitHub counts", () => {
    expect(codeBlock("`".repeat(300)).indexOf("\n")).toBe(65);
  });

  test("holds any text exactly", () => {
    fc.assert(
      fc.property(tangledMarkdown, (text) => {
        expect(nodesOf(codeBlock(text)).slice(1)).toMatchObject([{ type: "code", value: text.trimEnd() }]);
        expect(nodesOf(codeSpan(text)).slice(2)).toMatchObject([
          { type: "inlineCode", value: text.replaceAll("\n", " ") || " " },
        ]);
      }),
      { seed: 1 },
    );
  });
});
