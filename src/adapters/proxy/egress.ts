/** Traffic to allowed hosts: TLS tunnels, and plain reads. */
import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Destinations } from "./destinations.ts";
import { Refusal, refuseTunnel } from "./refusal.ts";

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;

export async function tunnel(
  destinations: Destinations,
  target: string,
  client: Duplex,
  head: Buffer,
): Promise<void> {
  client.on("error", () => client.destroy());
  const [, host = "", port] = /^(.+):(\d{1,5})$/.exec(target) ?? [];
  let server: Duplex;
  try {
    server = await destinations.connect(host, Number(port), 443);
  } catch (error) {
    refuseTunnel(client, error);
    return;
  }
  client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
  server.write(head);
  // A pipeline that breaks destroys both of its ends, and there is nobody left to tell.
  await Promise.allSettled([pipeline(client, server), pipeline(server, client)]);
}

export async function forward(
  destinations: Destinations,
  url: URL,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method } = incoming;
  if (url.protocol !== "http:") throw new Refusal(403, "Use CONNECT for anything but plain HTTP.");
  if (method !== "GET" && method !== "HEAD") throw new Refusal(403, "Plain HTTP is for GET and HEAD only.");
  const server = await destinations.connect(url.hostname, Number(url.port || 80), 80);
  if (response.destroyed) server.destroy();
  response.once("close", () => server.destroy());
  const { "content-length": _noBody, ...headers } = endToEnd(incoming.headers);
  const outgoing = request({
    createConnection: () => server,
    method,
    path: url.pathname + url.search,
    headers: { ...headers, host: url.host },
  });
  // Once there is a reply, an error shows on that.
  outgoing.on("error", () => {});
  const [reply] = (await once(outgoing.end(), "response")) as [IncomingMessage];
  response.writeHead(reply.statusCode ?? 502, endToEnd(reply.headers));
  await pipeline(reply, response);
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}
