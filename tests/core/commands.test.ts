import fc from "fast-check";
import { expect, test } from "vitest";
import { type Command, commandNames, commandTable, parseCommands, usageOf } from "../../src/core/commands.ts";

const LONGEST_COMMENT = 65_536;
const merge: Command = { name: "merge", text: "" };

test.each([
  "/factory merge",
  "/FACTORY Merge",
  "/factory merge\r\n",
  "Good.\r\n/factory merge\r\nThanks.",
  "\uFEFF/factory merge",
  "  /factory \t merge  ",
  "      /factory merge",
  "/factory\u00A0merge",
  "/factory merge.",
  "/factory merge please",
  "> Is it ready?\n\n/factory merge",
  "```\nlog\n```\n/factory merge",
  "<!-- template -->\n/factory merge",
  "- one\n- two\n\n/factory merge",
  "<details>\n\nlog\n\n</details>\n\n/factory merge",
  "/factory merge\n---",
])("obeys %j", (comment) => {
  expect(parseCommands(comment)).toEqual([merge]);
});

test.each([
  "",
  "> /factory merge",
  ">/factory merge",
  "> > /factory merge",
  "- > /factory merge",
  "> They said:\n/factory merge",
  "> They said\nthis:\n/factory merge",
  "- > They said:\n  /factory merge",
  "<blockquote>\n/factory merge\n</blockquote>",
  "`/factory merge`",
  "Type ` /factory status ` there.",
  "`a\n/factory merge\nb`",
  "```\n/factory merge\n```",
  "~~~sh\n/factory merge",
  "- item\n  ```\n  /factory merge\n  ```",
  "Like so:\n\n    /factory merge",
  "<pre>\n/factory merge\n</pre>",
  "<!-- /factory merge -->",
  "<!--\n\n/factory merge\n\n-->",
  "Text <!--\n/factory merge\n-->",
  "See src/factory merge",
  "/factory/merge",
  "/factory-merge",
  "/factorymerge",
  "The /factory folder is new.",
  "It lives in /factory",
])("ignores %j", (comment) => {
  expect(parseCommands(comment)).toEqual([]);
});

test.each<[string, Command[]]>([
  ["/factory", [{ name: "help", text: "" }]],
  ["/factory\nmerge", [{ name: "help", text: "" }]],
  ["/factory fix", [{ name: "fix", text: "" }]],
  ["/factory fix: Use Cents", [{ name: "fix", text: "Use Cents" }]],
  [
    "/factory fix this\r\n\r\n```\r\n/factory stop\r\n```",
    [{ name: "fix", text: "this\n\n```\n/factory stop\n```" }],
  ],
  ["/factory fix a<!-- hidden -->\u200Bb", [{ name: "fix", text: "ab" }]],
  ["/factory fix it\n/factory merge", [{ name: "fix", text: "it" }, merge]],
  ["/factory fix the docs of /factory merge too", [{ name: "fix", text: "the docs of /factory merge too" }]],
  ["/factory ask what does /factory status do?", [{ name: "ask", text: "what does /factory status do?" }]],
  ["Hello, /factory ask why?", [{ name: "ask", text: "why?" }]],
  ["Please /factory review this.", [{ name: "review", text: "" }]],
  ["Do not /factory merge yet.", [{ mistake: "mid-sentence", word: "merge" }]],
  ["- /factory merge", [{ mistake: "mid-sentence", word: "merge" }]],
  ["- [ ] /factory merge", [{ mistake: "mid-sentence", word: "merge" }]],
  ["/factory ask", [{ mistake: "needs-text", word: "ask" }]],
  ["/factory use  \n", [{ mistake: "needs-text", word: "use" }]],
  ["/factory mrege", [{ mistake: "unknown", word: "mrege", suggestion: "merge" }]],
  ["/factory Reveiw", [{ mistake: "unknown", word: "reveiw", suggestion: "review" }]],
  ["/factory constructor", [{ mistake: "unknown", word: "constructor", suggestion: undefined }]],
])("reads %j", (comment, commands) => {
  expect(parseCommands(comment)).toEqual(commands);
});

test("takes five commands from one comment at most", () => {
  expect(parseCommands("/factory fix a\n".repeat(9))).toEqual(Array(5).fill({ name: "fix", text: "a" }));
});

test("help lists every command, and starts none", () => {
  for (const name of commandNames()) expect(commandTable()).toContain(usageOf(name));
  expect(parseCommands(commandTable())).toEqual([]);
});

test.each([
  "/factory x ",
  "a /factory ",
  "`/factory stop` ",
  "` /factory stop ` ",
  "> /factory stop\n",
  "> a\n",
  "1",
  " ",
  "\n",
  "- ",
  "` ",
  "<!---->",
  "[a]",
])("finds the command after the longest run of %j", (unit) => {
  const comment = `Note\n${unit.repeat(Math.floor((LONGEST_COMMENT - 30) / unit.length))}.\n\n/factory merge`;
  // Lists nested this deep cannot be read, so nothing in the comment is obeyed.
  expect(parseCommands(comment).at(-1)).toEqual(unit === "- " ? undefined : merge);
});

const piece = fc.constantFrom(
  "/factory",
  "/factory merge",
  "/factory fix",
  "stop",
  " ",
  "    ",
  "\n",
  "\n\n",
  "`",
  "> ",
  "- ",
  "<b>",
  "é",
);
const comments = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));

test("line endings, capitals and a byte order mark change nothing", () => {
  const kinds = (comment: string) => JSON.stringify(parseCommands(comment)).toLowerCase();
  const property = fc.property(comments, (comment) => {
    expect(kinds(`\uFEFF${comment.toUpperCase().replaceAll("\n", "\r\n")}`)).toBe(kinds(comment));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("no comment holds a command once it is quoted or fenced", () => {
  const property = fc.property(comments, (comment) => {
    expect(parseCommands(comment.replace(/^/gm, "> "))).toEqual([]);
    expect(parseCommands(`~~~\n${comment}\n~~~`)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
