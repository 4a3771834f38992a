/**
 * Images that people attach to an issue. A token cannot fetch them from a private repository, but the
 * rendered text has signed links: https://github.com/desktop/desktop/issues/16560
 */
import { fileTypeFromBuffer } from "file-type";
import { z } from "zod";
import type { ItemRef } from "../../core/model/work.ts";
import type { AgentImage } from "../engines/engine.ts";
import type { Api } from "./api.ts";
import { RENDERED_TEXT } from "./documents.ts";
import { Unavailable } from "./errors.ts";
import { nodes } from "./replies.ts";

export interface Attachments {
  images: AgentImage[];
  /** Attached, and not shown: too many, too large, gone, or no image after all. */
  leftOut: number;
}

const IMAGES = 8;
/** Anthropic takes 5 MB an image, in base64. */
const IMAGE_BYTES = 3_700_000;
const ALL_BYTES = 15_000_000;
const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
const ATTACHMENT =
  /https?:\/\/[^\s"'()<>]{0,200}?(?:\/assets\/|user-images\.|\/storage\/)[^\s"'()<>]{0,200}?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/g;

/** `text` is what agents may read. An attachment never changes, so the images are frozen with it. */
export async function readAttachments(
  api: Api,
  item: ItemRef,
  text: string,
  signal: AbortSignal,
): Promise<Attachments> {
  const ids = [...new Set(Array.from(text.matchAll(ATTACHMENT), ([, id = ""]) => id))];
  if (ids.length === 0) return { images: [], leftOut: 0 };
  const links = await imageLinks(api, item);
  const found = await Promise.all(
    ids.slice(0, IMAGES).map((id) => {
      const link = links.find(({ pathname }) => pathname.slice(pathname.lastIndexOf("/")).includes(id));
      return link && download(link, signal);
    }),
  );
  let room = ALL_BYTES;
  const images = found.filter((image): image is AgentImage => {
    room -= image?.bytes.length ?? 0;
    return image !== undefined && room >= 0;
  });
  return { images, leftOut: ids.length - images.length };
}

/** Only GitHub's own stores of attachments. Anyone can write an `img` tag, and we must not fetch for them. */
async function imageLinks(api: Api, { repository, number }: ItemRef): Promise<URL[]> {
  const html = z.object({ bodyHTML: z.string() });
  const shape = z.object({
    repository: z.object({ url: z.string(), subject: html.extend({ comments: nodes(html) }) }),
  });
  const { url, subject } = (await api.query(RENDERED_TEXT, { repository: repository.nodeId, number }, shape))
    .repository;
  const home = new URL(url);
  const isStore = (link: URL): boolean =>
    /^https:\/\/(private-)?user-images\.githubusercontent\.com$/.test(link.origin) ||
    link.origin === `https://media.${home.host}` ||
    (link.origin === home.origin && /^\/(user-attachments|storage)\//.test(link.pathname));
  return [subject, ...subject.comments]
    .flatMap(({ bodyHTML }) =>
      Array.from(bodyHTML.matchAll(/<img [^>]*?\bsrc="([^"]+)"/g), ([, src = ""]) => src),
    )
    .flatMap((src) => URL.parse(src.replaceAll("&amp;", "&")) ?? [])
    .filter(isStore);
}

/** Names and headers lie about an image's type, and a vendor refuses the whole request over one wrong type. */
async function download(link: URL, signal: AbortSignal): Promise<AgentImage | undefined> {
  const response = await fetch(link, {
    signal: AbortSignal.any([signal, AbortSignal.timeout(30_000)]),
  }).catch((error: Error) => {
    throw new Unavailable(`An attached image could not be fetched: ${error.message}`);
  });
  if (response.status >= 500) throw new Unavailable(`An attached image answered ${response.status}.`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (!response.ok || size > IMAGE_BYTES) return undefined;
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const detected = (await fileTypeFromBuffer(bytes))?.mime;
  const mediaType = TYPES.find((type) => type === detected);
  return mediaType && { mediaType, bytes };
}
