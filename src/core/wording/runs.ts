/** What workers report. Builders read the refusals, and people read them when the repairs run out. */

import { BUNDLE_BYTES } from "../limits.ts";
import { MANIFEST_PATH } from "../names.ts";
import { shortenLine } from "../text/shorten.ts";
import { code, codes, paragraphs } from "./parts.ts";

export const noChange = "The work changes nothing: its tree is the same as the base's.";

export function forbiddenPaths(paths: string[]): string {
  return `The change touches ${codes(paths)}, which agents may not edit. It must leave \`paths.forbidden\`, \`${MANIFEST_PATH}\` and \`.factory/\` as they are on the base.`;
}

export function secretInChange(kind: string, path: string): string {
  return `The change adds what looks like a secret (${kind}) to ${code(path)}. That must not be published.`;
}

export function nestedRepository(path: string): string {
  return `${code(path)} is a git repository of its own, so its files would not be published. Its \`.git\` must go.`;
}

export const changeTooLarge = `The change is over ${BUNDLE_BYTES / 1024 / 1024} MB packed or 100 MB as a diff, which is more than Factory takes. Check that build output is in \`.gitignore\`.`;

export function setupFailed(command: string, lacks: string[]): string {
  return paragraphs(
    `\`setup\` fails on the base branch: ${code(command)}. Mend it, or set \`commands.setup\` in \`${MANIFEST_PATH}\`.`,
    checkoutLacks(lacks),
  );
}

export function checkoutLacks(lacks: string[]): string {
  return lacks.length > 0
    ? `Factory's checkouts do not include ${lacks.join(" or ")}, which this repository uses.`
    : "";
}

export function refusedHosts(hosts: string[]): string {
  return hosts.length > 0
    ? `The sandbox may not reach these hosts. To allow them, add to ${MANIFEST_PATH}: ${networkLine(hosts)}`
    : "";
}

export function overLimit(cause: string): string {
  return `${cause} The work so far is kept. An operator can raise the limit, or you can make the issue smaller.`;
}

export const sandboxFailed =
  "The sandbox could not start. Check `image` in the manifest, or ask the operator.";
export const workerLost = "The worker stopped before the run had ended.";
export const workerStopping = "The worker was shut down.";

export function fetchFailed(message: string): string {
  return `A fetch from GitHub failed: ${shortenLine(message, 300)}`;
}
export const hostSlept = "The worker's host slept during the run.";

export function networkLine(hosts: string[]): string {
  return `network: [${hosts.map((host) => (/^[\w.-]+$/.test(host) ? host : JSON.stringify(host))).join(", ")}]`;
}

export function imagesLeftOut(count: number): string {
  return `${count} of the task's attachments could not be shown to you. If you need them, ask.`;
}
export const serviceFailed = `A service did not work. Check \`services\` in \`${MANIFEST_PATH}\`.`;

export function registryDown(host: string): string {
  return `The setup command failed while ${host} was down or out of reach.`;
}
