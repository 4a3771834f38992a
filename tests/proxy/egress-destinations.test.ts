import { expect, onTestFinished, test, vi } from "vitest";
import { createProxies, type ProxySettings } from "../../src/adapters/proxy/proxy.ts";
import {
  dialLoopback,
  openProxy,
  PUBLIC_ADDRESS,
  send,
  sendSecurely,
  serve,
  serveInternet,
} from "./harness.ts";

type Internet = Awaited<ReturnType<typeof serveInternet>>;

async function setUp(change: (internet: Internet) => Partial<ProxySettings> = () => ({})) {
  const internet = await serveInternet((_, response) => response.end("hello"));
  const hosts = ["registry.test", "*.registry.test", "10.1.2.3"];
  const proxy = await openProxy({ ...internet.settings, ...change(internet) }, { hosts });
  return { ...internet, proxy, read: (host = "registry.test") => sendSecurely(proxy, `https://${host}/`) };
}

test.each([
  ...["127.0.0.2", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "::1"],
  ...["fe80::1", "fd00::1", "::ffff:10.1.2.3", "::a01:203", "64:ff9b::a01:203", "2002:a01:203::1"],
])("refuses an allowed name that has %s among its addresses", async (address) => {
  const { proxy, read, dialled } = await setUp(() => ({
    privateHosts: ["10.9.0.0/16", "other.test"],
    resolve: async () => [PUBLIC_ADDRESS, address],
  }));
  expect(await read()).toMatchObject({ status: 403, body: expect.stringContaining("not public") });
  expect((await send(proxy, { path: "http://registry.test/" })).status).toBe(403);
  expect((await read("10.1.2.3")).status).toBe(403);
  expect([...dialled, ...proxy.refusedHosts()]).toEqual([]);
});

test.each([
  ["10.1.2.3", "10.1.2.3"],
  ["10.0.0.0/8", "::ffff:10.1.2.3"],
  ["fd00::/8", "fd00::1"],
  ["eu.registry.test", "10.1.2.3"],
  ["*.registry.test", "10.1.2.3"],
])("with %s listed, reaches a mirror at %s, if the run may", async (listed, address) => {
  const { read, dialled } = await setUp(() => ({ privateHosts: [listed], resolve: async () => [address] }));
  expect((await read("eu.registry.test")).body).toBe("hello");
  expect((await read("other.test")).status).toBe(403);
  expect(dialled).toEqual([`${address} 443`]);
});

test("tries a name's next address, and answers 502 when none is left", async () => {
  const { proxy, read, dialled } = await setUp(({ settings }) => ({
    resolve: async (host) => (host === "registry.test" ? [PUBLIC_ADDRESS, "2606:2800::1"] : [PUBLIC_ADDRESS]),
    dial: (address, port) =>
      address === PUBLIC_ADDRESS ? Promise.reject(new Error(address)) : settings.dial(address, port),
  }));
  expect((await read()).status).toBe(200);
  expect(dialled).toEqual(["2606:2800::1 443"]);
  expect((await read("down.registry.test")).status).toBe(502);
  expect(proxy.refusedHosts()).toEqual([]);
});

test.each([
  ["an unknown authority", "registry.test", { extraCertificates: undefined }, "UNABLE_TO_VERIFY"],
  ["another name", "impostor.registry.test", {}, "ERR_TLS_CERT_ALTNAME_INVALID"],
])("sends nothing to a server whose certificate has %s", async (_, host, settings, code) => {
  vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { read, requests } = await setUp(() => settings);
  expect(await read(host)).toMatchObject({ status: 502, body: expect.stringContaining(code) });
  expect(requests).toEqual([]);
});

test("goes through the operator's proxy, except to a listed mirror", async () => {
  const company = await serve((_, response) => response.end());
  const addresses: Record<string, string> = {
    "proxy.test": "10.0.0.1",
    "registry.test": PUBLIC_ADDRESS,
    "mirror.registry.test": "10.9.0.1",
    "inside.registry.test": "10.1.2.3",
  };
  const { read, dialled, securePort } = await setUp(({ settings }) => ({
    upstreamProxy: "http://robot:p%40ss@proxy.test:3000",
    privateHosts: ["10.9.0.0/16"],
    resolve: async (host) =>
      addresses[host] ? [addresses[host]] : Promise.reject(new Error("No such name.")),
    dial: (address, port) => (port === 3000 ? dialLoopback(company.port) : settings.dial(address, port)),
  }));
  const asked: string[] = [];
  company.server.on("connect", async ({ url, headers }, client) => {
    client.on("error", () => {});
    asked.push(`${url} ${atob(headers["proxy-authorization"]?.slice(6) ?? "")}`);
    if (url?.startsWith("banned")) return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const server = (await dialLoopback(securePort)).on("error", () => {});
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(server).pipe(client);
  });
  for (const name of ["", "", "unresolved.", "mirror."]) {
    expect((await read(`${name}registry.test`)).body).toBe("hello");
  }
  expect((await read("inside.registry.test")).status).toBe(403);
  expect((await read("banned.registry.test")).body).toContain("The operator's proxy answered 403");
  expect(asked).toEqual(["", "unresolved.", "banned."].map((name) => `${name}registry.test:443 robot:p@ss`));
  expect(dialled).toEqual(["10.9.0.1 443"]);
});

test.each([
  [{ privateHosts: ["10.0.0.0/33"] }, "must be a name, an address or a CIDR range"],
  [{ upstreamProxy: "proxy.test:3128" }, "must be a URL"],
  [{ extraCertificates: "/etc/company.pem" }, "PEM"],
])("%j is an error at the start", (settings, message) => {
  expect(() => createProxies({ anthropic: { baseUrl: "http://model.test" }, ...settings })).toThrow(message);
});
