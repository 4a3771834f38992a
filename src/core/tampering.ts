/**
 * Finds where a change may pass its checks by weakening them. A finding stops an unattended merge, so
 * ordinary work must give none. It goes by patterns: it informs the reviewer, and replaces no review.
 */
import type { ChangedFile } from "./diff.ts";
import { gateEdits } from "./tampering/gate.ts";
import type { Read } from "./tampering/sides.ts";
import { weakenedTests } from "./tampering/tests.ts";

export { isTestFile } from "./tampering/test-files.ts";

const MAX_FINDINGS = 10;

/** `commands` are the gate's shell commands. `read` gives a file's text, or `undefined` if it has none. */
export async function findTampering(files: ChangedFile[], commands: string[], read: Read): Promise<string[]> {
  // An edit to the gate can switch off every test, so those come first.
  const findings = [...(await gateEdits(files, commands, read)), ...(await weakenedTests(files, read))];
  if (findings.length <= MAX_FINDINGS) return findings;
  return [...findings.slice(0, MAX_FINDINGS - 1), `and ${findings.length - MAX_FINDINGS + 1} more`];
}
