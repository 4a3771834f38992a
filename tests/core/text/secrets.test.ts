import fc from "fast-check";
import { expect, test } from "vitest";
import { findSecret, redact } from "../../../src/core/text/secrets.ts";

// Built from parts, so that no scanner takes this file for a leak.
const random = (length: number) => "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8".repeat(20).slice(0, length);
const edge = (word: string) => ["-----", word, " RSA PRIVATE", " KEY-----"].join("");
const key = [edge("BEGIN"), random(64), random(64), "aB3d==", edge("END")].join("\n");

const SECRETS: [string, string][] = [
  ...["ghp", "gho", "ghu", "ghs", "ghr"].map((kind): [string, string] => [
    "GitHub token",
    `${kind}_${random(36)}`,
  ]),
  ["GitHub token", `ghs_${12345}_${random(40)}.${random(200)}-_.${random(200)}`],
  ["GitHub token", `github_pat_${random(22)}_${random(59)}`],
  ["Anthropic key", `sk-ant-api03-${random(95)}`],
  ["OpenAI key", `sk-proj-${random(120)}`],
  ["OpenAI key", `sk-${random(48)}`],
  ["AWS access key", `AKIA${random(16).toUpperCase()}`],
  ["Slack token", `xoxb-${1234567890}-${random(30)}`],
  ["Slack webhook", `hooks.slack.com/services/T${12345678}/B${12345678}/${random(24)}`],
  ["npm token", `npm_${random(36)}`],
  ["private key", key],
  ["private key", key.replaceAll("\n", "\\n")],
  ["private key", key.replaceAll("\n", "\r\n+  ")],
  ["private key", `${edge("BEGIN")}\n${random(64)}`],
];

test.each(SECRETS)("a %s is found and removed (%#)", (kind, secret) => {
  expect(findSecret(`a="${secret}" b`)).toBe(kind);
  expect(redact(`a="${secret}" b`)).toBe('a="[redacted]" b');
});

test("a token that colours split is removed, and other colours stay", () => {
  expect(redact(`\u001B[31mghp_\u001B[0m${random(36)}`)).toBe("[redacted]");
  expect(redact("\u001B[31mFAIL\r\n")).toBe("\u001B[31mFAIL\r\n");
});

test("an AWS secret key is known by its name", () => {
  expect(findSecret(`AWS_SECRET_ACCESS_KEY=${random(40)}`)).toBe("AWS secret key");
  expect(redact(`aws_secret_access_key = ${random(40)}`)).toBe("aws_secret_access_key = [redacted]");
});

test.each([
  `ghp_${"x".repeat(36)}`,
  ["AKIA", "IOSFODNN7EXAMPLE"].join(""),
  `sk-ant-api03-your-key-here-${random(30)}`,
  `task-${random(48)}`,
  "ghs_refresh_the_installation_token_before_it_expires",
  "sk-proj-spinner-with-a-very-long-class-name-for-the-sidebar",
  `if (pem.startsWith("${edge("BEGIN")}")) return "${edge("END")}";`,
  `"integrity": "sha512-${random(86)}=="`,
  "postgres://app:app@localhost/app",
])("harmless text raises no alarm (%#)", (text) => {
  expect(findSecret(text)).toBeUndefined();
});

test.each([
  ["https://ann:p@ss@example.com/a@b", "https://ann:[redacted]@example.com/a@b"],
  ["redis://:pass@host:6379", "redis://:[redacted]@host:6379"],
  ["http://localhost:3000/@vite/client", "http://localhost:3000/@vite/client"],
])("the URL %j", (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test("a known value is found as logs spell it, unless it is too short to tell", () => {
  const known = ["", "test", 'open "sesame"/$&'];
  const value = known[2] ?? "";
  for (const text of [
    value,
    encodeURIComponent(value),
    JSON.stringify(value),
    btoa(`x-access-token:${value}`),
  ]) {
    expect(findSecret(text, known)).toBe("configured secret");
    expect(redact(text, known)).toMatch(/^"?\[redacted\][="]*$/);
  }
  expect(redact("a test", known)).toBe("a test");
});

test("nothing is left to find after redacting", () => {
  const piece = fc.constantFrom(...SECRETS.map(([, secret]) => secret), "a", "=");
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom(" ", "\n", "\\n", "%3A", "\u001B[31m"), (pieces, gap) => {
      const text = redact(pieces.join(gap));
      expect(findSecret(text)).toBeUndefined();
      expect(text.toLowerCase()).not.toContain(random(12).toLowerCase());
    }),
    { seed: 1, numRuns: 300 },
  );
});
