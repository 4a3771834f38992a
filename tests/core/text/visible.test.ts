import fc from "fast-check";
import { expect, test } from "vitest";
import { visibleText } from "../../../src/core/text/visible.ts";
import { nodesOf, tangledMarkdown } from "./markdown-samples.ts";

const inTags = (text: string) => String.fromCodePoint(...Array.from(text, (c) => 0xe0000 + c.charCodeAt(0)));

test.each([
  "",
  "Keep `<!-- this -->` and\n\n```html\n<!-- this -->\n```\n\n    <!-- this -->",
  "An unclosed <!-- shows",
  "So does \\<!-- this -->",
  "See [the docs][Docs].\n\n[docs]: https://example.com",
  "A note[^1].\n\n[^1]: It shows.",
  "<details><summary>Log</summary>\n\ntext\n</details>",
  `👨‍👩‍👧 ❤️ 1️⃣ 🏳️‍🌈 👩🏽‍💻 🏴${inTags("gbsct\u007F")}`,
  "می\u200Cخواهم क्\u200Dष שלום 葛\u{E0100}",
])("%j is all visible", (text) => {
  expect(visibleText(text)).toEqual({ text, hidden: false });
});

test.each([
  ["a <!-- b --> c", "a  c"],
  ["<!--\nb\n\n```\n-->\nc", "\nc"],
  ["a\n\n<!-- never closed\n\nb", "a\n\n"],
  ["> - a <!-- b\n>   c --> d", "> - a  d"],
  ["a <!-- ` --> <!-- b --> `", "a   `"],
  ["a <?b?> <![CDATA[c]]> <!D e>", "a   "],
  ["a|b\n-|-\n`c|<!-- d -->`", "a|b\n-|-\n`c|`"],
  ["a\n\n[//]: # (b)\n[c]: <> 'd\ne'\n", "a\n\n"],
  ["`[a]` <!-- [a] -->\n\n[a]: b", "`[a]` \n\n"],
  ["[a]\n\n[a]: b\n[a]: c", "[a]\n\n[a]: b\n"],
  ["a\n\n[^1]: an unused note", "a\n\n"],
  ["a\u200Bb\u200Dc\u202Ed\u2066e\u00ADf\u001Bg", "abcdefg"],
  [`a${inTags("do this")} 🏴${inTags("dothis\u007F")}`, "a 🏴"],
  ["❤\uFE0F\uFE01\uFE0F\u{E0101}", "❤\uFE0F"],
  ["م\u200C\u200D\u200Cم", "م\u200Cم"],
])("%j hides something", (markdown, text) => {
  expect(visibleText(markdown)).toEqual({ text, hidden: true });
});

test("line endings and a byte order mark are not hidden text", () => {
  expect(visibleText("\uFEFFa\r\nb\rc")).toEqual({ text: "a\nb\nc", hidden: false });
});

test("text too tangled to parse loses whatever could be hidden", () => {
  const deep = ">".repeat(1000);
  expect(visibleText(`${deep} a <!-- b -->\n\n[//]: # (c)`).text).toBe(`${deep} a \n\n`);
});

test("no comment that another parser finds survives", () => {
  const count = (text: string) => text.split("secret").length - 1;
  fc.assert(
    fc.property(tangledMarkdown, (markdown) => {
      const html = nodesOf(markdown).map((node) => (node.type === "html" ? node.value : ""));
      expect(count(visibleText(markdown).text)).toBeLessThanOrEqual(count(markdown) - count(html.join()));
    }),
    { seed: 1, numRuns: 500 },
  );
});
