import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, request } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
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
  body?: string;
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
