/**
 * The most tokens that a request's input may come to.
 *
 * Text alone gives a figure about twice the true one. But an agent sends its conversation again each
 * time, so we take the vendor's own count for what it has seen, and estimate only what is new.
 */
import { hash } from "node:crypto";
import { type Body, partsOf } from "./body.ts";
import { type Call, TOOL_DATA } from "./vendor.ts";

export interface Estimate {
  tokens: number;
  /** Takes the vendor's count for this request. */
  learn(tokens: number): void;
}

interface Counted {
  /** What changes the count of the same text. */
  counter: string;
  digests: string[];
  tokens: number;
}

/** The vendor's own instructions for tools. */
const HIDDEN_TOKENS = 2000;
/** An agent may hold several conversations at once. */
const REMEMBERED = 8;
/** Far more messages than fit in a context. Hashing millions would hold up the worker. */
const MOST_PIECES = 20_000;
/** It moves along the conversation, and is not text. */
const CACHE_MARK = /,?"cache_control":\{"type":"ephemeral"(,"ttl":"\w{2}")?\}/;

export class Estimator {
  #counted: Counted[] = [];

  estimate(call: Call, body: Body): Estimate {
    const counter = digestOf([body.model, body.context_management, body.truncation, body.reasoning]);
    const split = Object.values(body).flat();
    const pieces = (split.length > MOST_PIECES ? [split] : split).map((piece) => ({
      digest: digestOf(piece),
      tokens: tokensIn(call, piece),
    }));
    const bounds = [
      { digests: [], tokens: 0 },
      ...this.#counted.filter((known) => known.counter === counter),
    ].map((known) => known.tokens + tokensBeyond(known.digests, pieces));
    return {
      tokens: Math.ceil(Math.min(...bounds)) + HIDDEN_TOKENS,
      learn: (tokens) => {
        const digests = pieces.map(({ digest }) => digest);
        this.#counted = [{ counter, digests, tokens }, ...this.#counted].slice(0, REMEMBERED);
      },
    };
  }
}

/** A piece that is sent more often than before is new. */
function tokensBeyond(digests: string[], pieces: { digest: string; tokens: number }[]): number {
  const unused = new Map<string, number>();
  for (const digest of digests) unused.set(digest, (unused.get(digest) ?? 0) + 1);
  let total = 0;
  for (const { digest, tokens } of pieces) {
    const left = unused.get(digest) ?? 0;
    if (left > 0) unused.set(digest, left - 1);
    else total += tokens;
  }
  return total;
}

function digestOf(piece: unknown): string {
  return hash("sha256", JSON.stringify(piece).replace(CACHE_MARK, ""), "base64");
}

function tokensIn(call: Call, piece: unknown): number {
  let tokens = textTokens(JSON.stringify(piece));
  for (const part of partsOf(piece, TOOL_DATA)) {
    const media = call.mediaIn(part);
    if (media) tokens += media.tokens - textTokens(media.data);
  }
  return tokens;
}

/** No token is shorter than a byte, and even random small letters and spaces go about two to a token. */
function textTokens(text: string): number {
  let small = 0;
  for (let at = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code === 0x20 || (code >= 0x61 && code <= 0x7a)) small += 1;
  }
  return Buffer.byteLength(text) - small / 2;
}
