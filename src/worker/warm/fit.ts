/** Which prepared checkout may serve a run. */
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { GitError, type GitPlace } from "../../adapters/git/git.ts";
import type { Job } from "../job.ts";
import { changesInputs } from "./inputs.ts";
import type { Entry } from "./shelf.ts";
import { type Change, changesBetween } from "./trees.ts";

export interface Fit {
  entry: Entry;
  /** From the entry's commit to the wanted one. */
  changes: Change[];
}

/** Raise it when entries are made differently. */
const FORMAT = 1;
/** Past this, a checkout without `setup` saves too little, and a newer one is made. */
const MOST_CHANGES = 2000;

/** All but the files. With the base's name, so that no other branch's `setup` ever serves this one. */
export function keyOf(job: Job, setup: string | undefined): string {
  const { item, base, manifest } = job.order;
  const install = setup === undefined ? [] : [setup, Object.entries(manifest.env).sort(), job.egress.hosts];
  const parts = [
    FORMAT,
    item.repository.id,
    base.name,
    process.getuid?.(),
    job.sandbox.kind,
    job.tools,
    install,
  ];
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

export async function findFit(entries: Entry[], place: GitPlace, commit: string): Promise<Fit | undefined> {
  const exact = entries.find((entry) => entry.commit === commit);
  for (const entry of exact ? [exact] : entries) {
    const changes = await changesBetween(place, entry.commit, commit).catch(ifCommitIsGone);
    if (changes && fits(entry, changes)) return { entry, changes };
  }
  return undefined;
}

export function changesFile(changes: Change[], name: string): boolean {
  return changes.some(({ path }) => posix.basename(path) === name);
}

function fits({ inputs }: Entry, changes: Change[]): boolean {
  // Attributes decide how files that did not change are written.
  if (changesFile(changes, ".gitattributes")) return false;
  return inputs === null ? changes.length <= MOST_CHANGES : !changesInputs(inputs, changes);
}

/** As after the mirror was deleted. */
function ifCommitIsGone(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
}
