// Limits are in UTF-8 bytes, which GitHub counts for check summaries, and which are never fewer than
// the characters that it counts elsewhere. Each result fits its limit, note included.
import { blocksOf, codeSpansOf } from "./markdown.ts";

const END_NOTE = "\n\n… (shortened)";
const START_NOTE = "(shortened) …\n";
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function byteLength(text: string): number {
  return encoder.encode(text).length;
}

function fits(text: string, maxBytes: number): boolean {
  return text.length <= maxBytes && byteLength(text) <= maxBytes;
}

function firstBytes(text: string, maxBytes: number): string {
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(0, maxBytes))).read);
}

/** Keeps the start of plain text. */
export function shorten(text: string, maxBytes: number): string {
  if (fits(text, maxBytes)) return text;
  const room = maxBytes - byteLength(END_NOTE);
  return room < 0 ? firstBytes("…", maxBytes) : firstBytes(text, room) + END_NOTE;
}

/** Keeps the end, where a log says what went wrong. */
export function keepEnd(text: string, maxBytes: number): string {
  if (fits(text, maxBytes)) return text;
  const room = maxBytes - byteLength(START_NOTE);
  if (room < 0) return firstBytes("…", maxBytes);
  const bytes = encoder.encode(text.slice(Math.max(0, text.length - room - 1)));
  let start = bytes.length - room;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return START_NOTE + decoder.decode(bytes.subarray(start));
}

/** Keeps the start of Markdown. No fence is left open, and inert text stays inert. */
export function shortenMarkdown(markdown: string, maxBytes: number): string {
  if (fits(markdown, maxBytes)) return markdown;
  const room = maxBytes - byteLength(END_NOTE);
  if (room < 0) return firstBytes("…", maxBytes);
  let kept = closed(firstBytes(markdown, room));
  // The second try leaves room for the closing fence.
  if (!fits(kept, room)) kept = closed(firstBytes(markdown, 2 * room - byteLength(kept)));
  return (fits(kept, room) ? kept : "") + END_NOTE;
}

function closed(start: string): string {
  const blocks = blocksOf(start, { html: true });
  // With its blocks unknown, only the text before any code is sure to leave none open.
  if (!blocks) return start.split(/`|~~~/, 1)[0] ?? "";
  const last = blocks.at(-1);
  if (last?.openFence) return `${start}\n${last.openFence}`;
  if (last?.kind !== "text" || last.end < start.length) return start;
  // Half a code span is prose, in which a mention or an image would come alive.
  const halfSpan = start.indexOf("`", codeSpansOf(start, last, { html: false }).at(-1)?.end ?? last.start);
  return halfSpan < 0 ? start : start.slice(0, halfSpan);
}

/** One line of at most `maxChars` UTF-16 units, cut between whole characters as a reader counts them. */
export function shortenLine(text: string, maxChars: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= maxChars) return line;
  if (maxChars < 1) return "";
  const cut = new Intl.Segmenter().segment(line.slice(0, maxChars + 1)).containing(maxChars - 1);
  return `${line.slice(0, cut?.index).trimEnd()}…`;
}
