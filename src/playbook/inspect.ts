/** What may not be published, judged on the host from the diff alone. */
import { type ChangedFile, changedLines } from "../core/diff.ts";
import type { Manifest } from "../core/manifest.ts";
import { MANIFEST_PATH } from "../core/names.ts";
import { matchesAny } from "../core/paths.ts";
import { findSecret } from "../core/text/secrets.ts";
import * as say from "../core/wording/runs.ts";

/** Two lists, so that a `!` pattern in the manifest cannot open Factory's own files. */
const isFactorysOwn = matchesAny([`/${MANIFEST_PATH}`, "/.factory.yml", "/.factory"]);

export function protectedPaths(manifest: Manifest): (path: string) => boolean {
  const isForbidden = matchesAny(manifest.paths.forbidden);
  return (path) => isFactorysOwn(path) || isForbidden(path);
}

export function addedSecret(patch: string, knownSecrets: string[]): string | undefined {
  return findSecret(changedLines(patch, "+").join("\n"), knownSecrets);
}

/** `files` are the agents' edits, with a rename as a deletion and an addition. */
export function reasonToRefuse(
  files: ChangedFile[],
  manifest: Manifest,
  knownSecrets: string[],
): string | undefined {
  const paths = files.map(({ path }) => path);
  const forbidden = paths.filter(protectedPaths(manifest));
  if (forbidden.length > 0) return say.forbiddenPaths(forbidden);
  for (const { path, patch } of files) {
    const secret = findSecret(path, knownSecrets) ?? addedSecret(patch, knownSecrets);
    if (secret) return say.secretInChange(secret, path);
    if (patch.includes("\nnew file mode 160000\n") && !paths.includes(".gitmodules"))
      return say.nestedRepository(path);
  }
  return undefined;
}

export function editsWorkflows(files: ChangedFile[]): boolean {
  return files.some(({ path }) => path.startsWith(".github/workflows/"));
}
