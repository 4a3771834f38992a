import { once } from "node:events";
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { connect } from "node:net";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { openProxy, send, serve, tunnelTo } from "./harness.ts";

const PUBLIC = "93.184.216.34";

/** Every address is made up: whatever the proxy dials, it gets this test's own server. */
async function setUp(addresses = [PUBLIC], dead: string[] = []) {
  const registry = await serve((request, response) => response.end(`${request.headers.host}${request.url}`));
  const resolved: string[] = [];
  const dialled: string[] = [];
  const proxy = await openProxy(
    {
      anthropic: { baseUrl: registry.url },
      async resolve(host) {
        resolved.push(host);
        return addresses;
      },
      async dial(address, port) {
        dialled.push(`${address} ${port}`);
        if (dead.includes(address)) throw Object.assign(new Error(address), { code: "ECONNREFUSED" });
        const socket = connect(registry.port, "127.0.0.1");
        await once(socket, "connect");
        return socket;
      },
    },
    { hosts: ["Registry.test", "*.cdn.test"], model: false },
  );
  return { proxy, resolved, dialled };
}

test.each(["registry.test", "REGISTRY.test.", "eu.cdn.test"])("tunnels to %s on port 443", async (host) => {
  const { proxy, dialled } = await setUp();
  const { status, socket } = await tunnelTo(proxy, `${host}:443`);
  socket.write("GET /left-pad HTTP/1.1\r\nhost: inside\r\nconnection: close\r\n\r\n");
  expect(status).toBe(200);
  expect(await text(socket)).toContain("inside/left-pad");
  expect(dialled).toEqual([`${PUBLIC} 443`]);
  expect(proxy.refusedHosts()).toEqual([]);
});

test("passes a plain read on, under the name that was allowed", async () => {
  const { proxy, dialled } = await setUp();
  const reply = await send(proxy, { path: "http://registry.test/a?b=1", headers: { host: "other.test" } });
  expect(reply).toMatchObject({ status: 200, body: "registry.test/a?b=1" });
  expect((await send(proxy, { method: "HEAD", path: "http://registry.test/" })).status).toBe(200);
  expect(dialled).toEqual([`${PUBLIC} 80`, `${PUBLIC} 80`]);
});

test.each([
  ["other.test:443", ["other.test"]],
  ["myregistry.test:443", ["myregistry.test"]],
  ["registry.test.other.test:443", ["registry.test.other.test"]],
  ["mycdn.test:443", ["mycdn.test"]],
  ["registry.test:22", ["registry.test:22"]],
  ["registry.test", []],
  ["someone@eu.cdn.test:443", []],
])("refuses a tunnel to %s without looking it up", async (target, recorded) => {
  const { proxy, resolved } = await setUp();
  expect((await tunnelTo(proxy, target)).status).toBe(403);
  expect(resolved).toEqual([]);
  expect(proxy.refusedHosts()).toEqual(recorded);
});

test.each([
  ["PUT", "http://registry.test/left-pad"],
  ["GET", "http://registry.test:8080/"],
  ["GET", "https://registry.test/"],
  ["GET", "http://other.test/"],
  ["GET", "http://registry.test@other.test/"],
])("refuses %s %s", async (method, path) => {
  const { proxy, dialled } = await setUp();
  expect((await send(proxy, { method, path })).status).toBe(403);
  expect(dialled).toEqual([]);
});

test.each([
  "127.0.0.2",
  "0.0.0.0",
  "10.1.2.3",
  "172.16.0.1",
  "192.168.1.1",
  "169.254.1.1",
  "100.64.0.1",
  "::1",
  "fe80::1",
  "fd00::1",
  "::ffff:10.1.2.3",
  "::a01:203",
  "64:ff9b::a01:203",
  "2002:a01:203::1",
])("refuses an allowed name that has %s among its addresses", async (address) => {
  const { proxy, dialled } = await setUp([PUBLIC, address]);
  expect((await tunnelTo(proxy, "registry.test:443")).status).toBe(403);
  expect((await send(proxy, { path: "http://registry.test/" })).status).toBe(403);
  expect(dialled).toEqual([]);
  expect(proxy.refusedHosts()).toEqual(["registry.test"]);
});

test("tries a name's next address when one does not answer", async () => {
  const { proxy, dialled } = await setUp([PUBLIC, "2606:2800::1"], [PUBLIC]);
  expect((await tunnelTo(proxy, "registry.test:443")).status).toBe(200);
  expect(dialled).toEqual([`${PUBLIC} 443`, "2606:2800::1 443"]);
});

test("an allowed host that is down is not a refused one", async () => {
  const { proxy } = await setUp([PUBLIC], [PUBLIC]);
  expect((await tunnelTo(proxy, "registry.test:443")).status).toBe(502);
  expect(proxy.refusedHosts()).toEqual([]);
});

test("remembers only the first twenty refused hosts", async () => {
  const { proxy } = await setUp();
  const hosts = Array.from({ length: 25 }, (_, index) => `host-${index}.test`);
  for (const host of hosts) await tunnelTo(proxy, `${host}:443`);
  expect(proxy.refusedHosts()).toEqual(hosts.slice(0, 20));
});

test("closing ends open tunnels and removes the socket", async () => {
  const { proxy } = await setUp();
  const { socket } = await tunnelTo(proxy, "registry.test:443");
  const ended = once(socket.resume(), "close");
  await proxy.close();
  await ended;
  expect(existsSync(dirname(proxy.socket))).toBe(false);
});

test("the socket is in a private folder with a short path, whatever TMPDIR is", async () => {
  vi.stubEnv("TMPDIR", `/tmp/${"long".repeat(30)}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { proxy } = await setUp();
  expect(proxy.socket.length).toBeLessThan(104);
  expect((await stat(dirname(proxy.socket))).mode & 0o777).toBe(0o700);
});
