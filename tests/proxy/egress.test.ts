import { once } from "node:events";
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import type { RequestListener, ServerResponse } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { withinCeiling } from "../../src/adapters/proxy/hosts.ts";
import {
  beginSecurely,
  openProxy,
  PUBLIC_ADDRESS,
  secureTunnelTo,
  send,
  sendSecurely,
  serveInternet,
  tunnelTo,
} from "./harness.ts";

const echo: RequestListener = (request, response) => response.end(`${request.headers.host}${request.url}`);

async function setUp(listener = echo) {
  const internet = await serveInternet(listener);
  const hosts = ["Registry.test", "*.cdn.test", "mirror.test:8443"];
  return { ...internet, proxy: await openProxy(internet.settings, { hosts, model: false }) };
}

test.each([
  ["registry.test", "registry.test", 443],
  ["REGISTRY.test.", "registry.test", 443],
  ["eu.cdn.test", "eu.cdn.test", 443],
  ["mirror.test:8443", "mirror.test:8443", 8443],
])("reads from %s", async (asked, host, port) => {
  const { proxy, dialled } = await setUp();
  const reply = await sendSecurely(proxy, `https://${asked}/left-pad?a=1`);
  expect(reply).toMatchObject({ status: 200, body: `${host}/left-pad?a=1` });
  expect((await sendSecurely(proxy, `https://${asked}/`, { method: "HEAD" })).status).toBe(200);
  expect(dialled).toEqual([`${PUBLIC_ADDRESS} ${port}`]);
  expect(proxy.refusedHosts()).toEqual([]);
});

test("passes a plain read on under the name that was allowed, with or without a tunnel", async () => {
  const { proxy, dialled } = await setUp();
  const reply = await send(proxy, { path: "http://registry.test/a?b=1", headers: { host: "other.test" } });
  expect(reply).toMatchObject({ status: 200, body: "registry.test/a?b=1" });
  const { socket } = await tunnelTo(proxy, "registry.test:80");
  socket.write("GET /c HTTP/1.1\r\nhost: registry.test\r\nconnection: close\r\n\r\n");
  expect(await text(socket)).toContain("registry.test/c");
  expect(dialled).toEqual([`${PUBLIC_ADDRESS} 80`]);
});

test.each([
  "other.test",
  "myregistry.test",
  "registry.test.other.test",
  "mycdn.test",
  "registry.test:8443",
  "mirror.test",
  "192.0.2.1",
])("refuses and reports %s without looking it up", async (host) => {
  const { proxy, resolved, dialled } = await setUp();
  const reply = await sendSecurely(proxy, `https://${host}/`);
  expect(reply).toMatchObject({ status: 403, reason: expect.stringContaining(`${host} is not among`) });
  expect([...resolved, ...dialled]).toEqual([]);
  expect(proxy.refusedHosts()).toEqual([host]);
});

test("refuses what is not a host, and reports none of it", async () => {
  const { proxy } = await setUp();
  for (const target of ["registry.test", "someone@eu.cdn.test:443", "registry.test:99999"]) {
    expect((await tunnelTo(proxy, target)).status).toBe(403);
  }
  for (const path of ["ftp://registry.test/", "http://a*b.test/"]) {
    expect((await send(proxy, { path })).status).toBe(403);
  }
  expect(proxy.refusedHosts()).toEqual([]);
});

test("remembers only the first twenty refused hosts", async () => {
  const { proxy } = await setUp();
  const hosts = Array.from({ length: 25 }, (_, index) => `host-${index}.test`);
  for (const host of hosts) await send(proxy, { path: `http://${host}/` });
  expect(proxy.refusedHosts()).toEqual(hosts.slice(0, 20));
});

const FETCH = `0012command=fetch\n00010032want ${"a".repeat(40)}\n0009done\n0000`;
const GIT = { "content-type": "application/x-git-upload-pack-request" };

