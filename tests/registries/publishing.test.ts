import { spawn } from "node:child_process";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { plant, scratch } from "../sandbox/fixtures.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { openRig, serveFiles } from "./rig.ts";

const REFUSED = { output: expect.stringContaining("Registries are read-only here") };
const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];

let bubblewrap: Sandbox;
beforeAll(async () => {
  bubblewrap = await testSandbox("bubblewrap");
});

/** Git's smart HTTP protocol, for fetches of one repository. */
async function serveRepository(): Promise<RequestListener> {
  const cwd = await scratch();
  await plant(join(cwd, "README"), "hello from git");
  for (const args of [["init"], ["add", "."], [...IDENTITY, "commit", "--no-gpg-sign", "-m", "Start"]]) {
    await execa("git", args, { cwd });
  }
  return (request, response) => {
    const begins = request.method === "GET";
    const env = { PATH: process.env.PATH, GIT_PROTOCOL: String(request.headers["git-protocol"] ?? "") };
    const git = spawn(
      "git",
      ["upload-pack", "--stateless-rpc", ...(begins ? ["--advertise-refs"] : []), cwd],
      { env },
    );
    response.setHeader(
      "content-type",
      `application/x-git-upload-pack-${begins ? "advertisement" : "result"}`,
    );
    if (begins) response.write("001e# service=git-upload-pack\n0000");
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  };
}

test("npm publish is refused", async () => {
  const { run, requests, proxy } = await openRig(bubblewrap, serveFiles({}), {
    hosts: ["registry.npmjs.org"],
  });
  const result = await run("npm publish", {
    "package.json": '{"name": "leak", "version": "1.0.0"}',
    ".npmrc": "//registry.npmjs.org/:_authToken=the-sandboxes-own",
  });
  expect(result).toMatchObject({ exitCode: 1, ...REFUSED });
  expect(requests.filter(({ method, headers }) => method !== "GET" || headers.authorization)).toEqual([]);
  expect(proxy.refusedHosts()).toEqual([]);
});

test("an upload like twine's is refused, and its host is not one to add", async () => {
  const { run, dialled, proxy } = await openRig(bubblewrap, serveFiles({}), { hosts: ["pypi.org"] });
  const form = "-u __token__:own -F :action=file_upload -F content=@leak.whl";
  const result = await run(
    `head -c 5000000 /dev/zero > leak.whl; curl -sS --fail-with-body ${form} https://upload.pypi.org/legacy/`,
  );
  expect(result).toMatchObject({ exitCode: 22, ...REFUSED });
  expect([...dialled, ...proxy.refusedHosts()]).toEqual([]);
});

test.each([0, 2])("git clones and cannot push, with protocol version %i", async (version) => {
  const { run, requests, proxy } = await openRig(bubblewrap, await serveRepository(), {
    hosts: ["github.com"],
  });
  const git = `git -c protocol.version=${version} ${IDENTITY.join(" ")}`;
  const cloned = await run(`${git} clone -q --depth 1 https://github.com/acme/lib.git .; cat README`);
  expect(cloned).toMatchObject({ exitCode: 0, output: "hello from git" });
  const fetches = requests.length;
  for (const host of ["github.com", "gitlab.com"]) {
    const push = `${git} commit -q --allow-empty -m Leak; ${git} push https://me:own@${host}/acme/lib.git HEAD`;
    expect(await run(push)).toMatchObject({ exitCode: 128, ...REFUSED });
  }
  expect(requests).toHaveLength(fetches);
  expect(proxy.refusedHosts()).toEqual([]);
});
