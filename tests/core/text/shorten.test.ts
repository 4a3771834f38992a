import fc from "fast-check";
import { expect, test } from "vitest";
import { inert } from "../../../src/core/text/inert.ts";
import { keepEnd, shorten, shortenLine, shortenMarkdown } from "../../../src/core/text/shorten.ts";
import { liveParts, tangledMarkdown } from "./markdown-samples.ts";

test("the start or the end is kept, with a note", () => {
  const text = `a${"😀".repeat(20)}z`;
  expect(shorten(text, 28)).toBe("a😀😀\n\n… (shortened)");
  expect(keepEnd(text, 28)).toBe("(shortened) …\n😀😀z");
});

test.each([
  ["````js\nabcdefghijklmnopqrstuvwxyz0123456789\n````", "````js\nabc\n````"],
  ["Use `@ann and a great deal more than fits`", "Use "],
  ["Use `a` and a great deal more than fits", "Use `a` and a g"],
])("shortenMarkdown(%j)", (text, kept) => {
  expect(shortenMarkdown(text, 32)).toBe(`${kept}\n\n… (shortened)`);
});

test.each([
  ["a\n  b", 3, "a b"],
  ["one two three", 5, "one…"],
  ["ab👨‍👩‍👧cd", 8, "ab…"],
  ["ab", 1, "…"],
  ["ab", 0, ""],
])("shortenLine(%j, %j)", (text, limit, expected) => {
  expect(shortenLine(text, limit)).toBe(expected);
});

test("every result fits, holds whole characters, and is unchanged if the text fitted", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", maxLength: 40, size: "max" }), fc.nat(90), (text, limit) => {
      for (const cut of [shorten, keepEnd, shortenMarkdown]) {
        const result = cut(text, limit);
        expect(Buffer.byteLength(result)).toBeLessThanOrEqual(limit);
        expect(result).not.toMatch(/[\p{Surrogate}\uFFFD]/u);
        expect(result === text).toBe(Buffer.byteLength(text) <= limit);
      }
      expect(shortenLine(text, limit).length).toBeLessThanOrEqual(limit);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("inert text stays inert wherever it is cut", () => {
  fc.assert(
    fc.property(tangledMarkdown, fc.nat(70), (text, limit) => {
      expect(liveParts(shortenMarkdown(inert(text), limit))).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
