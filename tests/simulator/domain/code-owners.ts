import picomatch from "picomatch";
import type { FileDiff } from "../git/diff.ts";
import type { Account, Repository } from "../state/model.ts";
import { canWrite } from "./access.ts";
import { findAccount } from "./accounts.ts";

const LOCATIONS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/** The owners of each file that has any, by the base's CODEOWNERS. The last matching line wins. */
export async function codeOwnersOf(
  repository: Repository,
  base: string,
  files: FileDiff[],
): Promise<Account[][]> {
  const present = (await repository.git.list(base, true)).map((entry) => entry.name);
  const location = LOCATIONS.find((path) => present.includes(path));
  if (!location) return [];
  const rules = String((await repository.git.read(base, location))?.content)
    .split("\n")
    .map((line) => line.replace(/#.*/, "").trim().split(/\s+/))
    .flatMap(([pattern, ...owners]) => (pattern ? [{ matches: matcher(pattern), owners }] : []));
  return files
    .map(({ path }) => rules.findLast((rule) => rule.matches(path))?.owners ?? [])
    .map((owners) => owners.flatMap((owner) => findAccount(repository.hub, owner.slice(1)) ?? []))
    .map((owners) => owners.filter((owner) => canWrite(repository, owner)))
    .filter((owners) => owners.length > 0);
}

function matcher(pattern: string): (path: string) => boolean {
  const anchored = pattern.slice(0, -1).includes("/");
  const glob = (anchored ? "" : "**/") + pattern.replace(/^\/|\/$/g, "");
  return picomatch(pattern.endsWith("/*") ? glob : [glob, `${glob}/**`], { dot: true });
}
