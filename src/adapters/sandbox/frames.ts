// How connections travel over a sandbox's standard streams. No socket is shared with the host, so
// this works where the engine runs in a VM.
//
// Down, on standard input: one line with a random mark, then frames. The command's own input is
// connection 0. Up, on standard error: frames between two marks, amid the command's own text. Each
// is one write of at most PIPE_BUF bytes, which a pipe never mixes with another writer's.
// The command's standard output and exit code are not touched.

import { randomBytes } from "node:crypto";

/**
 * - O opens a connection to the port in its body. From a relay that was asked to, it says "connected".
 * - D is data, and A lets the other side send another half window of it.
 * - E says "I send no more", and C "I take no more".
 * - Q says that the command has exited.
 */
export type FrameType = "O" | "D" | "A" | "E" | "C" | "Q";

export interface Frame {
  type: string;
  id: number;
  body: Buffer;
}

/** The type, then the connection's id and the body's length in four bytes each. */
export const HEADER_BYTES = 9;
export const INPUT_ID = 0;
/** Windows count frames, not bytes, so that tiny frames cannot fill the host's memory. */
export const UP = { bodyBytes: 4000, window: 64 };
export const DOWN = { bodyBytes: 65_536, window: 32 };
/** Further connections wait in the listener's backlog. */
export const MAX_CONNECTIONS = 400;

/** The sandbox sent what no relay would. */
export class BrokenChannel extends Error {}

export function header(type: FrameType, id: number, length: number): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES, type);
  bytes.writeUInt32BE(id, 1);
  bytes.writeUInt32BE(length, 5);
  return bytes;
}

/** Parts a sandbox's standard error into frames and text. Holds back less than one frame. */
export class FrameReader {
  readonly word = randomBytes(8).toString("hex");
  /** No UTF-8 text has the first byte, so a process list that shows the word is not a mark. */
  readonly #mark = Buffer.from(`\xff${this.word}`, "latin1");
  #held: Buffer = Buffer.alloc(0);

  /** Returns the text. */
  read(chunk: Buffer, onFrame: (frame: Frame) => void): Buffer {
    let rest = Buffer.concat([this.#held, chunk]);
    const text: Buffer[] = [];
    for (;;) {
      const start = this.#nextMark(rest);
      if (start > 0) text.push(rest.subarray(0, start));
      rest = rest.subarray(start);
      const length = this.#takeFrame(rest, onFrame);
      if (length === 0) break;
      rest = rest.subarray(length);
    }
    this.#held = rest;
    return Buffer.concat(text);
  }

  /** Where a mark begins, or may turn out to. */
  #nextMark(bytes: Buffer): number {
    const whole = bytes.indexOf(this.#mark);
    if (whole >= 0) return whole;
    const last = bytes.lastIndexOf(0xff);
    const isBeginning = last >= 0 && this.#mark.indexOf(bytes.subarray(last)) === 0;
    return isBeginning ? last : bytes.length;
  }

  #takeFrame(bytes: Buffer, onFrame: (frame: Frame) => void): number {
    const at = this.#mark.length;
    const bodyStart = at + HEADER_BYTES;
    if (bytes.length < bodyStart) return 0;
    const length = bytes.readUInt32BE(at + 5);
    if (length > UP.bodyBytes) throw new BrokenChannel("a frame is too long");
    const end = bodyStart + length + at;
    if (bytes.length < end) return 0;
    // The engine's client writes its own warnings to this stream too.
    if (!this.#mark.equals(bytes.subarray(end - at, end))) throw new BrokenChannel("a frame is damaged");
    const body = bytes.subarray(bodyStart, end - at);
    onFrame({ type: bytes.toString("latin1", at, at + 1), id: bytes.readUInt32BE(at + 1), body });
    return end;
  }
}
