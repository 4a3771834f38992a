import fc from "fast-check";
import { expect, test } from "vitest";
import { isSameFollowUp } from "../../src/core/follow-ups.ts";

test.each([
  ["Totals ignore the discount", "totals ignore the discount.", true],
  ["Totals ignore discounts", "The total ignores a discount", true],
  ["The discount is ignored in totals", "In totals, the discount is ignored", true],
  ["Größe wird nicht geprüft", "GRÖßE wird nie geprüft", true],
  ["??", "??", true],
  ["??", "!!", false],
  ["Totals ignore the discount", "Totals overflow on large carts", false],
  ["Missing null check in parseOrder", "Missing timeout in fetchPrices", false],
  ["Totals", "Totals ignore the discount", false],
])("%j and %j: %j", (one, other, same) => {
  expect(isSameFollowUp(one, other)).toBe(same);
});

test("a title is the same as itself, and order does not matter", () => {
  const word = fc.oneof(
    fc.constantFrom("total", "totals", "cart", "null"),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  const title = fc.array(word, { maxLength: 5 }).map((words) => words.join(" "));
  const property = fc.property(title, title, (one, other) => {
    expect(isSameFollowUp(one, one)).toBe(true);
    expect(isSameFollowUp(one, other)).toBe(isSameFollowUp(other, one));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
