import { Duplex } from "node:stream";
import { BrokenChannel, DOWN, type Frame, type FrameType, UP } from "./frames.ts";

type Send = (type: FrameType, body?: Buffer) => void;

const GRACE_BYTES = 1024 * 1024;

/** The host's end of one connection in a sandbox. Emits "connect" if the host asked for it. */
export class Connection extends Duplex {
  readonly #send: Send;
  readonly #room: () => Promise<void>;
  #received: Uint8Array[] = [];
  #unacknowledged = 0;
  #discarded = 0;
  #isWanted = false;
  #peerEnded = false;
  #peerRefuses = false;
  #credit = DOWN.window;
  #wake = (): void => {};

  /** `room` resolves when the channel can take more data. */
  constructor(send: Send, room: () => Promise<void>) {
    // What waits for the reader waits in `#received`, where the window bounds it.
    super({ readableHighWaterMark: 1 });
    this.#send = send;
    this.#room = room;
    // The reader or writer hears of it. Unheard, it would end Factory.
    this.on("error", () => {});
  }

  receive({ type, body }: Frame): void {
    if (type === "O") this.emit("connect");
    else if (type === "D") this.#keep(body);
    else if (type === "A") this.#credit = Math.min(this.#credit + DOWN.window / 2, DOWN.window);
    else if (type === "E") this.#peerEnded = true;
    else if (type === "C") this.#peerRefuses = true;
    else throw new BrokenChannel("a frame has an unknown type");
    this.#wake();
    this.#deliver();
  }

  override _read(): void {
    this.#isWanted = true;
    this.#deliver();
  }

  override _write(chunk: Buffer, _: string, done: (error?: Error) => void): void {
    this.#sendAll(chunk).then(() => done(), done);
  }

  override _final(done: () => void): void {
    this.#send("E");
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.writableFinished) this.#send("E");
    if (!this.#peerEnded) this.#send("C");
    this.#wake();
    done(error);
  }

  #keep(body: Buffer): void {
    if (this.#peerEnded || body.length === 0) throw new BrokenChannel("a frame is out of place");
    if (this.#received.length >= UP.window) throw new BrokenChannel("a connection passed its window");
    // A copy, since a view would keep the whole chunk that it came in.
    this.#received.push(new Uint8Array(body));
  }

  #deliver(): void {
    if (!this.#isWanted || (this.#received.length === 0 && !this.#peerEnded)) return;
    const parts = this.#received.splice(0);
    this.#isWanted = false;
    this.#unacknowledged += parts.length;
    for (; this.#unacknowledged >= UP.window / 2; this.#unacknowledged -= UP.window / 2) this.#send("A");
    this.push(parts.length > 0 ? Buffer.concat(parts) : null);
  }

  async #sendAll(chunk: Buffer): Promise<void> {
    for (let at = 0; at < chunk.length; at += DOWN.bodyBytes) {
      while (this.#credit === 0 && !this.#peerRefuses && !this.destroyed) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
      await this.#room();
      if (this.destroyed || this.#peerRefuses) return this.#discard(chunk.length - at);
      this.#credit--;
      this.#send("D", chunk.subarray(at, at + DOWN.bodyBytes));
    }
  }

  /** Failing at once would lose the peer's last words, which may say why it hung up. */
  #discard(bytes: number): void {
    this.#discarded += bytes;
    if (this.readableEnded || this.#discarded > GRACE_BYTES) throw new Error("The sandbox hung up.");
  }
}

/** Joins two streams. Each direction ends by itself, and a failure ends both. */
export function splice(one: Duplex, other: Duplex): void {
  for (const stream of [one, other]) stream.on("error", () => {});
  const close = (): void => {
    one.destroy();
    other.destroy();
  };
  Promise.all([copy(one, other), copy(other, one)]).then(close, close);
}

/** One write at a time, so that nothing piles up between the two. */
async function copy(from: Duplex, to: Duplex): Promise<void> {
  for await (const chunk of from.iterator({ destroyOnReturn: false })) {
    await new Promise<void>((resolve, reject) => {
      to.write(chunk, (error) => (error ? reject(error) : resolve()));
    });
  }
  await new Promise((resolve) => to.end(resolve));
}
