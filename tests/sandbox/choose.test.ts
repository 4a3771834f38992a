import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { checkImageName } from "../../src/adapters/sandbox/image-name.ts";
import { bubblewrapRemedy } from "../../src/adapters/sandbox/remedies.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { openShell, plant, scratch } from "./fixtures.ts";

afterEach(() => void vi.unstubAllEnvs());

const UNSET = { kind: undefined, containerCli: undefined };
const DOCKER_VERSION = '[ "$1" = --version ] && exec echo Docker version 28';
const DOCKER_WITHOUT_ENGINE = `${DOCKER_VERSION}; echo Cannot connect >&2; exit 1`;

/** Puts scripts first on PATH. No test may reach a real Docker engine. */
async function standIns(scripts: Record<string, string>): Promise<string> {
  const folder = await scratch();
  for (const [name, script] of Object.entries({ docker: DOCKER_WITHOUT_ENGINE, ...scripts })) {
    await plant(join(folder, name), `#!/bin/sh\n${script}\n`, 0o755);
  }
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  return folder;
}

test("with no kind, an engine that has the image wins, and otherwise bubblewrap", async () => {
  await standIns({});
  expect((await testSandbox("container", UNSET)).kind).toBe("container");
  expect((await testSandbox("container", { ...UNSET, image: "localhost/absent:1" })).kind).toBe("bubblewrap");
});

test("asking for containers never falls back, and says what each engine lacks", async () => {
  await standIns({});
  await expect(testSandbox("container", { containerCli: undefined, image: "absent:1" })).rejects.toThrow(
    /Run `podman pull docker.io\/absent:1`.\n- The engine of docker does not answer/,
  );
});

test("an engine that loses exit codes is refused", async () => {
  await standIns({ docker: `${DOCKER_VERSION}; echo 'factory: the sandbox is up' >&2; echo id` });
  await expect(testSandbox("container", { containerCli: "docker" })).rejects.toThrow(
    /A trial command failed \(0\)/,
  );
});

test("a repository's absent image is pulled, then run by its id", async () => {
  const folder = await standIns({
    docker: `${DOCKER_VERSION}; cd "$(dirname "$0")"; echo "$*" >>calls
      case "$*" in
        image*factory-test*) echo default-id ;;
        image*) test -e pulled && echo pulled-id ;;
        pull*) touch pulled ;;
        run*) echo 'factory: the sandbox is up' >&2; exit 7 ;;
      esac`,
  });
  const sh = await openShell(await testSandbox("container", { containerCli: "docker" }), {
    image: "acme/a:1",
  });
  await sh("true");
  expect(await readFile(join(folder, "calls"), "utf8")).toMatch(
    /^pull --quiet -- docker.io\/acme\/a:1\n.*\nrun .* pulled-id \/run\/factory\/launch\nrm --force/m,
  );
});

test("a bubblewrap that cannot start is reported in its own words", async () => {
  await standIns({ bwrap: "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1" });
  await expect(testSandbox("bubblewrap")).rejects.toThrow(/does not work.*uid map: Permission denied\n\w+/);
});

test.each([
  ["kernel/apparmor_restrict_unprivileged_userns", "1", "apparmor_parser"],
  ["kernel/unprivileged_userns_clone", "0", "sysctl kernel.unprivileged_userns_clone=1"],
  ["user/max_user_namespaces", "0", "sysctl user.max_user_namespaces"],
])("with %s at %s, the remedy is %s", async (name, value, remedy) => {
  const setting = async (asked: string): Promise<string> => (asked === name ? value : "");
  expect(await bubblewrapRemedy("Permission denied", setting)).toContain(remedy);
});

test.each(["node:24", "ghcr.io/acme/a_b:1.2-C", "registry:5000/a", `node@sha256:${"a".repeat(64)}`])(
  "%s is an image name",
  (name) => expect(() => checkImageName(name)).not.toThrow(),
);

test.each([
  "",
  "--privileged",
  "oci:folder",
  "docker-archive:a.tar",
  "dir:5000/a",
  "/a",
  "../a",
  "a b",
  "a\n",
])("%j is not an image name", (name) =>
  expect(() => checkImageName(name)).toThrow("is not an image in a registry"),
);
