import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { containerSandbox } from "../../src/adapters/sandbox/container.ts";
import { findEngine } from "../../src/adapters/sandbox/container-engine.ts";
import { processesWithArgument } from "../../src/adapters/sandbox/host.ts";
import { withRegistry } from "../../src/adapters/sandbox/image-name.ts";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { TEST_IMAGE, testSandbox } from "../support/sandboxes.ts";
import { buildImage, openShell, plant, scratch, serveOnSocket, sleeper } from "./fixtures.ts";

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await testSandbox("container", { limits: { memoryMb: 64, processes: 32 } });
});

test("a command that passes the memory limit is killed, and leaves no file where Factory runs", async () => {
  const sh = await openShell(sandbox);
  expect(await sh("head -c 300m /dev/zero | tail")).toMatchObject({ ended: "exited", exitCode: 137 });
  expect(await readdir(".")).not.toContain("oom");
});

test("a command cannot pass the process limit", async () => {
  const sh = await openShell(sandbox);
  expect((await sh("for n in $(seq 64); do sleep 60 & done")).output).toContain("Cannot fork");
});

test("a repository's image keeps its PATH and variables, and needs no Node, Perl or socat", async () => {
  const image = await buildImage(
    `COPY empty /usr/bin/perl
    COPY empty /usr/local/bin/node
    COPY empty /usr/lib/x86_64-linux-gnu/libstdc++.so.6
    ENV PATH=/opt/tool/bin:/usr/bin:/bin TOOL=kept GOPATH=/go
    ENTRYPOINT ["false"]`,
    { empty: "" },
  );
  const proxySocket = await serveOnSocket((_, response) => response.end("proxied"));

  const sh = await openShell(sandbox, { image });
  const { output } = await sh("echo $PATH $TOOL $GOPATH; curl -sS http://registry.test/", { proxySocket });
  expect(output).toBe("/opt/tool/bin:/usr/bin:/bin kept\nproxied");
});

test("an engine in a VM is lent the default image's Node, and no socket", async () => {
  const empty = await plant(join(await scratch(), "empty"), "");
  const conf = await plant(join(await scratch(), "containers.conf"), '[engine]\nruntime = "runc"');
  vi.stubEnv("CONTAINERS_CONF", conf);
  onTestFinished(() => void vi.unstubAllEnvs());
  // An image of its own, so that the volume is this test's alone.
  const image = await buildImage(`LABEL test=${empty}`, {});
  const { stdout: id } = await execa("podman", ["image", "inspect", "--format", "{{.Id}}", image]);
  const engine = { ...(await findEngine("podman", image)), inVm: true };
  const inVm = await containerSandbox(engine, image, { memoryMb: 256, processes: 64 });
  onTestFinished(async () => void (await execa("podman", ["volume", "rm", `factory-node-${id.slice(-12)}`])));

  const mounts = ["/usr/bin/perl", "/usr/local/bin/node"].map((target) => ({ source: empty, target }));
  const sh = await openShell(inVm, { image: TEST_IMAGE, mounts });
  const proxySocket = await serveOnSocket((_, response) => response.end("proxied"));
  const script = "find /run -type s; ls /run/factory/node; curl -sS http://registry.test/";
  expect((await sh(script, { proxySocket })).output).toBe("whole\nproxied");
});

test("a host with no /proc finds its processes with ps", async () => {
  const [program = "", seconds = ""] = sleeper().command.split(" ");
  const child = execa(program, [seconds], { reject: false });
  onTestFinished(() => void child.kill());
  await expect.poll(() => processesWithArgument(seconds, "darwin")).toEqual([child.pid]);
});

test("a missing local image is named, and not pulled", async () => {
  await expect(openShell(sandbox, { image: "localhost/absent:1" })).rejects.toThrow(
    "podman lacks the image localhost/absent:1. Build it on this host.",
  );
});

test.each([
  ["node:24", "docker.io/node:24"],
  ["acme/tools:1.2", "docker.io/acme/tools:1.2"],
  ["ghcr.io/acme/tools", "ghcr.io/acme/tools"],
  ["registry:5000/tools", "registry:5000/tools"],
])("%s is pulled as %s", (name, full) => {
  expect(withRegistry(name)).toBe(full);
});
