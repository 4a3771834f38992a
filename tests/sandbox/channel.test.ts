import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Channel } from "../../src/adapters/sandbox/channel.ts";
import { FrameReader, type FrameType, header, UP } from "../../src/adapters/sandbox/frames.ts";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { testSandbox } from "../support/sandboxes.ts";
import { openShell, plant, type Shell, scratch } from "./fixtures.ts";

const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");
const CONNECT = 'const open = () => net.connect({ host: "127.0.0.1", port: 3128, allowHalfOpen: true });';

async function serveBytes(onClient: (client: Socket) => void): Promise<string> {
  const path = join(await scratch(), "proxy.sock");
  const server = createServer({ allowHalfOpen: true }, (client) => onClient(client.on("error", () => {})));
  onTestFinished(() => void server.close());
  await once(server.listen(path), "listening");
  return path;
}

describe.each(["Perl", "Node"])("a container's relay in %s", (language) => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await testSandbox("container");
  });

  async function open(): Promise<Shell> {
    const source = await plant(join(await scratch(), "empty"), "");
    return openShell(sandbox, { mounts: language === "Node" ? [{ source, target: "/usr/bin/perl" }] : [] });
  }

  test("carries 200 half-closed connections beside the command's own streams and exit code", async () => {
    const proxySocket = await serveBytes((client) => client.pipe(client));
    const stdin = randomBytes(5_000_000);
    const script = `${CONNECT}
      async function echo(n) {
        const sent = crypto.getRandomValues(Buffer.alloc(60_000)).toString("hex").repeat(n % 50 ? 1 : 20);
        const received = Buffer.concat(await open().end(sent).toArray()).toString();
        process.stderr.write(received === sent ? "€" : "wrong");
      }
      process.stdin.pipe(process.stdout);
      Promise.all(Array.from({ length: 200 }, (_, n) => echo(n))).then(() => (process.exitCode = 42));`;
    const result = await (await open())("", {
      argv: ["node", "-e", script],
      proxySocket,
      stdin,
      captureStdout: true,
      maxOutputBytes: 5_001_000,
    });
    expect(result).toMatchObject({ ended: "exited", exitCode: 42, output: "€".repeat(200) });
    expect(sha256(result.stdout)).toBe(sha256(stdin));
  });

  test("holds back a sender whose reader stalls, and serves others meanwhile", async () => {
    const clients: Socket[] = [];
    const block = Buffer.alloc(65_536);
    const proxySocket = await serveBytes((client) => {
      if (clients.push(client) > 1) return void client.pipe(client);
      const flood = (): void => void client.write(block, (error) => error || flood());
      flood();
    });
    const script = `${CONNECT}
      const stalled = open().pause();
      const flood = () => stalled.write(Buffer.alloc(65536), flood);
      stalled.on("connect", async () => {
        flood();
        const echoed = Buffer.concat(await open().end(Buffer.alloc(30e6)).toArray());
        console.log(echoed.length, stalled.bytesWritten < 20e6);
        process.exit(3);
      });`;
    const stdin = Buffer.alloc(3e6);
    const result = await (await open())("", { argv: ["node", "-e", script], proxySocket, stdin });
    expect(result).toMatchObject({ exitCode: 3, output: "30000000 true\n" });
    expect(clients[0]?.bytesWritten).toBeLessThan(20e6);
  });

  test("passes a hang-up on, in both directions", async () => {
    const clients: Socket[] = [];
    const proxySocket = await serveBytes((client) => {
      if (clients.push(client) === 1) return void client.resume().write(Buffer.alloc(30e6));
      const hangUp = (): void => void client.end("bye", () => client.destroy());
      if (clients[0]?.closed) hangUp();
      else clients[0]?.on("close", hangUp);
    });
    const script = `${CONNECT}
      const first = open().once("data", async () => {
        first.destroy();
        console.log(String(await open().toArray()));
      });`;
    expect(await (await open())("", { argv: ["node", "-e", script], proxySocket })).toMatchObject({
      exitCode: 0,
      output: "bye\n",
    });
  });
});

function frame(word: string, type: string, id: number, body: Buffer = Buffer.alloc(0)): Buffer {
  const mark = Buffer.from(`\xff${word}`, "latin1");
  return Buffer.concat([mark, header(type as FrameType, id, body.length), body, mark]);
}

test("frames are told from text wherever the stream is cut", () => {
  const reader = new FrameReader();
  const text = Buffer.from(`\xff\xff${reader.word.slice(0, -1)}.${reader.word}`, "latin1");
  const stream = Buffer.concat([text, frame(reader.word, "D", 7, text), text]);
  for (let cut = 0; cut <= stream.length; cut++) {
    const bodies: Buffer[] = [];
    const parts = [stream.subarray(0, cut), stream.subarray(cut)];
    const read = parts.map((part) => reader.read(part, ({ body }) => bodies.push(body)));
    expect([Buffer.concat(read), bodies]).toEqual([Buffer.concat([text, text]), [text]]);
  }
});

describe("the host's end", () => {
  const PORT = Buffer.from([0x10, 0]);

  function stalledChannel() {
    const input = new PassThrough();
    const peers: PassThrough[] = [];
    const openPeer = (): PassThrough => peers[peers.push(new PassThrough()) - 1] as PassThrough;
    const ports = new Map([[0x1000, openPeer]]);
    const channel = new Channel(input, { argv: [], ports, timeoutMs: 1, maxOutputBytes: 1 });
    onTestFinished(() => channel.close());
    const word = String(input.read()).slice(0, 16);
    const send = (type: string, id: number, body?: Buffer) => channel.read(frame(word, type, id, body));
    send("O", 1, PORT);
    return { send, peers };
  }

  test.each([
    { fault: "port that it was not given", type: "O", id: 3, body: Buffer.from([0, 22]), times: 1 },
    { fault: "twice", type: "O", id: 1, body: PORT, times: 1 },
    { fault: "unknown type", type: "X", id: 1, body: PORT, times: 1 },
    { fault: "too long", type: "D", id: 1, body: Buffer.alloc(UP.bodyBytes + 1), times: 1 },
    { fault: "passed its window", type: "D", id: 1, body: PORT, times: UP.window + 2 },
  ])("refuses bad input: $fault", ({ fault, type, id, body, times }) => {
    const { send } = stalledChannel();
    expect(() => Array.from({ length: times }, () => send(type, id, body))).toThrow(fault);
  });

  test("bounds its connections, and the refusals that nobody reads", () => {
    const { send, peers } = stalledChannel();
    expect(() => {
      for (let id = 3; id < 100_000; id += 2) send("O", id, PORT);
    }).toThrow("does not read its input");
    expect(peers.length).toBeLessThanOrEqual(500);
  });
});

test("a damaged frame ends the command, and says so", async () => {
  const sh = await openShell(await testSandbox("bubblewrap"));
  const script = `word=$(cat /proc/*/cmdline | tr '\\0' '\\n' | grep -xE '[0-9a-f]{16}')
    printf '\\377%s%040d' $word 0 >&2; sleep 50`;
  expect(await sh(script, { proxySocket: await serveBytes(() => {}), captureStdout: true })).toMatchObject({
    ended: "output",
    output: expect.stringContaining("broke its network channel"),
  });
});
