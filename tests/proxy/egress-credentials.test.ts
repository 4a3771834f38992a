import type { RequestListener } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { maskedChunks } from "../../src/adapters/proxy/credentials.ts";
import { openProxy, send, sendSecurely, serveInternet } from "./harness.ts";

const TOKEN = "operators-token/0123456789";
const PASSWORD = "operators-password";
const TEAM = `Bearer ${TOKEN}`;
const INNER = `Basic ${btoa(`robot:${PASSWORD}`)}`;
const SCOPE = "Bearer the-scopes-own-token";

async function setUp(listener: RequestListener = (_, response) => response.end(), hosts: string[] = []) {
  const internet = await serveInternet(listener);
  const credentials = [
    { url: "https://private.test/team", authorization: TEAM },
    { url: "https://private.test/team/inner/", authorization: INNER },
    { url: "https://private.test/@acme/", authorization: SCOPE },
  ];
  return { ...internet, proxy: await openProxy(internet.settings, { hosts, credentials }) };
}

test.each([
  ["/team", TEAM],
  ["/team/a.tgz?v=1", TEAM],
  ["/team/@scope%2fname", TEAM],
  ["/team/inner/a", INNER],
  ["/@acme%2fwidget", SCOPE],
  ["/@acme/widget/-/widget-1.0.0.tgz", SCOPE],
])("a credential allows %s by itself, and replaces the sandbox's own", async (path, authorization) => {
  const { proxy, requests } = await setUp();
  await sendSecurely(proxy, `https://private.test${path}`, { headers: { authorization: "Bearer own" } });
  expect(requests).toMatchObject([{ url: path, headers: { authorization } }]);
});

const OUTSIDE = [
  ...["/", "/teammate/a", "/team%2fa", "/@acme-other%2fa", "/team/../a", "/team/%2e%2E/a", "/team/..%2fa"],
  ...["/team/..%5Ca", "/team/..\\a", "/team/..;/a", "/team/%252e%252e/a", "/team/%c0%ae%c0%ae/a"],
  ...["/team/..%00/a", "/@acme%2f..%2fa"],
];

test("outside its prefix, a credential allows nothing", async () => {
  const { proxy, requests } = await setUp();
  for (const url of [...OUTSIDE.map((path) => `private.test${path}`), "private.test:8443/team/a"]) {
    expect((await sendSecurely(proxy, `https://${url}`)).status, url).toBe(403);
  }
  expect((await send(proxy, { path: "http://private.test/team/a" })).status).toBe(403);
  expect((await sendSecurely(proxy, "https://private.test/team/a", { method: "PUT" })).status).toBe(403);
  expect(requests).toEqual([]);
});

test("outside its prefix, a credential is not sent to a host that is allowed", async () => {
  const { proxy, requests } = await setUp(undefined, ["private.test"]);
  for (const path of OUTSIDE) await sendSecurely(proxy, `https://private.test${path}`);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(OUTSIDE.map(() => undefined));
});

test("a redirect goes back to the client, and its target gets no credential", async () => {
  const location = "https://files.test/team/a";
  const { proxy, requests } = await setUp(
    (_, reply) => reply.writeHead(302, { location }).end(),
    ["files.test"],
  );
  const reply = await sendSecurely(proxy, "https://private.test/team/a");
  expect(reply).toMatchObject({ status: 302, headers: { location } });
  await sendSecurely(proxy, location);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([TEAM, undefined]);
});

test.each([
  ["/team/a", TOKEN, "identity"],
  ["/team/a", encodeURIComponent(TOKEN), "gzip"],
  ["/team/inner/a", PASSWORD, "identity"],
  ["/team/inner/a", INNER, "gzip"],
])("a registry that answers %s with %s in %s does not give it away", async (path, secret, encoding) => {
  const { proxy, requests } = await setUp((_, response) => {
    response.writeHead(401, secret, { "x-seen": secret, "content-encoding": encoding });
    response.end(encoding === "gzip" ? gzipSync(`bad ${secret}!`) : `bad ${secret}!`);
  });
  const reply = await sendSecurely(proxy, `https://private.test${path}`, { headers: { range: "bytes=4-8" } });
  expect(reply).toMatchObject({ status: 401, body: `bad ${"*".repeat(secret.length)}!` });
  expect(JSON.stringify(reply)).not.toContain(secret);
  expect(requests[0]?.headers.range).toBeUndefined();
});

test("a reply that cannot be searched is not passed on", async () => {
  const { proxy } = await setUp((_, response) => response.setHeader("content-encoding", "other").end(TOKEN));
  expect((await sendSecurely(proxy, "https://private.test/team/a")).status).toBe(502);
});

test("a secret is masked wherever the chunks are cut", async () => {
  const body = Buffer.from(`é${TOKEN}é`);
  for (let cut = 0; cut <= body.length; cut++) {
    const chunks = Readable.from([body.subarray(0, cut), body.subarray(cut)]);
    expect(await text(maskedChunks(chunks, [TOKEN]))).toBe(`é${"*".repeat(TOKEN.length)}é`);
  }
});

test.each([
  ["private.test/team", TEAM, "needs an http or https URL"],
  ["https://user:password@private.test/", TEAM, "needs an http or https URL"],
  ["https://private.test/", "Bearer a\nb", "must be one line"],
  ["https://private.test/", " ", "must be one line"],
])("a credential for %s of %j is an error", async (url, authorization, message) => {
  const { settings } = await setUp();
  await expect(openProxy(settings, { credentials: [{ url, authorization }] })).rejects.toThrow(message);
});
