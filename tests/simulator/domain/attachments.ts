/** Files dropped into a comment box. Their plain URL needs a browser's session; rendered text has a signed one. */
import { randomUUID } from "node:crypto";
import type { Hub } from "../state/hub.ts";

const SIGNATURE_MS = 5 * 60_000;
const IMAGE = /!\[[^\]]*\]\(([^)\s]+)\)|<img [^>]*src="([^"]+)"/g;

export function attach(hub: Hub, bytes: Uint8Array): string {
  const id = randomUUID();
  hub.attachments.set(id, bytes);
  return `${hub.url}/user-attachments/assets/${id}`;
}

/** Of Markdown, only images are rendered. */
export function renderedImages(hub: Hub, body: string): string {
  const expires = hub.clock().getTime() + SIGNATURE_MS;
  const signed = (url: string) =>
    url.startsWith(`${hub.url}/user-attachments/`) ? `${url}?v=4&amp;expires=${expires}` : url;
  return Array.from(
    body.matchAll(IMAGE),
    ([, markdown, html]) => `<p><img alt="" src="${signed(markdown ?? html ?? "")}"></p>`,
  ).join("\n");
}

export function attachmentAt(hub: Hub, id: string, expires: string | undefined): Uint8Array | undefined {
  return Number(expires) > hub.clock().getTime() ? hub.attachments.get(id) : undefined;
}
