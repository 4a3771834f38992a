import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesAny } from "../../src/core/paths.ts";

test.each([
  [".env*", ".env", true],
  [".env*", "apps/web/.ENV.local", true],
  [".env*", "src/env.ts", false],
  ["secrets", "a/secrets/.key", true],
  ["secrets/", "secrets/deep/key", true],
  ["secrets/", "secrets.md", false],
  ["/secrets", "secrets/key", true],
  ["/secrets", "a/secrets/key", false],
  ["./secrets", "secrets/key", true],
  ["./secrets", "a/secrets/key", false],
  ["./", "a/b", true],
  ["src/**", "src/.hidden/a\nb", true],
  ["src/**", "lib/src/a", false],
  ["**/*.pem", "a\nb/c\nd.pem", true],
  ["*.pem", ".../a.pem", true],
  ["*.pem", "a.pem\nb", false],
  ["#notes", "#notes", true],
  ["caf\u00e9", "cafe\u0301/menu", true],
  ["*.pem", "", false],
])("%j against %j is %j", (pattern, path, expected) => {
  expect(matchesAny([pattern])(path)).toBe(expected);
});

test("a later `!` pattern makes an exception", () => {
  expect([".env", ".env.example"].map(matchesAny([".env*", "!.env.example"]))).toEqual([true, false]);
});

test("a folder covers any file name, and no patterns cover nothing", () => {
  const name = fc.string({ unit: "binary", minLength: 1 }).filter((text) => !text.includes("/"));
  fc.assert(
    fc.property(name, (file) => {
      expect(matchesAny(["secrets/"])(`secrets/${file}`)).toBe(true);
      expect(matchesAny([])(file)).toBe(false);
    }),
    { seed: 1 },
  );
});

test("no pattern throws", () => {
  const pattern = fc.string({ unit: fc.constantFrom(..."az-[]!^*?\\/(){}+.: ") });
  fc.assert(
    fc.property(pattern, (text) => {
      expect(matchesAny([text])("a/z")).toBeTypeOf("boolean");
    }),
    { seed: 1, numRuns: 1000 },
  );
});
