import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import type { ModelHealth } from "../model-health.ts";
import { errorCode, Refusal } from "../refusal.ts";
import { readBody } from "./body.ts";
import { CUT_SHORT, failureOf, NO_ANSWER, noKey, unreachable } from "./failures.ts";
import type { Call, Vendor, VendorSettings } from "./vendor.ts";

const REPLY_HEADERS =
  /^(content-type|(x-)?request-id|x-codex-turn-state|retry-after(-ms)?|x-should-retry|(anthropic|x)-ratelimit-.+)$/;
/** Only idle connections are closed by it. Node heeds a server's keep-alive hint only if one is set. */
const IDLE_CONNECTION_MS = 30_000;
/** A streamed reply starts in seconds. The request goes on after this, as one that is not streamed may. */
const OVERDUE_MS = 120_000;
/** Each is held in memory, and a sandbox must not be able to use up the host's. */
const MAX_OPEN_REQUESTS = 16;
/** A shorter key is a gateway's placeholder, such as `test`. Hiding that word would corrupt the agent's code. */
const SHORTEST_SECRET = 12;
const BUSY = JSON.stringify({ type: "error", error: { type: "api_error", message: "The service is busy." } });

/** One run's route to the model. */
export class ModelRoute {
  readonly #vendor: Vendor;
  readonly #baseUrl: string;
  readonly #apiKey: string;
  readonly #health: ModelHealth;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;
  #closed = false;
  #openRequests = 0;

  constructor(vendor: Vendor, settings: VendorSettings, health: ModelHealth) {
    this.#vendor = vendor;
    this.#baseUrl = settings.baseUrl.replace(/\/+$/, "");
    this.#apiKey = settings.apiKey?.trim() ?? "";
    this.#health = health;
    this.#transport = /^https:/i.test(this.#baseUrl) ? https : http;
    this.#agent = new this.#transport.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
  }

  async handle(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (this.#openRequests >= MAX_OPEN_REQUESTS)
      throw new Refusal(503, "Too many requests are open at once.");
    this.#openRequests += 1;
    try {
      await this.#exchange(path, request, response);
    } finally {
      this.#openRequests -= 1;
    }
  }

  close(): void {
    this.#closed = true;
    this.#agent.destroy();
  }

  async #exchange(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    // An agent that hangs up ends the vendor's work, and must not pass for an outage.
    const hungUp = new AbortController();
    response.once("close", () => response.writableFinished || hungUp.abort());
    const call = this.#vendor.callAt(request.method, path);
    const parsed = await readBody(request);
    call.admit(parsed);
    const body = JSON.stringify(parsed);
    if (!this.#apiKey) {
      this.#health.failed(noKey(this.#vendor));
      throw new Refusal(401, noKey(this.#vendor).cause);
    }
    let reply: IncomingMessage | undefined;
    try {
      reply = await this.#send(call.path, request.headers, body, hungUp.signal);
      if (reply.statusCode === 200) await this.#relayAnswer(call, reply, response, hungUp.signal);
      else await this.#relayError(reply, response);
    } catch (error) {
      if (this.#closed || hungUp.signal.aborted) return;
      this.#health.failed(reply ? CUT_SHORT : unreachable(this.#vendor, errorCode(error)));
      throw error;
    }
  }

  async #send(path: string, headers: IncomingHttpHeaders, body: string, signal: AbortSignal) {
    const outgoing = this.#transport.request(this.#baseUrl + path, {
      method: "POST",
      agent: this.#agent,
      signal,
      headers: {
        ...Object.fromEntries(
          Object.entries(headers).filter(([name]) => this.#vendor.requestHeaders.test(name)),
        ),
        "content-type": "application/json",
        // We could not find the key in a compressed reply.
        "accept-encoding": "identity",
        ...this.#vendor.credentials(this.#apiKey),
      },
    });
    // Once there is a reply, an error shows on that.
    outgoing.on("error", () => {});
    const overdue = setTimeout(() => this.#health.failed(NO_ANSWER), OVERDUE_MS);
    const replied = once(outgoing.end(body), "response").finally(() => clearTimeout(overdue));
    const [reply] = (await replied) as [IncomingMessage];
    if ((reply.headers["content-encoding"] ?? "identity") === "identity") return reply;
    reply.destroy();
    throw Object.assign(new Error("The reply is compressed"), { code: "compressed reply" });
  }

  async #relayAnswer(
    call: Call,
    reply: IncomingMessage,
    response: ServerResponse,
    signal: AbortSignal,
  ): Promise<void> {
    response.writeHead(200, this.#replyHeaders(reply)).flushHeaders();
    // An event stream can carry an error, or stop early, under a status of 200.
    let complete = !reply.headers["content-type"]?.startsWith("text/event-stream");
    for await (const lines of wholeLines(reply)) {
      if (!complete && call.lastEvent.test(lines)) {
        complete = true;
        // Now, because an agent need not wait for the connection to end.
        this.#health.answered();
      }
      const safe = this.#apiKey.length < SHORTEST_SECRET ? lines : this.#redact(lines);
      if (!response.write(safe)) await once(response, "drain", { signal });
    }
    if (complete) this.#health.answered();
    else this.#health.failed(CUT_SHORT);
    response.end();
  }

  async #relayError(reply: IncomingMessage, response: ServerResponse): Promise<void> {
    const status = reply.statusCode ?? 502;
    const body = this.#redact(await text(reply));
    const failure = failureOf(this.#vendor, status, body, reply.headers["retry-after"]);
    if (failure) this.#health.failed(failure);
    else this.#health.rejected();
    // Claude Code gives up on a 529 within two seconds, but retries a 503 for three minutes.
    if (status === 529) response.writeHead(503, this.#replyHeaders(reply)).end(BUSY);
    else response.writeHead(status, this.#replyHeaders(reply)).end(body);
  }

  #replyHeaders(reply: IncomingMessage): Record<string, string> {
    const passed = Object.entries(reply.headers).filter(([name]) => REPLY_HEADERS.test(name));
    return Object.fromEntries(passed.map(([name, value]) => [name, this.#redact(String(value))]));
  }

  #redact(content: string): string {
    return content.replaceAll(this.#apiKey, "[key]");
  }
}

/** Cuts only at line ends, so that no key and no event's name is split between two pieces. */
async function* wholeLines(reply: IncomingMessage): AsyncGenerator<string> {
  let held = "";
  for await (const chunk of reply.setEncoding("utf8") as AsyncIterable<string>) {
    const end = chunk.lastIndexOf("\n") + 1;
    if (end > 0) yield held + chunk.slice(0, end);
    held = (end > 0 ? "" : held) + chunk.slice(end);
  }
  if (held) yield held;
}
