// Fills an npm cache with the lock file's packages, so that a test can build the Dockerfile with no network.

import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { readIfThere } from "./project.mjs";
import { outputOf, run } from "./shell.mjs";

export function ensurePackageCache() {
  const cache = resolve(".cache/npm");
  const stamp = join(cache, "filled-from");
  // npm files what it caches under the registry's address.
  const wanted = outputOf(["npm", "config", "get", "registry"]) + readFileSync("package-lock.json", "utf8");
  if (readIfThere(stamp) === wanted) return;

  console.error("Caching the npm packages, for the test of the image.");
  rmSync(cache, { recursive: true, force: true });
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const work = mkdtempSync(join(tmpdir(), "factory-packages-"));
  try {
    for (const name of ["package.json", "package-lock.json"]) copyFileSync(name, join(work, name));
    run([
      "npm",
      "ci",
      "--include=dev",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--prefix",
      work,
      "--cache",
      cache,
    ]);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
  writeFileSync(stamp, wanted);
}
