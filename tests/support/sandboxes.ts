import { chooseSandbox, type SandboxChoice } from "../../src/adapters/sandbox/choose.ts";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";

/** Made by `scripts/setup.mjs`, with git, curl, node, npm, PostgreSQL, Redis, bubblewrap and tini. */
export const TEST_IMAGE = "localhost/factory-test:3";
export const SANDBOX_KINDS = ["bubblewrap", "container"] as const;

export function testSandbox(kind: Sandbox["kind"], overrides: Partial<SandboxChoice> = {}): Promise<Sandbox> {
  return chooseSandbox({
    kind,
    image: TEST_IMAGE,
    containerCli: "podman",
    limits: { memoryMb: 2048, processes: 512 },
    ...overrides,
  });
}
