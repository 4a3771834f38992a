/**
 * A CONNECT tunnel ends here: the proxy answers under the host's name and reads each request.
 * A tunnel to any host opens, since only the request shows whether it is a publish or a host to report.
 * Nothing is looked up or dialled for it.
 */
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import type { Authority } from "./authority.ts";
import type { Registries } from "./egress.ts";
import { nameOf } from "./hosts.ts";
import { Refusal, refuseRead, refuseTunnel } from "./refusal.ts";

const TARGET = /^([\w.-]{1,253}|\[[\da-f:.]+\]):\d{1,5}$/i;
const TLS_HANDSHAKE = 0x16;

export class Tunnels {
  readonly #authority: Authority;
  readonly #registries: Registries;
  readonly #origins = new WeakMap<Duplex, URL>();
  /** Never listens: it is handed each tunnel's inside. It has no route to the model, and no tunnels. */
  readonly #server: Server;

  constructor(authority: Authority, registries: Registries) {
    this.#authority = authority;
    this.#registries = registries;
    this.#server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
      this.#route(request, response),
    );
  }

  open(target: string, client: Duplex, head: Buffer): void {
    client.on("error", () => client.destroy());
    if (!TARGET.test(target) || !URL.canParse(`https://${target}`)) {
      refuseTunnel(client, new Refusal(403, "That is not a host name and a port."));
      return;
    }
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    if (head.length > 0) client.unshift(head);
    client.once("readable", () => {
      try {
        this.#serve(target, client);
      } catch {
        client.destroy();
      }
    });
  }

  /** Node's `fetch` tunnels plain HTTP too, so the first byte decides. */
  #serve(target: string, client: Duplex): void {
    const first: Buffer | null = client.read();
    if (!first) {
      client.destroy();
      return;
    }
    client.unshift(first);
    const isSecure = first[0] === TLS_HANDSHAKE;
    const origin = new URL(`${isSecure ? "https" : "http"}://${target}`);
    const inside = isSecure ? this.#endTls(client, origin) : client;
    this.#origins.set(inside, origin);
    this.#server.emit("connection", inside);
  }

  #endTls(client: Duplex, origin: URL): Duplex {
    const secureContext = this.#authority.contextFor(nameOf(origin).replace(/\.$/, ""));
    const inside = new TLSSocket(client, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
    // Outside a TLS server, a failed handshake has no other listener and would leave the socket open.
    return inside.on("_tlsError", () => inside.destroy());
  }

  #route(request: IncomingMessage, response: ServerResponse): void {
    const origin = this.#origins.get(request.socket);
    const named = URL.parse(`${origin?.protocol}//${request.headers.host}`);
    // Joined as text, because `//other.example/` would resolve to another host.
    const url = origin && request.url?.startsWith("/") ? URL.parse(origin.origin + request.url) : null;
    if (url && named?.origin === url.origin) void this.#registries.handle(url, request, response);
    else refuseRead(response, new Refusal(403, "A request must name the host that its tunnel leads to."));
  }
}
