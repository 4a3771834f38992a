// As the given user, prepares a box, opens two views of it in turn, and prints what each saw.

import { join } from "node:path";
import { removeBoxFolder } from "../../src/adapters/sandbox/folder.ts";
import { isRoot } from "../../src/adapters/sandbox/host.ts";
import { isOverlay } from "../../src/adapters/sandbox/view.ts";
import { testSandbox } from "../support/sandboxes.ts";

const [root = "", uid] = process.argv.slice(2);
if (isRoot()) {
  process.chdir("/");
  process.setgroups?.([]);
  process.setgid?.(Number(uid));
  process.setuid?.(Number(uid));
}
const sandbox = await testSandbox("bubblewrap");

async function run(folder: string, script: string, from?: string): Promise<string> {
  const box = await sandbox.open({ folder, from, owner: root, mounts: [] });
  return (await box.run({ argv: ["sh", "-c", script], timeoutMs: 50_000, maxOutputBytes: 100_000 })).output;
}

const prepared = join(root, "prepared");
await run(prepared, "mkdir deps; echo prepared | tee deps/file > ~/file");
for (const view of [join(root, "one"), join(root, "two")]) {
  const output = await run(
    view,
    "cat deps/file ~/file; rm -r deps; mkdir deps; ls deps; echo own > ~/file",
    prepared,
  );
  process.stdout.write(`${(await isOverlay(view)) ? "overlay" : "copy"}\n${output}`);
  await removeBoxFolder(view);
}
await removeBoxFolder(prepared);
