// Keeps node_modules in step with the lock file, and dist with the source.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./shell.mjs";

const STAMP = "dist/.built-from";

export function ensureProject(purpose) {
  const source = sourceHash();
  const built = existsSync("dist/cli/main.js") && readIfThere(STAMP) === source;
  // A server that is built already may have had its development packages pruned.
  if (!isInstalled({ dev: purpose !== "start" || !built })) {
    console.error("Installing the npm packages.");
    run(["npm", "ci", "--include=dev", "--no-audit", "--no-fund"]);
  }
  if (built) return;
  console.error("Building.");
  rmSync(STAMP, { force: true });
  run(["npm", "run", "--silent", "build"]);
  writeFileSync(STAMP, source);
}

/** By npm's own record of what it installed, so that `npm install` by hand counts too. */
function isInstalled({ dev }) {
  const installed = packagesIn("node_modules/.package-lock.json");
  if (!installed) return false;
  return Object.entries(packagesIn("package-lock.json") ?? {}).every(([path, wanted]) => {
    if (installed[path]) return installed[path].version === wanted.version;
    return path === "" || wanted.optional || wanted.devOptional || (wanted.dev && !dev);
  });
}

function packagesIn(lockFile) {
  try {
    return JSON.parse(readFileSync(lockFile, "utf8")).packages;
  } catch {
    return undefined;
  }
}

function sourceHash() {
  const sources = readdirSync("src", { recursive: true }).map((name) => join("src", name));
  const hash = createHash("sha256");
  for (const path of ["package.json", "package-lock.json", "tsconfig.json", ...sources.sort()]) {
    if (statSync(path, { throwIfNoEntry: false })?.isFile())
      hash.update(`${path}\0`).update(readFileSync(path));
  }
  return hash.digest("hex");
}

function readIfThere(path) {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}
