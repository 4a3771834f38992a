import { StringDecoder } from "node:string_decoder";
import type { BoxCommand, BoxResult } from "./sandbox.ts";

const TAIL_BYTES = 64 * 1024;

/** Collects what a command prints: the tail of both streams, and standard output as it was asked for. */
export class Output {
  readonly #command: BoxCommand;
  readonly #stdout: Buffer[] = [];
  readonly #decoder = new StringDecoder("utf8");
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #totalBytes = 0;
  #line = "";

  constructor(command: BoxCommand) {
    this.#command = command;
  }

  get overflowed(): boolean {
    return this.#totalBytes > this.#command.maxOutputBytes;
  }

  add(stream: "stdout" | "stderr", bytes: Buffer): void {
    if (this.overflowed) return;
    const chunk = bytes.subarray(0, this.#command.maxOutputBytes - this.#totalBytes);
    this.#totalBytes += bytes.length;
    if (stream === "stdout" && this.#command.onStdoutLine) this.#addToLines(this.#decoder.write(chunk));
    if (stream === "stdout" && this.#command.captureStdout) this.#stdout.push(chunk);
    else this.#addToTail(chunk);
  }

  finish(): Pick<BoxResult, "output" | "stdout"> {
    const last = this.#line + this.#decoder.end();
    if (last) this.#command.onStdoutLine?.(last);
    const tail = Buffer.concat(this.#tail).subarray(-TAIL_BYTES);
    const firstWholeCharacter = tail.findIndex((byte) => (byte & 0xc0) !== 0x80);
    return { output: tail.toString("utf8", firstWholeCharacter), stdout: Buffer.concat(this.#stdout) };
  }

  #addToTail(chunk: Buffer): void {
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    if (this.#tailBytes < 2 * TAIL_BYTES) return;
    this.#tail = [Buffer.concat(this.#tail).subarray(-TAIL_BYTES)];
    this.#tailBytes = TAIL_BYTES;
  }

  #addToLines(text: string): void {
    const [first = "", ...rest] = text.split("\n");
    this.#line += first;
    for (const next of rest) {
      this.#command.onStdoutLine?.(this.#line.replace(/\r$/, ""));
      this.#line = next;
    }
  }
}
