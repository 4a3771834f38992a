import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import type { Vendor, VendorSettings } from "./vendor.ts";

const REPLY_HEADERS =
  /^(content-type|(x-)?request-id|x-codex-turn-state|retry-after(-ms)?|x-should-retry|(anthropic|x)-ratelimit-.+)$/;
/** Only idle connections are closed by it. Node heeds a server's keep-alive hint only if one is set. */
const IDLE_CONNECTION_MS = 30_000;
/** A shorter key is a gateway's placeholder, such as `test`. Hiding that word would corrupt the agent's code. */
const SHORTEST_SECRET = 12;

export interface Sending {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  signal: AbortSignal;
  /** From here on the vendor may have the request. */
  onConnected(): void;
}

/** One run's connections to a vendor. Only this holds the key. */
export class Upstream {
  readonly vendor: Vendor;
  readonly #baseUrl: string;
  readonly #apiKey: string;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(vendor: Vendor, settings: VendorSettings | undefined) {
    this.vendor = vendor;
    this.#baseUrl = settings?.baseUrl.replace(/\/+$/, "") ?? "";
    this.#apiKey = settings?.apiKey?.trim() ?? "";
    this.#transport = /^https:/i.test(this.#baseUrl) ? https : http;
    this.#agent = new this.#transport.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
  }

  get hasKey(): boolean {
    return this.#apiKey !== "";
  }

  async send({ path, headers, body, signal, onConnected }: Sending): Promise<IncomingMessage> {
    const passed = Object.entries(headers).filter(([name]) => this.vendor.requestHeaders.test(name));
    const outgoing = this.#transport.request(this.#baseUrl + path, {
      method: "POST",
      agent: this.#agent,
      signal,
      headers: {
        ...Object.fromEntries(passed),
        "content-type": "application/json",
        // We could find neither the key nor the usage in a compressed reply.
        "accept-encoding": "identity",
        ...this.vendor.credentials(this.#apiKey),
      },
    });
    // Once there is a reply, an error shows on that.
    outgoing.on("error", () => {});
    outgoing.once("socket", (socket) => {
      if (outgoing.reusedSocket) onConnected();
      else socket.once(this.#transport === https ? "secureConnect" : "connect", onConnected);
    });
    const [reply] = (await once(outgoing.end(body), "response")) as [IncomingMessage];
    if ((reply.headers["content-encoding"] ?? "identity") === "identity") return reply;
    reply.destroy();
    throw Object.assign(new Error("The reply is compressed"), { code: "compressed reply" });
  }

  headersOf(reply: IncomingMessage): Record<string, string> {
    const passed = Object.entries(reply.headers).filter(([name]) => REPLY_HEADERS.test(name));
    return Object.fromEntries(passed.map(([name, value]) => [name, this.redact(String(value))]));
  }

  redact(content: string): string {
    return this.#apiKey.length < SHORTEST_SECRET ? content : content.replaceAll(this.#apiKey, "[key]");
  }

  close(): void {
    this.#agent.destroy();
  }
}
