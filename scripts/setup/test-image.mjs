// Makes the tests' container image from distribution packages, with no container registry.

import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { outputOf, run, runAsRoot, SetupError } from "./shell.mjs";

const IMAGE = "localhost/factory-test:3";
const IMAGE_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/** A fixed place, so that a user who had to run the root step by hand can carry on from it. */
const CACHE = ".cache";

export async function ensureTestImage(consented) {
  if (outputOf(["podman", "image", "exists", IMAGE]) !== undefined) return;
  if (outputOf(["podman", "images", "--quiet"]) === undefined) {
    throw new SetupError("Podman does not work for this user. `podman info` says why.");
  }
  const archive = resolve(CACHE, "test-image-3.tar");
  if (!existsSync(archive)) {
    mkdirSync(CACHE, { recursive: true });
    const script = resolve("scripts/setup/root-filesystem.sh");
    await runAsRoot(
      `The tests and the bench need the image ${IMAGE}, which takes debootstrap about a minute.`,
      [["sh", script, archive, process.execPath, ...distribution()]],
      consented,
    );
  }
  run(["podman", "import", "--quiet", "--change", `ENV PATH=${IMAGE_PATH}`, archive, IMAGE]);
  rmSync(archive);
}

/** The host's own release, which its Node is sure to run on, and the mirror that apt takes it from. */
function distribution() {
  const release = existsSync("/etc/os-release") ? readFileSync("/etc/os-release", "utf8") : "";
  const field = (name) => release.match(new RegExp(`^${name}="?([a-z]+)`, "m"))?.[1];
  const own = field("ID") === "debian" ? field("VERSION_CODENAME") : undefined;
  const suite = field("UBUNTU_CODENAME") ?? field("DEBIAN_CODENAME") ?? own ?? "stable";
  const mirror = aptMirror(suite);
  return mirror ? [suite, mirror] : [suite];
}

function aptMirror(suite) {
  const targets = (...flags) =>
    (
      outputOf([
        "apt-get",
        "indextargets",
        ...flags,
        "--format",
        "$(REPO_URI) $(RELEASE) $(COMPONENT) $(ORIGIN)",
      ]) ?? ""
    )
      .split("\n")
      .map((line) => line.split(" "))
      .filter(
        ([uri, release, component]) =>
          /^(https?|file):/.test(uri) && release === suite && component === "main",
      );
  // Other vendors' repositories use the same suite names. Origins are known only after `apt-get update`.
  const target =
    targets().find(([, , , origin]) => origin === "Debian" || origin === "Ubuntu") ??
    targets("--no-release-info").find(([uri]) => /^\w+:\/\/[^/]+\/(debian|ubuntu(-ports)?)\/$/.test(uri));
  return target?.[0];
}
