/** One run's requests to registries, over connections that are kept open between them. */
import { once, setMaxListeners } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import type { Duplex } from "node:stream";
import type { Destinations } from "./destinations.ts";
import type { Read } from "./reads.ts";
import { errorCode } from "./refusal.ts";

/** Below the time after which routers and load balancers forget a connection without a word. */
const IDLE_MS = 30_000;

export class Upstream {
  readonly #destinations: Destinations;
  readonly #closing = new AbortController();
  readonly #pools: { http: Agent; https: Agent };

  constructor(destinations: Destinations) {
    this.#destinations = destinations;
    setMaxListeners(0, this.#closing.signal);
    this.#pools = { http: this.#newPool(), https: this.#newPool() };
  }

  /** Resolves once the reply has begun. Follows no redirect: the client does, and is checked again. */
  async send(read: Read, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, method, headers, body } = read;
    const options = {
      // The pools see only plain HTTP. `Destinations` adds TLS, and needs the origin for that.
      origin: url,
      agent: url.protocol === "https:" ? this.#pools.https : this.#pools.http,
      host: url.host,
      method,
      path: url.pathname + url.search,
      headers: { ...headers, host: url.host },
    };
    signal.throwIfAborted();
    // Once there is a reply, an error shows on that.
    const outgoing = request(options).on("error", () => {});
    try {
      const [reply] = await once(outgoing.end(body), "response", { signal });
      return reply;
    } catch (error) {
      outgoing.destroy();
      // The server closed an idle connection just as we took it. A read is safe to repeat.
      if (outgoing.reusedSocket && /^(ECONNRESET|EPIPE)$/.test(errorCode(error)))
        return this.send(read, signal);
      throw error;
    }
  }

  close(): void {
    this.#closing.abort();
  }

  #newPool(): Agent {
    const createConnection = (
      { origin }: { origin: URL },
      done: (error: Error | null, socket?: Duplex) => void,
    ): void => {
      this.#destinations.connect(origin, this.#closing.signal).then((socket) => done(null, socket), done);
    };
    return Object.assign(new Agent({ keepAlive: true, timeout: IDLE_MS }), { createConnection });
  }
}
