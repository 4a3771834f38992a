// The host's end of the channel that `frames.ts` describes. Whatever it reads is untrusted: a
// sandbox can reach only the ports that its command was given, and can make it hold little.

import { connect } from "node:net";
import type { Duplex, Writable } from "node:stream";
import { Connection, splice } from "./connection.ts";
import {
  BrokenChannel,
  type Frame,
  FrameReader,
  type FrameType,
  header,
  INPUT_ID,
  MAX_CONNECTIONS,
} from "./frames.ts";
import { type BoxCommand, PROXY_PORT } from "./sandbox.ts";

/** Above the relay's own limit, since the host may be slower to finish with a connection. */
const MAX_HELD_CONNECTIONS = MAX_CONNECTIONS + 100;
/** Data waits while this much is unread. */
const BUSY_BYTES = 1024 * 1024;
/** Only a sandbox that asks for answers and never reads them leaves this many unread. */
const MAX_UNREAD_FRAMES = 50_000;

/** What each port on the command's loopback leads to. */
export function portsOf({ ports, proxySocket: path }: BoxCommand): Map<number, () => Duplex> {
  const all = new Map(ports);
  if (path) all.set(PROXY_PORT, () => connect({ path, allowHalfOpen: true }));
  return all;
}

export function needsChannel(command: BoxCommand): boolean {
  return command.onLoopback !== undefined || portsOf(command).size > 0;
}

export class Channel {
  readonly #input: Writable;
  readonly #ports: Map<number, () => Duplex>;
  readonly #reader = new FrameReader();
  readonly #connections = new Map<number, Connection>();
  readonly #peers = new Set<Duplex>();
  /** The host's ids are even, and the relay's odd. */
  #lastId = INPUT_ID;
  #unreadFrames = 0;
  #isClosed = false;
  #awaitingRoom: (() => void)[] = [];

  constructor(input: Writable, command: BoxCommand) {
    this.#input = input;
    this.#ports = portsOf(command);
    input.write(`${this.#reader.word}\n`);
    input.on("drain", () => this.#makeRoom());
    this.#add(INPUT_ID).end(command.stdin ?? "");
  }

  /** Takes the sandbox's standard error, and returns the command's part. Throws `BrokenChannel`. */
  read(chunk: Buffer): Buffer {
    return this.#reader.read(chunk, (frame) => this.#receive(frame));
  }

  /** Connects to a port on the sandbox's loopback. If nothing listens, the stream just ends. */
  dial(port: number): Duplex {
    this.#lastId += 2;
    const connection = this.#add(this.#lastId);
    if (this.#isClosed) return connection.destroy();
    this.#send("O", this.#lastId, Buffer.from([port >> 8, port & 0xff]));
    return connection;
  }

  /** Ends every connection, and the relay with them. */
  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#input.end();
    for (const stream of [...this.#connections.values(), ...this.#peers]) stream.destroy();
    this.#makeRoom();
  }

  #receive(frame: Frame): void {
    if (this.#isClosed) return;
    if (frame.type === "Q") this.close();
    else if (frame.type === "O" && frame.id % 2 === 1) this.#accept(frame);
    // The host may have finished with the connection while the frame was on its way.
    else this.#connections.get(frame.id)?.receive(frame);
    if (this.#unreadFrames > MAX_UNREAD_FRAMES) throw new BrokenChannel("it does not read its input");
  }

  #accept({ id, body }: Frame): void {
    const open = body.length === 2 ? this.#ports.get(body.readUInt16BE()) : undefined;
    if (!open) throw new BrokenChannel("it asked for a port that it was not given");
    if (this.#connections.has(id)) throw new BrokenChannel("it opened a connection twice");
    if (Math.max(this.#connections.size, this.#peers.size) >= MAX_HELD_CONNECTIONS) {
      this.#send("C", id);
      this.#send("E", id);
      return;
    }
    const peer = open();
    this.#peers.add(peer.once("close", () => this.#peers.delete(peer)));
    splice(this.#add(id), peer);
  }

  #add(id: number): Connection {
    const connection = new Connection(
      (type, body) => this.#send(type, id, body),
      () => this.#room(),
    );
    this.#connections.set(id, connection);
    return connection.once("close", () => this.#connections.delete(id));
  }

  #send(type: FrameType, id: number, body: Buffer = Buffer.alloc(0)): void {
    if (this.#isClosed) return;
    this.#unreadFrames++;
    this.#input.write(Buffer.concat([header(type, id, body.length), body]), () => this.#unreadFrames--);
  }

  async #room(): Promise<void> {
    if (this.#isClosed || this.#input.writableLength < BUSY_BYTES) return;
    await new Promise<void>((resolve) => this.#awaitingRoom.push(resolve));
  }

  #makeRoom(): void {
    for (const resume of this.#awaitingRoom.splice(0)) resume();
  }
}
