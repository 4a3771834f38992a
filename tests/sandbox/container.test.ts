import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { withRegistry } from "../../src/adapters/sandbox/image-name.ts";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { TEST_IMAGE, testSandbox } from "../support/sandboxes.ts";
import { openShell, plant, scratch, serveOnSocket } from "./fixtures.ts";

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
  const image = `localhost/factory-test-${process.pid}:1`;
  const context = await scratch();
  await plant(join(context, "empty"), "");
  await plant(
    join(context, "Containerfile"),
    `FROM ${TEST_IMAGE}
    COPY empty /usr/bin/perl
    COPY empty /usr/local/bin/node
    COPY empty /usr/lib/x86_64-linux-gnu/libstdc++.so.6
    ENV PATH=/opt/tool/bin:/usr/bin:/bin TOOL=kept GOPATH=/go
    ENTRYPOINT ["false"]`,
  );
  await execa("podman", ["build", "--quiet", "--pull-never", "--layers=false", "--tag", image, context]);
  onTestFinished(async () => void (await execa("podman", ["rmi", image])));
  const proxySocket = await serveOnSocket((_, response) => response.end("proxied"));

  const sh = await openShell(sandbox, { image });
  const { output } = await sh("echo $PATH $TOOL $GOPATH; curl -sS http://registry.test/", { proxySocket });
  expect(output).toBe("/opt/tool/bin:/usr/bin:/bin kept\nproxied");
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
