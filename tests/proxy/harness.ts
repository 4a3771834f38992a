import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type RequestListener, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, connect, isIP, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { connect as startTls, type TLSSocket } from "node:tls";
import { onTestFinished } from "vitest";
import { Authority } from "../../src/adapters/proxy/authority.ts";
import {
  type Access,
  createProxies,
  type ProxySettings,
  type RunProxy,
} from "../../src/adapters/proxy/proxy.ts";

/** A server on loopback that lasts as long as the test. */
export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}` };
}

export const PUBLIC_ADDRESS = "93.184.216.34";

/**
 * Stands in for every host. Addresses are made up: whatever the proxy dials, it gets one of two servers
 * on loopback, a plain one for ports 80 and 8080 and one with TLS for the rest.
 */
export async function serveInternet(listener: RequestListener) {
  const authority = new Authority();
  const requests: IncomingMessage[] = [];
  const record: RequestListener = (request, response) => {
    requests.push(request);
    listener(request, response);
  };
  const plain = await serve(record);
  const secure = createTlsServer(
    { SNICallback: (name, done) => done(null, authority.contextFor(name.replace(/^impostor\./, ""))) },
    record,
  );
  await once(secure.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void secure.close().closeAllConnections());
  const securePort = (secure.address() as AddressInfo).port;
  const resolved: string[] = [];
  const dialled: string[] = [];
  const settings = {
    anthropic: { baseUrl: plain.url },
    extraCertificates: authority.certificate.toString(),
    async resolve(host: string) {
      resolved.push(host);
      return [PUBLIC_ADDRESS];
    },
    dial(address: string, port: number) {
      dialled.push(`${address} ${port}`);
      return dialLoopback(port === 80 || port === 8080 ? plain.port : securePort);
    },
  } satisfies ProxySettings;
  return { settings, requests, resolved, dialled, securePort };
}

export async function dialLoopback(port: number): Promise<Socket> {
  const socket = connect({ host: "127.0.0.1", port, noDelay: true });
  await once(socket, "connect");
  return socket;
}

/** Unless the test brings its own, no name is looked up and nothing is dialled. */
export async function openProxy(settings: ProxySettings, access: Partial<Access> = {}): Promise<RunProxy> {
  const offline = () => Promise.reject(new Error("This test has no network."));
  const proxies = createProxies({ resolve: offline, dial: offline, ...settings });
  const proxy = await proxies.open({ hosts: [], model: true, ...access });
  onTestFinished(() => proxy.close());
  return proxy;
}

export interface Call {
  method?: string;
  path: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

/** Resolves once the reply has begun. */
export async function begin(proxy: RunProxy, { body, ...call }: Call): Promise<IncomingMessage> {
  const outgoing = request({ socketPath: proxy.socket, ...call }).on("error", () => {});
  const [reply] = await once(outgoing.end(body), "response");
  return reply;
}

export async function send(proxy: RunProxy, call: Call) {
  const reply = await begin(proxy, call);
  return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
}

export async function tunnelTo(proxy: RunProxy, target: string) {
  const outgoing = request({ socketPath: proxy.socket, method: "CONNECT", path: target });
  const [reply, socket] = (await once(outgoing.end(), "connect")) as [IncomingMessage, Socket];
  onTestFinished(() => void socket.destroy());
  return { status: reply.statusCode, socket };
}

/** TLS inside a tunnel, trusting only what a sandbox is given. */
export async function secureTunnelTo(proxy: RunProxy, origin: string): Promise<TLSSocket> {
  const { hostname: host, port } = new URL(origin);
  const ca = await readFile(`${proxy.mounts[0]?.source}/ca.pem`);
  const { socket } = await tunnelTo(proxy, `${host}:${port || 443}`);
  const secure = startTls({ socket, ca, host, ...(isIP(host) ? {} : { servername: host }) });
  await once(secure, "secureConnect");
  return secure.on("error", () => {});
}

/** The path is sent as it is written, dots and all. */
export async function beginSecurely(proxy: RunProxy, url: string, { body, ...call }: Partial<Call> = {}) {
  const [, origin = "", host = "", path] = /^(https:\/\/([^/]+))(.*)$/.exec(url) ?? [];
  const socket = await secureTunnelTo(proxy, origin);
  const length = body ? { "content-length": Buffer.byteLength(body) } : {};
  const headers = { host, ...length, ...call.headers };
  const outgoing = request({ createConnection: () => socket, path, ...call, headers }).on("error", () => {});
  const [reply] = await once(outgoing.end(body), "response");
  return reply as IncomingMessage;
}

export async function sendSecurely(proxy: RunProxy, url: string, call: Partial<Call> = {}) {
  const reply = await beginSecurely(proxy, url, call);
  const { statusCode: status, statusMessage: reason, headers } = reply;
  return { status, reason, headers, body: await text(reply) };
}
