import { describe, expect, test } from "vitest";
import { type Call, send } from "./harness.ts";
import { chat, chunk, event, KEY, messages, reports, responses, streams, vendor } from "./model-vendor.ts";

const USAGE = { input_tokens: 10, output_tokens: 1 };

describe("requests", () => {
  test("get the real key, the standard tier and an output limit, and are not stored", async () => {
    const { open, seen } = await vendor(reports(USAGE));
    const headers = { authorization: "Bearer dummy", "openai-project": "other", "session-id": "s" };
    await send(await open(), { ...responses({ store: true, service_tier: "auto" }), headers });
    expect(seen).toMatchObject([
      {
        path: "/v1/responses",
        headers: { authorization: `Bearer ${KEY}`, "session-id": "s" },
        body: { store: false, service_tier: "default", max_output_tokens: 32_000 },
      },
    ]);
    expect(seen[0]?.headers).not.toHaveProperty("openai-project");
  });

  test("may hold the agent's own tools, with any word in them, and inline images", async () => {
    const { open } = await vendor(reports(USAGE));
    const own = { type: "function", name: "f", parameters: { properties: { file_id: { type: "string" } } } };
    const tools = [
      { type: "namespace", tools: [own] },
      { type: "tool_search", execution: "client" },
    ];
    const image = { type: "input_image", image_url: "data:image/png;base64,AAAA" };
    const input = [{ type: "additional_tools", tools }, { content: [image] }];
    expect((await send(await open(), responses({ input }))).status).toBe(200);
  });

  const holding = (part: object) => responses({ input: [{ content: [part] }] });
  test.each<[string, Call]>([
    ["another route", { ...responses(), path: "/openai/v1/files" }],
    ["web search", responses({ tools: [{ type: "web_search" }] })],
    ["web search in an item", responses({ input: [{ tools: [{ type: "web_search" }] }] })],
    ["web search as an option", chat({ web_search_options: {} })],
    ["a model that searches", chat({ model: "gpt-4o-search-preview" })],
    ["a remote MCP server", responses({ tools: [{ type: "mcp", server_url: "https://other.test" }] })],
    [
      "the vendor's shell",
      responses({ tools: [{ type: "shell", environment: { type: "container_auto" } }] }),
    ],
    ["an image by URL", holding({ type: "input_image", image_url: "https://other.test/a.png" })],
    [
      "an image by URL in a chat",
      chat({ messages: [{ content: [{ image_url: { url: "https://other.test" } }] }] }),
    ],
    ["a stored file", holding({ type: "input_file", file_id: "file_1" })],
    ["a stored item", responses({ input: [{ type: "item_reference", id: "msg_1" }] })],
    ["an earlier response", responses({ previous_response_id: "resp_1" })],
    ["a stored conversation", responses({ conversation: "conv_1" })],
    ["work in the background", responses({ background: true })],
    ["a dearer tier", responses({ service_tier: "priority" })],
    ["a dearer mode", responses({ reasoning: { mode: "pro" } })],
    ["a dearer cache", responses({ prompt_cache_options: { ttl: "12h" } })],
    ["sound", holding({ type: "input_audio" })],
    ["several choices", chat({ n: 8 })],
  ])("with %s are refused, and count as no outage", async (_, call) => {
    const { open, seen } = await vendor(reports(USAGE));
    const proxy = await open();
    expect(await send(proxy, call)).toMatchObject({ status: 403, headers: { "x-should-retry": "false" } });
    expect(seen).toEqual([]);
    expect(proxy.model).toMatchObject({ failure: undefined, usd: 0 });
  });

  test.each([
    [{}, { max_completion_tokens: 16_384 }],
    [{ max_tokens: 90_000 }, { max_tokens: 32_000 }],
    [
      { max_tokens: 50, max_completion_tokens: 900 },
      { max_tokens: 50, max_completion_tokens: 50 },
    ],
  ])("for a chat keep their name for the output limit: %o", async (given, limits) => {
    const { open, seen } = await vendor(reports({}));
    await send(await open(), chat(given));
    expect(seen[0]?.body).toEqual({ model: "gpt-4o", service_tier: "default", ...limits });
  });

  test.each([true, false])("for a streamed chat ask for usage, shown only on request: %s", async (asked) => {
    const usage = chunk({ choices: [], usage: { prompt_tokens: 1000, completion_tokens: 100 } });
    const { open, seen } = await vendor(
      streams(chunk({ choices: [{}], usage: null }), usage, "data: [DONE]\n\n"),
    );
    const proxy = await open();
    const reply = await send(proxy, chat({ stream: true, stream_options: { include_usage: asked } }));
    expect(seen[0]?.body.stream_options).toEqual({ include_usage: true });
    expect(reply.body.includes("prompt_tokens")).toBe(asked);
    expect(reply.body).toContain("[DONE]");
    expect(proxy.model).toMatchObject({ usd: expect.closeTo(0.0035, 6), hasAnswered: true });
  });
});

describe("the model's status", () => {
  test.each([
    [401, "invalid_api_key", /Check OPENAI_API_KEY/, true],
    [429, "insufficient_quota", /out of credit/, true],
    [429, "rate_limit_exceeded", /rate limit/, false],
    [503, "server_error", /overloaded/, false],
  ])("names the cause of a %i %s", async (status, code, cause, down) => {
    const body = JSON.stringify({ error: { code, message: `With ${KEY}` } });
    const proxy = await (await vendor((response) => response.writeHead(status).end(body))).open();
    expect((await send(proxy, responses())).body).not.toContain(KEY);
    expect(proxy.model.failure?.cause).toMatch(cause);
    expect(proxy.model.down.aborted).toBe(down);
  });

  test.each([
    ["insufficient_quota", expect.stringContaining("out of credit")],
    ["server_error", expect.stringContaining("broke off")],
    ["context_length_exceeded", undefined],
  ])("follows a stream that fails with %s, at no cost", async (code, cause) => {
    const failed = event("response.failed", { response: { error: { code }, usage: null } });
    const proxy = await (await vendor(streams(failed))).open();
    await send(proxy, responses());
    expect(proxy.model.failure?.cause).toEqual(cause);
    expect(proxy.model.usd).toBe(0);
  });

  test("names a missing key", async () => {
    const proxy = await (await vendor(reports(USAGE), { openai: undefined })).open();
    expect((await send(proxy, responses())).status).toBe(401);
    expect(proxy.model.failure?.cause).toContain("Set OPENAI_API_KEY");
  });

  test("is not touched by a stray call to the other vendor", async () => {
    const proxy = await (await vendor(reports(USAGE), { openai: undefined })).open();
    await send(proxy, messages());
    expect((await send(proxy, responses())).status).toBe(401);
    expect(proxy.model.failure).toBeUndefined();
    expect(proxy.model.down.aborted).toBe(false);
  });
});