test.each([
  ["PUT", "registry.test/left-pad", {}, "x".repeat(3_000_000)],
  ["POST", "upload.test/legacy/", {}, "a package"],
  ["DELETE", "registry.test/left-pad", {}, ""],
  ["GET", "registry.test/left-pad", {}, "a body"],
  ["GET", "forge.test/a.git/info/refs?service=git-receive-pack", {}, ""],
  ["POST", "registry.test/a.git/git-receive-pack", GIT, FETCH],
  ["POST", "registry.test/a.git/git-upload-pack", GIT, "000da package"],
  ["POST", "registry.test/a.git/git-upload-pack", {}, FETCH],
  ["POST", "registry.test/git-upload-pack?action=upload", GIT, FETCH],
])("refuses %s %s as a write, and reports no host", async (method, url, headers, body) => {
  const { proxy, dialled } = await setUp();
  const reply = await sendSecurely(proxy, `https://${url}`, { method, headers, body });
  expect(reply).toMatchObject({ status: 403, body: expect.stringContaining("read-only") });
  expect((await send(proxy, { method: "PUT", path: `http://${url}` })).status).toBe(403);
  expect([...dialled, ...proxy.refusedHosts()]).toEqual([]);
});

test("passes a compressed git fetch on", async () => {
  const { proxy } = await setUp((request, response) => request.pipe(response));
  const call = { method: "POST", headers: { ...GIT, "content-encoding": "gzip" }, body: gzipSync(FETCH) };
  expect((await sendSecurely(proxy, "https://registry.test/a.git/git-upload-pack", call)).body).toBe(FETCH);
});

test("passes only the headers that a read needs, and no cookie back", async () => {
  const { proxy, requests } = await setUp((_, response) => response.setHeader("set-cookie", "a=1").end());
  const needed = { accept: "text/html", range: "bytes=0-9" };
  const own = { authorization: "Bearer own", cookie: "a=1", "x-key": "own", "x-http-method-override": "PUT" };
  const reply = await sendSecurely(proxy, "https://registry.test/", { headers: { ...needed, ...own } });
  await send(proxy, { path: "http://user:password@registry.test/", headers: needed });
  const expected = { ...needed, host: "registry.test", connection: "keep-alive" };
  expect(requests.map(({ headers }) => headers)).toEqual([expected, expected]);
  expect(reply.headers["set-cookie"]).toBeUndefined();
});

test.each([
  ["a long URL", { path: `/${"a".repeat(4096)}` }, 414],
  ["long headers", { headers: { accept: "a".repeat(2048) } }, 431],
  ["another Host", { headers: { host: "eu.cdn.test" } }, 403],
  ["another port", { headers: { host: "registry.test:8443" } }, 403],
  ["a whole URL", { path: "https://eu.cdn.test/" }, 403],
])("refuses %s in a tunnel", async (_, call, status) => {
  const { proxy, dialled } = await setUp();
  expect((await sendSecurely(proxy, "https://registry.test/", call)).status).toBe(status);
  expect(dialled).toEqual([]);
});

test("a path that looks like a host stays a path", async () => {
  const { proxy } = await setUp();
  const { body } = await sendSecurely(proxy, "https://registry.test//eu.cdn.test/");
  expect(body).toBe("registry.test//eu.cdn.test/");
});

test.each(["SSH-2.0-client\r\n", "\x16 not a handshake"])("ends a tunnel that carries %j", async (bytes) => {
  const { proxy, dialled } = await setUp();
  const { socket } = await tunnelTo(proxy, "registry.test:443");
  socket.write(bytes);
  await once(socket.resume(), "close");
  expect(dialled).toEqual([]);
});

test("repeats a read when the registry drops a kept connection", async () => {
  const used = new WeakSet();
  const { proxy, dialled } = await setUp(({ socket }, response) => {
    if (used.has(socket)) socket.destroy();
    else response.end();
    used.add(socket);
  });
  for (const path of ["a", "b"]) {
    expect((await sendSecurely(proxy, `https://registry.test/${path}`)).status).toBe(200);
  }
  expect(dialled).toHaveLength(2);
});

test("streams a body, and passes a cut on in either direction", async () => {
  const open: ServerResponse[] = [];
  const { proxy } = await setUp((_, response) => {
    open.push(response);
    response.write("the first part");
  });
  const cut = await beginSecurely(proxy, "https://registry.test/");
  open[0]?.destroy();
  await expect(text(cut)).rejects.toThrow("aborted");
  (await beginSecurely(proxy, "https://registry.test/")).destroy();
  await expect.poll(() => open[1]?.destroyed).toBe(true);
});

