import { once } from "node:events";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { begin, type Call, openProxy, send, serve } from "./harness.ts";

const KEY = "the-real-key-0123456789";
const STREAM = { "content-type": "text/event-stream" };
const START = "event: message_start\ndata: {}\n\n";
const STOP = "event: message_stop\ndata: {}\n\n";

function inference(fields: object = {}): Call {
  return {
    method: "POST",
    path: "/anthropic/v1/messages",
    body: JSON.stringify({ model: "m", max_tokens: 9, ...fields }),
  };
}

async function setUp(answer: (response: ServerResponse) => void = (response) => response.end("{}")) {
  const seen: { path: string | undefined; headers: IncomingHttpHeaders; body: string }[] = [];
  const upstream = await serve(async (request, response) => {
    seen.push({ path: request.url, headers: request.headers, body: await text(request) });
    answer(response);
  });
  const anthropic = { baseUrl: `${upstream.url}/gateway/`, apiKey: KEY };
  return { seen, upstream, anthropic, proxy: await openProxy({ anthropic }) };
}

/** The model's reply stays open, for the test to go on with. */
async function midReply() {
  const replies: ServerResponse[] = [];
  const { proxy } = await setUp((response) => {
    replies.push(response);
    response.writeHead(200, STREAM).write(START);
  });
  const reply = await begin(proxy, inference());
  return { proxy, reply: reply.on("error", () => {}), upstream: replies[0] as ServerResponse };
}

describe("requests", () => {
  test("get the real key and the base URL's path, and lose the agent's own credentials", async () => {
    const { proxy, seen } = await setUp();
    const headers = { "x-api-key": "dummy", authorization: "Bearer x", "anthropic-beta": "some-beta" };
    await send(proxy, { ...inference(), path: "/anthropic/v1/messages?beta=true", headers });
    expect(seen).toMatchObject([
      {
        path: "/gateway/v1/messages?beta=true",
        headers: { "x-api-key": KEY, "anthropic-beta": "some-beta" },
      },
    ]);
    expect(seen[0]?.headers).not.toHaveProperty("authorization");
  });

  test("may name the proxy in full, as a client that obeys HTTP_PROXY does", async () => {
    const { proxy, seen } = await setUp();
    await send(proxy, { ...inference(), path: `${proxy.anthropicUrl}/v1/messages/count_tokens` });
    expect(seen).toMatchObject([{ path: "/gateway/v1/messages/count_tokens" }]);
  });

  test("of a repository's command are refused", async () => {
    const { anthropic, seen } = await setUp();
    const proxy = await openProxy({ anthropic }, { model: false });
    expect((await send(proxy, inference())).status).toBe(403);
    expect(seen).toEqual([]);
  });

  const image = { type: "image", source: { type: "url", url: "https://other.test/a.png" } };
  test.each<[string, Call, number]>([
    ["another route", { ...inference(), path: "/anthropic/v1/messages/batches" }, 403],
    ["a way out of the route", { ...inference(), path: "/anthropic/v1/messages/../files" }, 403],
    ["another method", { ...inference(), method: "PUT" }, 403],
    ["web search", inference({ tools: [{ type: "web_search_20250305", name: "web_search" }] }), 403],
    ["a tool of an unknown type", inference({ tools: [{ type: "browser_20270101" }] }), 403],
    [
      "a web tool in a message",
      inference({ messages: [{ content: [{ type: "web_fetch_20250910" }] }] }),
      403,
    ],
    ["a remote MCP server", inference({ mcp_servers: [{ url: "https://other.test" }] }), 403],
    ["a vendor's container", inference({ container: "container_1" }), 403],
    [
      "an image by URL",
      inference({ messages: [{ content: [{ type: "tool_result", content: [image] }] }] }),
      403,
    ],
    ["fast mode", inference({ speed: "fast" }), 403],
    ["compaction", inference({ context_management: { edits: [{ type: "compact_20260112" }] } }), 403],
    ["no model", inference({ model: undefined }), 400],
    ["an output limit that is no number", inference({ max_tokens: "9" }), 400],
    ["a compressed body", { ...inference(), headers: { "content-encoding": "zstd" } }, 415],
    ["a body that is not JSON", { ...inference(), body: "hello" }, 400],
    ["a body over 32 MiB", inference({ system: "x".repeat(32 * 1024 * 1024) }), 413],
  ])("with %s are refused, and count as no outage", async (_, call, status) => {
    const { proxy, seen } = await setUp();
    expect(await send(proxy, call)).toMatchObject({ status, headers: { "x-should-retry": "false" } });
    expect(seen).toEqual([]);
    expect(proxy.model.failure).toBeUndefined();
  });

  test("are limited to sixteen at once", async () => {
    const { proxy } = await setUp((response) => response.writeHead(200, STREAM).write(START));
    const replies = await Promise.all(Array.from({ length: 17 }, () => begin(proxy, inference())));
    expect(replies.filter((reply) => reply.statusCode === 503)).toHaveLength(1);
  });

  test("may use any word in the agent's own tools", async () => {
    const { proxy, seen } = await setUp();
    const call = inference({
      tools: [{ name: "web_search", input_schema: { source: { type: "url" } } }, { type: "bash_20250124" }],
      messages: [{ content: [{ type: "tool_use", input: { type: "web_search" } }] }],
    });
    await send(proxy, call);
    expect(seen).toMatchObject([{ body: call.body }]);
  });

  test("reach the vendor as we read them, when a field is given twice", async () => {
    const { proxy, seen } = await setUp();
    await send(proxy, {
      ...inference(),
      body: '{"model":"m","tools":[{"type":"web_search_20250305"}],"tools":[]}',
    });
    expect(seen).toMatchObject([{ body: expect.not.stringContaining("web_search") }]);
  });
});

