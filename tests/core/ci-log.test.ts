import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { excerptOfLog, isInfrastructureFailure } from "../../src/core/ci-log.ts";
import type { Check } from "../../src/core/model/facts.ts";

const EXIT = "##[error]Process completed with exit code 1.";
const CLEAN_UP = ["Post job cleanup.", "[command]/usr/bin/git version", "Cleaning up orphan processes"];

function actionsLog(...lines: string[][]): string {
  return `\uFEFF${lines
    .flat()
    .map((line) => `2026-03-01T10:00:00.1234567Z ${line}\r\n`)
    .join("")}`;
}

function step(command: string, ...output: string[]): string[] {
  const header = [`\x1b[36;1m${command}\x1b[0m`, "shell: /usr/bin/bash -e {0}", "env:", "  CI: true"];
  return [`##[group]Run ${command}`, ...header, "##[endgroup]", ...output];
}

function passes(count: number): string[] {
  return Array.from({ length: count }, (_, index) => ` ✓ reports Error: number ${index}`);
}

describe("excerptOfLog", () => {
  test("shows the failing step alone, as a terminal would", () => {
    const log = actionsLog(
      step("npm ci", "added 3 packages"),
      step("npm test", "10%\r100%", "", "\x1b[31mFAIL\x1b[0m total", EXIT),
      CLEAN_UP,
    );
    expect(excerptOfLog(log).split("\n")).toEqual([
      "… (2 lines left out)",
      "Run npm test",
      "100%",
      "FAIL total",
      EXIT,
      "… (3 lines left out)",
    ]);
  });

  test.each([
    " FAIL  tests/total.test.ts > adds",
    "  ● total › adds",
    "not ok 7 - adds",
    "E       assert 1 == 2",
    "--- FAIL: TestTotal (0.00s)",
    "thread 'adds' panicked at src/lib.rs:4:5:",
    "error[E0308]: mismatched types",
    "[ERROR] TotalTest.adds:12 expected: <1> but was: <2>",
    "src/a.ts(1,1): error TS2322: no",
    "sh: 1: vitest: not found",
  ])("finds %j in the middle of a long step, and in other CI's text", (failure) => {
    const output = [...passes(2000), "before", failure, "after", ...passes(2000), "Tests: 1 of 4001"];
    const fromActions = excerptOfLog(actionsLog(step("make check", ...output, EXIT), CLEAN_UP));
    expect(fromActions).toMatch(/^Run make check\n/);
    for (const excerpt of [fromActions, excerptOfLog(output.join("\n"))]) {
      expect(excerpt).toContain(`before\n${failure}\nafter`);
      expect(excerpt).toContain("Tests: 1 of 4001");
      expect(excerpt).toMatch(/… \(\d+ lines left out\)/);
    }
  });

  test("keeps the first and the last of many failing steps", () => {
    const steps = ["a", "b", "c", "d", "e"].map((name) => step(name, ...passes(500), `FAIL ${name}`, EXIT));
    expect(excerptOfLog(actionsLog(...steps)).match(/^FAIL .$/gm)).toEqual(["FAIL a", "FAIL b", "FAIL e"]);
  });

  test("shows the clean-up only if it failed", () => {
    expect(excerptOfLog(actionsLog(step("a", "fine"), CLEAN_UP))).toBe("Run a\nfine\n… (3 lines left out)");
    expect(excerptOfLog(actionsLog(step("a"), ["Post job cleanup.", "##[error]No cache"]))).toContain(
      "No cache",
    );
  });

  test.each([
    "x",
    " ",
    "\n",
    "\x1b[",
    "\x1b]",
    "FAIL: one of very many tests\n",
    `${step("a", EXIT).join("\n")}\n`,
  ])("finds the end after 20 MB of %j", (unit) => {
    const excerpt = excerptOfLog(`${unit.repeat(20e6 / unit.length)}\n##[error]The end`);
    expect(excerpt).toMatch(/The end$/);
    expect(Buffer.byteLength(excerpt)).toBeLessThanOrEqual(12_000);
  });

  test("always fits, in whole characters", () => {
    const line = fc.oneof(
      fc.string({ unit: "binary", maxLength: 400, size: "max" }),
      fc.constantFrom(EXIT, "##[group]Run a", "FAIL", "ok", "cannot", "😀".repeat(400), ...CLEAN_UP),
    );
    fc.assert(
      fc.property(fc.array(line, { maxLength: 60, size: "max" }), fc.nat(3000), (lines, maxBytes) => {
        const excerpt = excerptOfLog(lines.join("\n"), maxBytes);
        expect(Buffer.byteLength(excerpt)).toBeLessThanOrEqual(maxBytes);
        expect(excerpt.isWellFormed()).toBe(true);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("shows each line in order, or counts it as left out", () => {
    fc.assert(
      fc.property(
        fc.array(fc.constantFrom("ok", "FAIL", "note"), { minLength: 1, maxLength: 400, size: "max" }),
        fc.integer({ min: 300, max: 2000 }),
        (words, maxBytes) => {
          const lines = words.map((word, index) => `${word} ${index}`);
          let next = 0;
          for (const line of excerptOfLog(lines.join("\n"), maxBytes).split("\n")) {
            const gap = /^… \((\d+)/.exec(line)?.[1];
            if (!gap) expect(line).toBe(lines[next]);
            next += Number(gap ?? 1);
          }
          expect(next).toBe(lines.length);
        },
      ),
      { seed: 1 },
    );
  });
});

describe("isInfrastructureFailure", () => {
  const check: Check = {
    id: "1",
    name: "test",
    state: "failed",
    conclusion: "failure",
    at: 0,
    url: null,
    title: "",
    checkRunId: 1,
    workflowRunId: 1,
  };
  const afterStep = (output: string): boolean =>
    isInfrastructureFailure(
      check,
      excerptOfLog(actionsLog(step("make", ...output.split("\n"), EXIT), CLEAN_UP)),
    );

  test.each([
    ["cancelled", "", true],
    ["stale", "", true],
    ["startup_failure", "", true],
    ["action_required", "", true],
    ["failure", "", false],
    ["timed_out", "npm error code ETIMEDOUT", false],
    ["cancelled", "The job has exceeded the maximum execution time of 10m0s", false],
    ["failure", "The job was not started because your account is locked due to a billing issue.", true],
    ["failure", ".github:1: The job was not started because recent account payments have failed", true],
    ["failure", "The self-hosted runner: box-1 lost communication with the server.", true],
    ["failure", "- The hosted runner lost communication with the server.", true],
  ])("%s with %j is %j", (conclusion, text, expected) => {
    expect(isInfrastructureFailure({ ...check, conclusion }, text)).toBe(expected);
    expect(isInfrastructureFailure({ ...check, conclusion, title: text }, "")).toBe(expected);
  });

  test.each([
    "##[error]The runner has received a shutdown signal. This can happen when the runner service is stopped",
    "##[error]Failed to resolve action download info. Error: Service Unavailable",
    "##[warning]You are running out of disk space. The runner will stop working",
    "ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device",
    "tar: a.bin: Cannot write: No space left on device",
    "npm error code ECONNRESET\nnpm error network aborted",
    "npm ERR! 503 Service Unavailable - GET https://registry.npmjs.org/zod",
    " ERR_PNPM_FETCH_502  GET https://registry.npmjs.org/zod",
    'go: a.io/b@v1.0.0: Get "https://proxy.golang.org/a.io/b/@v/v1.0.0.mod": net/http: TLS handshake timeout',
    "error: failed to get `serde` as a dependency\n\nCaused by:\n  [6] Couldn't resolve host name",
    "[ERROR] Could not transfer artifact a:b:pom:1 from/to central: Connection reset",
    "E: Failed to fetch http://archive.ubuntu.com/a.deb  Temporary failure resolving 'archive.ubuntu.com'",
    "Error response from daemon: toomanyrequests: You have reached your pull rate limit.",
    "##[error]fatal: unable to access 'https://github.com/a/b/': The requested URL returned error: 502",
  ])("blames the infrastructure for %j", (output) => {
    expect(afterStep(output)).toBe(true);
  });

  test.each([
    " ✓ survives No space left on device",
    " ✓ says The runner has received a shutdown signal",
    "The runner has received a shutdown signal\nTests  1 failed",
    "The runner has received a shutdown signal\nCoverage is below the threshold",
    "npm error code ECONNRESET\n FAIL  tests/install.test.ts",
    "error: no space left on device\n--- FAIL: TestFullDisk",
    "Error: connect ECONNREFUSED 127.0.0.1:5432",
    "Error: getaddrinfo ENOTFOUND api.example.com",
    "curl: (7) Failed to connect to localhost port 3000: Connection refused",
    "curl: (56) Recv failure: Connection reset by peer",
    "npm error code ECONNREFUSED\nnpm error request to http://localhost:4873/a failed: connect ECONNREFUSED",
    "npm error code E404\nnpm error 404 Not Found - GET https://registry.npmjs.org/zodd",
    "npm error code ERESOLVE",
    "npm warn tarball ECONNRESET, will retry\nsrc/a.js 1:1  error  Unexpected var",
    "npm error code ECONNRESET\nadded 3 packages\n  1:1  error  Unexpected var  no-var",
    "error: ENOSPC: System limit for number of file watchers reached",
  ])("blames the change for %j", (output) => {
    expect(afterStep(output)).toBe(false);
  });
});