test("pipelined requests take a bounded number of connections, and free them", async () => {
  const { proxy, requests } = await setUp((request, response) => request.url === "/last" && response.end());
  const { socket } = await tunnelTo(proxy, "registry.test:80");
  socket.write("GET / HTTP/1.1\r\nhost: registry.test\r\n\r\n".repeat(300));
  await expect.poll(() => requests.length).toBe(256);
  socket.destroy();
  await expect.poll(() => requests.filter(({ socket }) => !socket.destroyed).length).toBe(0);
  expect((await send(proxy, { path: "http://registry.test/last" })).status).toBe(200);
  expect(requests).toHaveLength(257);
});

test("closing ends connections on both sides, and removes the socket", async () => {
  const { proxy, requests } = await setUp();
  await sendSecurely(proxy, "https://registry.test/");
  const ended = once((await secureTunnelTo(proxy, "https://registry.test")).resume(), "close");
  await proxy.close();
  await ended;
  await expect.poll(() => requests[0]?.socket.destroyed).toBe(true);
  expect(existsSync(dirname(proxy.socket))).toBe(false);
});

test("a sandbox gets the same variables from every worker, and no private key", async () => {
  const [{ proxy }, other] = [await setUp(), await setUp()];
  expect(proxy.env).toEqual(other.proxy.env);
  const source = proxy.mounts[0]?.source ?? "";
  expect(await readdir(source)).toEqual(["ca.jks", "ca.pem"]);
  expect((await readFile(join(source, "ca.pem"), "utf8")).match(/BEGIN [A-Z ]+/g)).toEqual([
    "BEGIN CERTIFICATE",
  ]);
});

test("the socket is in a private folder with a short path, whatever TMPDIR is", async () => {
  vi.stubEnv("TMPDIR", `/tmp/${"long".repeat(30)}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { proxy } = await setUp();
  expect(proxy.socket.length).toBeLessThan(104);
  expect((await stat(dirname(proxy.socket))).mode & 0o777).toBe(0o700);
});

test.each([
  [["*"], ["a.test", "*.b.test", "c.test:8443"], []],
  [[], [], ["a.test"]],
  [["A.test"], ["a.test", "a.test:443"], ["a.test:8443", "*.a.test", "b.a.test", "*"]],
  [["*.a.test"], ["b.a.test", "*.a.test", "*.b.a.test"], ["a.test", "ba.test", "*.test"]],
  [["*.a.test:8443"], ["b.a.test:8443"], ["b.a.test", "b.a.test:9443"]],
])("a ceiling of %j allows %j and denies %j", (ceiling, allowed, denied) => {
  expect(withinCeiling([...allowed, ...denied], ceiling)).toEqual({ allowed, denied });
});

test("Go's own bucket comes with Go's proxy, and no other", async () => {
  const internet = await serveInternet(echo);
  const proxy = await openProxy(internet.settings, { hosts: ["proxy.golang.org"], model: false });
  const read = async (path: string) =>
    (await send(proxy, { path: `https://storage.googleapis.com/${path}` })).status;
  expect(await read("proxy-golang-org-prod/a.zip?Signature=1")).not.toBe(403);
  expect([
    await read("other/a.zip"),
    await read("proxy-golang-org-prod-2/a"),
    await read("proxy-golang-org-prod/..%2Fother"),
  ]).toEqual([403, 403, 403]);
});

test.each([
  [503, "registry.test"],
  [429, "registry.test"],
  [404, undefined],
])("a registry that answers %i is failing: %s", async (status, host) => {
  const { proxy } = await setUp((_, response) => response.writeHead(status).end());
  await sendSecurely(proxy, "https://registry.test/a");
  await sendSecurely(proxy, "https://unlisted.test/a");
  expect(proxy.failingHost()).toBe(host);
});

test("a registry that answers a retry is not failing", async () => {
  const statuses = [503, 200];
  const { proxy } = await setUp((_, response) => response.writeHead(statuses.shift() ?? 500).end());
  for (const _ of [1, 2]) await sendSecurely(proxy, "https://registry.test/a");
  expect([statuses, proxy.failingHost()]).toEqual([[], undefined]);
});
