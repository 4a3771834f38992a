import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    // GitHub's published schemas take seconds to load, so test files share them.
    isolate: false,
    maxWorkers: "100%",
  },
});
