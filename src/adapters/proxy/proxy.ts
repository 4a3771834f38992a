/**
 * A run's only door out of its sandbox: one HTTP server on a unix socket.
 *
 * - The key is added here, and never goes into a sandbox, not even in a reply.
 * - Closing the proxy ends everything that went through it.
 */
import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { type Mount, PROXY_URL } from "../sandbox/sandbox.ts";
import { Destinations, type Network } from "./destinations.ts";
import { forward, tunnel } from "./egress.ts";
import { type ModelAccess, type ModelSettings, type ModelView, openModelRoutes } from "./model-routes.ts";
import { Refusal, sendRefusal } from "./refusal.ts";
import { listenPrivately } from "./socket.ts";

export interface ProxySettings extends Network, ModelSettings {}

export interface Proxies {
  open(access: Access): Promise<RunProxy>;
}

export interface Egress {
  /** Names, or `*.example.com` for every name under one. */
  hosts: string[];
  /** The operator's, for private registries. */
  credentials?: { url: string; authorization: string }[];
}

export interface Access extends Egress, ModelAccess {}

export interface RunProxy extends ModelView {
  /** For `BoxCommand.proxySocket`. */
  socket: string;
  /** What a command needs besides the socket, so that package managers accept the proxy. */
  env: Record<string, string>;
  mounts: Mount[];
  /** The first few, each once. */
  refusedHosts(): string[];
  close(): Promise<void>;
}

/** Far more than a package manager opens, and far fewer than the host has file descriptors. */
const MAX_CONNECTIONS = 256;

export function createProxies(settings: ProxySettings): Proxies {
  return { open: (access) => openProxy(settings, access) };
}

async function openProxy(settings: ProxySettings, access: Access): Promise<RunProxy> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const destinations = new Destinations(access.hosts, settings, closing.signal);
  const models = openModelRoutes(settings, access);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // A client that obeys HTTP_PROXY names the proxy itself in full.
    const url = URL.parse(request.url ?? "", PROXY_URL);
    if (!url) throw new Refusal(400, "That is not a URL.");
    if (url.origin !== PROXY_URL) return forward(destinations, url, request, response);
    return models.handle(url, request, response);
  }

  const server = createServer((request, response) => {
    route(request, response).catch((error) => sendRefusal(response, error));
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.on("connect", (request, client, head) => tunnel(destinations, request.url ?? "", client, head));
  // The server forgets a connection once it is a tunnel.
  const clients = new Set<Socket>();
  server.on("connection", (client) => {
    clients.add(client);
    client.once("close", () => clients.delete(client));
  });
  const socket = await listenPrivately(server);

  async function close(): Promise<void> {
    const closed = once(server.close(), "close");
    for (const client of clients) client.destroy();
    closing.abort();
    await models.close();
    await closed;
    await socket.remove();
  }

  let closed: Promise<void> | undefined;
  return {
    socket: socket.path,
    ...models.view,
    env: {},
    mounts: [],
    refusedHosts: () => destinations.refused(),
    close: () => (closed ??= close()),
  };
}
