import { expect, test } from "vitest";
import { closest } from "../../src/core/suggest.ts";

test.each([
  ["biuld", "build"],
  ["BUILD", "build"],
  ["reveiw", "review"],
  ["statu", "status"],
  ["fxi", "fix"],
  ["deploy", undefined],
  ["x", undefined],
  ["", undefined],
])("%j suggests %j", (word, expected) => {
  expect(closest(word, ["build", "fix", "review", "retry", "status", "stop"])).toBe(expected);
});

test("the nearest candidate wins, wherever it is listed", () => {
  expect(closest("tests", ["test", "tests"])).toBe("tests");
});
