import fc from "fast-check";
import { expect, test } from "vitest";
import { isChatter } from "../../src/core/chatter.ts";

const CHATTER = [
  "",
  "Thanks!",
  "LGTM :+1:",
  "👍",
  "+1",
  "@factory[bot] thank you very much",
  "Good catch, that’s fixed now.",
  "Thanks for the quick fix",
  "Looks good to me\r\n",
  "> Why is this a float?\n\nMakes sense.",
];

test.each(CHATTER)("%j is chatter", (text) => {
  expect(isChatter(text)).toBe(true);
});

test.each([
  "Rename this.",
  "fix this",
  "Thanks, now fix it",
  "Looks good, update the job",
  "Great, fix this",
  "Nice. Fix this one",
  "Is this ok?",
  "Is this ok？",
  "Not good",
  "Thanks, but it doesn't work",
  "this one",
  "`ok`",
  "```suggestion\n```",
  "👎",
  ":-1:",
  "❌",
  "-1",
  "请修改",
  "> Looks good\nNo.",
])("%j is feedback", (text) => {
  expect(isChatter(text)).toBe(false);
});

test("the longest comment is read to its end", () => {
  expect(isChatter(`${"\n".repeat(65_000)}Thanks`)).toBe(true);
  expect(isChatter(`${"thanks ".repeat(9000)}but no`)).toBe(false);
});

test("no amount of thanks hides a request", () => {
  const thanks = fc.array(fc.constantFrom(...CHATTER), { maxLength: 3 }).map((lines) => lines.join("\n\n"));
  const request = fc.constantFrom("Use cents", "fix this", "Why?", "update it");
  const property = fc.property(thanks, request, thanks, (...parts) => !isChatter(parts.join("\n\n")));
  fc.assert(property, { seed: 1, numRuns: 300 });
});
