// Makes a fresh clone ready for one npm script, and is silent when it already is.
// It runs before `npm ci`, so it may import nothing but Node's own modules.

import { fileURLToPath } from "node:url";
import { ensureProject } from "./setup/project.mjs";
import { SetupError } from "./setup/shell.mjs";
import { ensureSystemPackages } from "./setup/system-packages.mjs";
import { ensureTestImage } from "./setup/test-image.mjs";

const PURPOSES = ["start", "test", "demo", "bench"];

async function setUp([purpose, ...flags]) {
  if (!PURPOSES.includes(purpose) || flags.some((flag) => flag !== "--yes")) {
    throw new SetupError(`Usage: node scripts/setup.mjs ${PURPOSES.join("|")} [--yes]`);
  }
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new SetupError(`Factory needs Node 20.19 or later, and this is ${process.versions.node}.`);
  }
  if (purpose === "test" && process.platform !== "linux") {
    throw new SetupError("The tests run real Linux sandboxes. Run them on Linux, such as in a VM.");
  }
  const consented = flags.includes("--yes");
  process.chdir(fileURLToPath(new URL("..", import.meta.url)));
  // Questions come first, so that nobody has to sit through the rest.
  await ensureSystemPackages(purpose, consented);
  if (purpose === "test") await ensureTestImage(consented);
  ensureProject(purpose);
}

setUp(process.argv.slice(2)).catch((error) => {
  console.error(error instanceof SetupError ? error.message : error);
  process.exitCode = 1;
});
