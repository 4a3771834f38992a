import { chmod, copyFile, mkdir, readdir, stat, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { isRoot } from "../../src/adapters/sandbox/host.ts";
import { SYSTEM_PATH } from "../../src/adapters/sandbox/host-view.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { openShell, plant, scratch, serveOnSocket, startOwner } from "./fixtures.ts";

const ORDINARY_USER = 61234;

test("works for an ordinary user, who can then remove whatever the sandbox left", async () => {
  const home = await scratch();
  const outside = await plant(join(home, "outside", "file"), "mounted\n", 0o444);
  const proxySocket = await serveOnSocket((_, response) => response.end("proxied\n"));
  const uid = isRoot() ? ORDINARY_USER : undefined;
  if (uid) await execa("chown", ["-R", `${uid}:${uid}`, home, dirname(proxySocket)]);

  const script = `id -un; cat /mnt/file; curl -sS http://registry.test/; git init -q; echo piped >/dev/stderr
    grep CapEff /proc/self/status; touch /usr/new /new 2>/dev/null && echo wrote
    mkdir -p cache/module; ln -s ${outside} ${dirname(outside)} cache/module; chmod 555 cache/module; chmod 0 cache .`;
  const mounts = [{ source: outside, target: "/mnt/file" }];
  const { stdout } = await startOwner(
    { kind: "bubblewrap", folder: join(home, "box"), script, mounts, proxySocket, uid },
    { env: { PATH: `${SYSTEM_PATH}:${process.env.PATH}` } },
  );

  expect(stdout).toBe("agent\nmounted\nproxied\npiped\nCapEff:\t0000000000000000");
  expect(await readdir(home)).toEqual(["outside"]);
  expect((await stat(outside)).mode & 0o777).toBe(0o444);
});

test("gives an ordinary user private overlays, which that user can remove", async () => {
  const home = await scratch();
  if (isRoot()) await execa("chown", [`${ORDINARY_USER}:${ORDINARY_USER}`, home]);
  const viewer = fileURLToPath(new URL("viewer.ts", import.meta.url));
  const { stdout } = await execa(process.execPath, ["--import", "tsx", viewer, home, String(ORDINARY_USER)], {
    env: { PATH: `${SYSTEM_PATH}:${process.env.PATH}` },
  });
  expect(stdout).toBe("overlay\nprepared\nprepared\noverlay\nprepared\nprepared");
  expect(await readdir(home)).toEqual([]);
});

test("brings Factory's own Node and npm from a home folder, and nothing beside them", async () => {
  const home = await scratch();
  const npm = await plant(
    join(home, "lib/node_modules/npm/bin/npm-cli.js"),
    "#!/bin/sh\necho own npm",
    0o755,
  );
  await plant(join(home, "etc/npmrc"), "token");
  await plant(join(home, "bin/private-script"), "token");
  const node = join(home, "bin/node");
  await copyFile(process.execPath, node);
  await symlink(npm, join(home, "bin/npm"));

  const script = `node -p process.execPath; npm; cd ${home}; find . -type f | sort`;
  const { stdout } = await startOwner({ kind: "bubblewrap", folder: join(home, "box"), script }, { node });
  expect(stdout.split("\n")).toEqual([
    node,
    "own npm",
    "./bin/node",
    "./lib/node_modules/npm/bin/npm-cli.js",
  ]);
});

test("brings a toolchain from behind its shim, but not one whose prefix is the home folder", async () => {
  const home = await scratch();
  const toolchain = join(home, ".rustup/toolchains/stable");
  await plant(join(home, ".cargo/bin/rustc"), `#!/bin/sh\necho ${toolchain}`, 0o755);
  await plant(join(home, ".cargo/credentials.toml"), "token");
  await plant(join(toolchain, "bin/cargo"), "#!/bin/sh\necho own cargo", 0o755);
  await plant(join(home, "bin/python3"), `#!/bin/sh\necho ${home}`, 0o755);
  await mkdir(join(home, "lib"));
  await chmod(join(toolchain, "bin"), 0o755);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", `${home}/.cargo/bin:${home}/bin:${SYSTEM_PATH}`);

  const sh = await openShell(await testSandbox("bubblewrap"));
  expect((await sh(`cargo; ls -A ${home}`)).output).toBe("own cargo\n.rustup\n");
});

test("shows no configuration that may hold credentials", async () => {
  const sh = await openShell(await testSandbox("bubblewrap"));
  const { output } = await sh(`for path in /etc/passwd /etc/shadow /etc/ssl/private /etc/maven/settings.xml \
    /etc/gitconfig /etc/pip.conf /usr/local/etc/* /usr/etc/*; do test -e $path && echo $path; done`);
  expect(output).toBe("/etc/passwd\n");
});

test("npm asks the proxy for its registry", async () => {
  const proxySocket = await serveOnSocket((request, response) => {
    response.setHeader("content-type", "application/json").end(JSON.stringify({ username: request.url }));
  });
  const sh = await openShell(await testSandbox("bubblewrap"));
  const { output } = await sh("npm ping --json --no-update-notifier --registry http://registry.test", {
    proxySocket,
  });
  expect(output).toContain('"username": "http://registry.test/-/ping');
});

test("covers the operator's secrets where they lie under /usr", async () => {
  const secretPaths = ["/usr/share", "/usr/share/git-core", "/usr/bin/curl", "/missing", await scratch()];
  const sh = await openShell(await testSandbox("bubblewrap", { secretPaths }));
  expect((await sh("ls -A /usr/share; cat /usr/bin/curl 2>/dev/null | wc -c")).output).toBe("0\n");
});
