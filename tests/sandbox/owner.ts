// A stand-in for a worker process: runs one script in a box, prints its output and cleans up.

import { removeBoxFolder } from "../../src/adapters/sandbox/choose.ts";
import type { Mount, Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { testSandbox } from "../support/sandboxes.ts";

export interface Order {
  kind: Sandbox["kind"];
  folder: string;
  script: string;
  mounts?: Mount[];
  proxySocket?: string;
  /** Becomes this user first. */
  uid?: number | undefined;
}

const { kind, folder, script, mounts = [], proxySocket, uid }: Order = JSON.parse(process.argv[2] ?? "");
if (uid !== undefined) {
  process.chdir("/");
  process.setgroups?.([]);
  process.setgid?.(uid);
  process.setuid?.(uid);
}
const box = await (await testSandbox(kind)).open({ folder, owner: folder, mounts });
const argv = ["sh", "-c", script];
const { output } = await box.run({ argv, proxySocket, timeoutMs: 50_000, maxOutputBytes: 100_000 });
await removeBoxFolder(folder);
process.stdout.write(output);
