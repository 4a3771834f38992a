/**
 * Writes the few ASN.1 values that our certificates hold, and reads none. An X.509 library takes
 * longer to load than an agent takes to start.
 */

export function tagged(tag: number, ...parts: Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const size = digits(content.length, 256);
  const length = content.length < 128 ? size : [0x80 | size.length, ...size];
  return Buffer.concat([Buffer.of(tag, ...length), content]);
}

export const TRUE = tagged(0x01, Buffer.of(0xff));
export const integer = (bytes: Uint8Array): Buffer => tagged(0x02, bytes);
export const bits = (bytes: Uint8Array, unused = 0): Buffer => tagged(0x03, Buffer.of(unused), bytes);
export const octets = (bytes: Uint8Array): Buffer => tagged(0x04, bytes);
export const text = (value: string): Buffer => tagged(0x0c, Buffer.from(value));
export const sequence = (...parts: Uint8Array[]): Buffer => tagged(0x30, ...parts);
export const set = (...parts: Uint8Array[]): Buffer => tagged(0x31, ...parts);

export function oid(dotted: string): Buffer {
  const [first = 0, second = 0, ...rest] = dotted.split(".").map(Number);
  const bytes = [first * 40 + second, ...rest].flatMap((arc) =>
    digits(arc, 128).map((digit, index, all) => (index < all.length - 1 ? digit | 0x80 : digit)),
  );
  return tagged(0x06, Buffer.from(bytes));
}

/** RFC 5280 wants two digits for the year until 2050, and four from then on. */
export function time(date: Date): Buffer {
  const stamp = Buffer.from(date.toISOString().replace(/[-:T]|\.\d+/g, ""));
  return date.getUTCFullYear() < 2050 ? tagged(0x17, stamp.subarray(2)) : tagged(0x18, stamp);
}

function digits(value: number, base: number): number[] {
  return value < base ? [value] : [...digits(Math.floor(value / base), base), value % base];
}
