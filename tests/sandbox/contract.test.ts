import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type Sandbox, SandboxError } from "../../src/adapters/sandbox/sandbox.ts";
import { SANDBOX_KINDS, testSandbox } from "../support/sandboxes.ts";
import { openShell, plant, scratch, serveOnSocket, sleeper, startOwner } from "./fixtures.ts";

const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

describe.each(SANDBOX_KINDS)("%s", (kind) => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await testSandbox(kind);
  });

  test("reports the command's own exit code, and both streams in order", async () => {
    const sh = await openShell(sandbox);
    const result = await sh("echo one; echo two >/dev/stderr; cat /dev/stdin >/dev/stdout; exit 125", {
      stdin: "three\n",
    });
    expect(result).toMatchObject({ ended: "exited", exitCode: 125, output: "one\ntwo\nthree\n" });
    expect(await sh("", { argv: ["no=such-program"], stdin: randomBytes(1e6) })).toMatchObject({
      exitCode: 127,
    });
  });

  test("runs as a named user with no privileges, who can resolve localhost", async () => {
    const sh = await openShell(sandbox);
    const { output } = await sh(`id -un; echo $HOME $PWD; grep -E 'CapEff|NoNewPrivs' /proc/self/status
      node -e 'dns.lookup("localhost", { hints: dns.ADDRCONFIG }, (_, address) => console.log(address))'
      test $(id -u) != 0 && echo not root`);
    expect(output).toBe(
      "agent\n/home/agent /workspace\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\n127.0.0.1\nnot root\n",
    );
  });

  test("sees none of the host's variables, files or servers", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("PLANTED_KEY", "planted-value");
    vi.stubEnv("https_proxy", "http://user:planted-value@127.0.0.1");
    const file = await plant(join(await scratch(), "key"), "planted-value");
    const server = createServer((_, response) => response.end("planted-value")).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");

    const sh = await openShell(sandbox);
    const { output } = await sh(`env; cat /proc/*/environ ${file}; tail -n +3 /proc/net/dev | grep -vc lo:
      curl -s http://127.0.0.1:${(server.address() as AddressInfo).port}; echo curl: $?`);
    expect(output).not.toContain("planted-value");
    expect(output).toMatch(/No such file or directory\n0\ncurl: 7\n$/);
  });

  test("passes variables and arguments exactly, and to no host process", async () => {
    const sh = await openShell(sandbox);
    const awkward = `it's "$(odd)"\n\`really\` \\`;
    const logs = await scratch();
    const { output } = await sh("", {
      argv: ["node", "-p", "JSON.stringify([process.env['a.b'], process.argv[1]])", awkward],
      env: { "a.b": awkward, LD_DEBUG: "statistics", LD_DEBUG_OUTPUT: join(logs, "loader") },
    });
    expect(output).toContain(JSON.stringify([awkward, awkward]));
    expect(await readdir(logs)).toEqual([]);
    await expect(sh("true", { env: { "A=B": "c" } })).rejects.toThrow(SandboxError);
  });

  test("puts the folders that it is given first on PATH", async () => {
    const source = await plant(join(await scratch(), "git"), "#!/bin/sh\necho $PATH", 0o755);
    const sh = await openShell(sandbox, { mounts: [{ source, target: "/opt/it's/git" }] });
    const path = ["/opt/it's", "/opt/b"];
    expect((await sh("", { argv: ["git"], path })).output).toMatch(/^\/opt\/it's:\/opt\/b:.*\/usr\/bin/);
    expect((await sh("git", { path, env: { PATH: "/bin" } })).output).toBe("/opt/it's:/opt/b:/bin\n");
    await expect(sh("true", { path: ["/a:b"] })).rejects.toThrow("cannot be on PATH");
  });

  test("keeps the workspace and home between commands, and lets nothing else be written", async () => {
    const source = await plant(join(await scratch(), "shared", "file"), "mounted\n", 0o666);
    const sh = await openShell(sandbox, { mounts: [{ source, target: "/opt/box/file" }] });
    await sh("echo work >kept; echo home >~/kept; echo tmp >/tmp/lost");
    const { output } = await sh(
      `cat kept ~/kept /opt/box/file /mnt/one/file; test -e /tmp/lost && echo tmp
      for path in kept /opt/box/file /mnt/one/file /usr/new /etc/passwd /new ~/new /tmp/new /dev/shm/new; do
        touch $path 2>/dev/null && echo wrote $path
      done`,
      { readOnlyWorkspace: true, mounts: [{ source: join(source, ".."), target: "/mnt/one" }] },
    );
    expect(output).toBe(
      "work\nhome\nmounted\nmounted\nwrote /home/agent/new\nwrote /tmp/new\nwrote /dev/shm/new\n",
    );
  });

  test("blames itself, not the command, for a mount that cannot be made", async () => {
    const sh = await openShell(sandbox);
    const source = await scratch();
    const mounting = (source: string, target: string) => sh("true", { mounts: [{ source, target }] });
    await expect(mounting(join(source, "missing"), "/mnt/a")).rejects.toThrow(/Cannot mount/);
    await expect(mounting(source, "/mnt/../workspace/a")).rejects.toThrow(/outside \/workspace/);
    await expect(mounting(source, "/bin/sh/a")).rejects.toThrow(/The sandbox did not start/);
  });

  test("carries 50 MB in and out unchanged", async () => {
    const sh = await openShell(sandbox);
    const stdin = randomBytes(50_000_000);
    const result = await sh("cat >file; cat file; echo aside >&2", {
      stdin,
      captureStdout: true,
      maxOutputBytes: 60_000_000,
    });
    expect(result).toMatchObject({ exitCode: 0, output: "aside\n" });
    expect(sha256(result.stdout)).toBe(sha256(stdin));
  });

  test("lets git use a mounted repository of another user's", async () => {
    const source = join(await scratch(), "mirror");
    const commit = "git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m";
    await execa("sh", ["-c", `umask 022; git init -qb main ${source} && cd ${source} && ${commit} first`]);
    const sh = await openShell(sandbox, { mounts: [{ source, target: "/mnt/mirror" }] });
    const { stdout, output } = await sh(
      `git clone -q --shared /mnt/mirror . && ${commit} second && git bundle create -q - origin/main..main`,
      { captureStdout: true },
    );
    expect(output).toBe("");
    expect(Buffer.from(stdout).toString()).toMatch(/^# v2 git bundle\n-\w+ first\n\w+ refs\/heads\/main/);
  });

  test("reaches the proxy from its first instruction, over many connections at once", async () => {
    const body = randomBytes(2_000_000);
    const proxySocket = await serveOnSocket((request, response) => request.pipe(response));
    const sh = await openShell(sandbox);
    const { output } = await sh(
      `curl -sS -d hello http://registry.test/; echo; cat >body
      for n in 1 2 3 4 5 6 7 8; do curl -sS --data-binary @body http://127.0.0.1:3128/ | sha256sum & done; wait`,
      { proxySocket, stdin: body, env: { PERL5OPT: "-Mbroken", NODE_OPTIONS: "--broken" } },
    );
    expect(output).toBe(`hello\n${`${sha256(body)}  -\n`.repeat(8)}`);
  });

  test("reaches the proxy where there is no Perl", async () => {
    const proxySocket = await serveOnSocket((request, response) => response.end(request.url));
    const source = await plant(join(await scratch(), "empty"), "");
    const sh = await openShell(sandbox, { mounts: [{ source, target: "/usr/bin/perl" }] });
    const { output } = await sh("perl -e 1 2>/dev/null || curl -sS http://registry.test/a", { proxySocket });
    expect(output).toBe("http://registry.test/a");
  });

  test("hands over whole lines of standard output, and keeps the last 64 KiB", async () => {
    const sh = await openShell(sandbox);
    const lines: string[] = [];
    const { output } = await sh("yes € | head -70000 | tr -d '\\n'; printf '\\r\\nlast.'", {
      onStdoutLine: (line) => lines.push(line),
    });
    expect(lines).toEqual(["€".repeat(70_000), "last."]);
    expect(output).toBe(`${"€".repeat(21_843)}\r\nlast.`);
  });

  test.each([
    { ended: "timeout", script: "", limit: { timeoutMs: 1 } },
    { ended: "silence", script: "echo once;", limit: { silenceMs: 100 } },
    { ended: "output", script: "yes;", limit: { maxOutputBytes: 1000 } },
  ])("ends a command at its $ended limit", async ({ ended, script, limit }) => {
    const sleep = sleeper();
    const sh = await openShell(sandbox);
    const result = await sh(`${sleep.command} & ${script} wait`, limit);
    expect(result).toMatchObject({ ended, exitCode: null });
    expect(result.output.length).toBeLessThanOrEqual(1000);
    await expect.poll(sleep.count).toBe(0);
  });

  test("leaves no process behind when the command exits", async () => {
    const sleep = sleeper();
    const sh = await openShell(sandbox);
    const result = await sh(
      `setsid ${sleep.command} & until grep -qx sleep /proc/$!/comm; do :; done; echo started`,
    );
    expect(result).toMatchObject({ exitCode: 0, output: "started\n" });
    await expect.poll(sleep.count).toBe(0);
  });

  test("ends every process on abort, and starts none afterwards", async () => {
    const sleep = sleeper();
    const sh = await openShell(sandbox);
    const abort = new AbortController();
    const script = `trap '' TERM; setsid ${sleep.command} & ${sleep.command}`;
    const running = sh(script, { signal: abort.signal });
    await expect.poll(sleep.count).toBe(2);
    abort.abort();
    expect(await running).toMatchObject({ ended: "cancelled", exitCode: null });
    expect(await sh(script, { signal: abort.signal })).toMatchObject({ ended: "cancelled" });
    await expect.poll(sleep.count).toBe(0);
  });

  test("reaps what a killed owner left, and nothing of another owner's", async () => {
    const [orphan, bystander] = [sleeper(), sleeper()];
    const folder = join(await scratch(), "box");
    const owner = startOwner({ kind, folder, script: orphan.command });
    const sh = await openShell(sandbox, { owner: `${folder}-other` });
    const running = sh(bystander.command).catch(() => {});
    await expect.poll(async () => (await orphan.count()) + (await bystander.count())).toBe(2);
    owner.kill("SIGKILL");
    await owner.catch(() => {});

    await sandbox.reap(folder);
    await expect.poll(orphan.count).toBe(0);
    expect(await bystander.count()).toBe(1);
    await sandbox.reap(`${folder}-other`);
    await running;
    await expect.poll(bystander.count).toBe(0);
  });
});