describe("replies", () => {
  test("stream, and never hold the key, even one that comes in two pieces", async () => {
    const { reply, upstream } = await midReply();
    let received = "";
    reply.on("data", (chunk) => {
      received += chunk;
    });
    upstream.write(`: ping\ndata: ${KEY.slice(0, 9)}`);
    await expect.poll(() => received).toBe(`${START}: ping\n`);
    upstream.end(`${KEY.slice(9)}\n\n${STOP}`);
    await once(reply, "end");
    expect(received).toBe(`${START}: ping\ndata: [key]\n\n${STOP}`);
  });

  test("keep a word that is also a gateway's placeholder key", async () => {
    const { anthropic } = await setUp((response) => response.end("npm test"));
    const proxy = await openProxy({ anthropic: { ...anthropic, apiKey: "test" } });
    expect((await send(proxy, inference())).body).toBe("npm test");
  });

  test("that are errors hold no key either", async () => {
    const { proxy } = await setUp((response) =>
      response.writeHead(401, { "request-id": KEY, "x-echo": KEY }).end(`Bad key ${KEY}`),
    );
    const reply = await send(proxy, inference());
    expect(reply.body).toBe("Bad key [key]");
    expect(JSON.stringify(reply.headers)).not.toContain(KEY);
  });

  test("that are compressed against our wish are not passed on", async () => {
    const { proxy } = await setUp((response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(KEY)),
    );
    expect((await send(proxy, inference())).status).toBe(502);
  });

  test.each(["the proxy closes", "the agent hangs up"])(
    "stop when %s, and that is no outage",
    async (how) => {
      const { proxy, reply, upstream } = await midReply();
      const stopped = once(upstream, "close");
      if (how === "the proxy closes") await proxy.close();
      else reply.destroy();
      await stopped;
      expect(proxy.model.failure).toBeUndefined();
    },
  );
});

describe("the model's status", () => {
  const noCredit = "Your credit balance is too low to access the Anthropic API.";
  test.each([
    [401, "", /refused the key/, true],
    [402, "", /out of credit/, true],
    [400, noCredit, /out of credit/, true],
    [403, "", /denied access/, false],
    [429, "", /rate limit/, false],
    [529, "", /overloaded \(529\)/, false],
    [301, "", /ANTHROPIC_BASE_URL/, false],
  ])("names the cause of a %i %s", async (status, message, cause, down) => {
    const { proxy } = await setUp((response) =>
      response.writeHead(status).end(JSON.stringify({ error: { message } })),
    );
    await send(proxy, inference());
    expect(proxy.model.failure?.cause).toMatch(cause);
    expect(proxy.model.down.aborted).toBe(down);
  });

  test.each(["prompt is too long", `${noCredit}: Extra inputs are not permitted`])(
    "does not blame the service for: %s",
    async (message) => {
      const { proxy } = await setUp((response) =>
        response.writeHead(400).end(JSON.stringify({ error: { message } })),
      );
      expect((await send(proxy, inference())).status).toBe(400);
      expect(proxy.model.failure).toBeUndefined();
    },
  );

  test("is down at once with no key", async () => {
    const { upstream, seen } = await setUp();
    const proxy = await openProxy({ anthropic: { baseUrl: upstream.url } });
    expect((await send(proxy, inference())).status).toBe(401);
    expect(proxy.model.failure?.cause).toContain("Set ANTHROPIC_API_KEY");
    expect(proxy.model.down.aborted).toBe(true);
    expect(seen).toEqual([]);
  });

  test("is down at once when told to wait for long", async () => {
    const { proxy } = await setUp((response) => response.writeHead(429, { "retry-after": "3600" }).end());
    await send(proxy, inference());
    expect(proxy.model.failure?.retryAfterMs).toBe(3_600_000);
    expect(proxy.model.down.aborted).toBe(true);
  });

  test("is down after three tries of a service that never answered", async () => {
    const { proxy } = await setUp((response) => response.destroy());
    for (const down of [false, false, true]) {
      expect((await send(proxy, inference())).status).toBe(502);
      expect(proxy.model.down.aborted).toBe(down);
    }
    expect(proxy.model.failure?.cause).toContain("cannot be reached (ECONNRESET)");
  });

  test("outlasts a blip once the service has answered, and forgets it afterwards", async () => {
    const statuses = [200, 500, 500, 500, 500, 200];
    const { proxy } = await setUp((response) => response.writeHead(statuses.shift() ?? 0).end("{}"));
    while (statuses.length > 1) await send(proxy, inference());
    expect(proxy.model.failure?.cause).toContain("500");
    await send(proxy, inference());
    expect(proxy.model.failure).toBeUndefined();
    expect(proxy.model.down.aborted).toBe(false);
  });

  test("counts a stream that ends in an error as a failure", async () => {
    const { proxy } = await setUp((response) =>
      response.writeHead(200, STREAM).end(`${START}event: error\n\n`),
    );
    await send(proxy, inference());
    expect(proxy.model.failure?.cause).toContain("broke off");
  });
});
