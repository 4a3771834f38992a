/** What counts as reading from a registry, and which parts of such a request leave the machine. */
import type { IncomingMessage } from "node:http";
import { gunzipSync } from "node:zlib";
import { Refusal } from "./refusal.ts";

export interface Read {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: Buffer;
}

/** Signed download links reach about half of this. */
const MAX_URL_BYTES = 4096;
const MAX_HEADER_BYTES = 2048;
/** Room for about 20,000 branches and tags. Git sends anything larger in another way. */
const MAX_FETCH_BYTES = 1024 * 1024;

/** Listed by name, because a credential or another method can travel in a header of any name. */
const PASSED_HEADERS =
  /^(accept|accept-encoding|user-agent|range|if-range|if-(none-)?match|if-modified-since|cache-control|git-protocol)$/;

const GIT_FETCH_TYPE = "application/x-git-upload-pack-request";
/** Every line that `git fetch` sends: see gitprotocol-v2(5) and gitprotocol-pack(5). */
const GIT_FETCH_LINE =
  /^(command=(ls-refs|fetch)|(agent|object-format|session-id)=\S+|(want|have|shallow) [\da-f]{40,64}( .*)?|(want-ref|ref-prefix|deepen|deepen-since|deepen-not|filter|packfile-uris) \S+|done|peel|symrefs|unborn|thin-pack|no-progress|include-tag|ofs-delta|deepen-relative|sideband-all|wait-for-done)\n?$/;

/** Throws a refusal for anything but a read. */
export async function asRead(url: URL, request: IncomingMessage): Promise<Read> {
  const { method = "" } = request;
  const body = await bodyOf(request);
  if (url.pathname.length + url.search.length > MAX_URL_BYTES) {
    throw new Refusal(414, `A URL may have up to ${MAX_URL_BYTES} bytes.`);
  }
  const headers = passedHeaders(request);
  // A push begins with this GET. Refused here, git shows the reason and asks for no password.
  const beginsPush = url.searchParams.getAll("service").includes("git-receive-pack");
  if ((method === "GET" || method === "HEAD") && body?.length === 0 && !beginsPush) {
    return { method, url, headers };
  }
  const fetch = method === "POST" && body && gitFetch(url, request, body);
  if (fetch) return { method, url, headers: { ...headers, "content-type": GIT_FETCH_TYPE }, body: fetch };
  throw new Refusal(403, "Registries are read-only here. Nothing can be published, uploaded or pushed.");
}

/** Undefined if it is too large. Reads to the end anyway: a client that is still sending misses the refusal. */
async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_FETCH_BYTES) chunks.push(chunk);
  }
  return size <= MAX_FETCH_BYTES ? Buffer.concat(chunks) : undefined;
}

function passedHeaders({ headers }: IncomingMessage): Record<string, string> {
  const passed = Object.entries(headers).filter(([name]) => PASSED_HEADERS.test(name));
  if (passed.flat().join("").length > MAX_HEADER_BYTES) {
    throw new Refusal(431, `A request's headers may have up to ${MAX_HEADER_BYTES} bytes.`);
  }
  return Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
}

/** The one POST that installs need, for dependencies in git. A path alone would let any upload pose as one. */
function gitFetch(url: URL, { headers }: IncomingMessage, body: Buffer): Buffer | undefined {
  if (!url.pathname.endsWith("/git-upload-pack") || url.search) return undefined;
  if (headers["content-type"] !== GIT_FETCH_TYPE) return undefined;
  try {
    const isZipped = headers["content-encoding"] === "gzip";
    const plain = isZipped ? gunzipSync(body, { maxOutputLength: MAX_FETCH_BYTES }) : body;
    return holdsOnlyFetchLines(plain.toString("latin1")) ? plain : undefined;
  } catch {
    return undefined;
  }
}

/** Each packet begins with its own length in four hex digits. 0000 and 0001 are separators. */
function holdsOnlyFetchLines(packets: string): boolean {
  let at = 0;
  while (at < packets.length) {
    const head = packets.slice(at, at + 4);
    if (!/^[\da-f]{4}$/.test(head)) return false;
    const length = Number.parseInt(head, 16);
    if (length > 1 && !GIT_FETCH_LINE.test(packets.slice(at + 4, at + length))) return false;
    at += Math.max(length, 4);
  }
  return at > 0 && at === packets.length;
}
