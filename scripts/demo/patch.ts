/** Leaves the work of a live run as a file that `git apply` takes. */
import { mkdtemp, realpath, writeFile } from "node:fs/promises";
import { join, sep } from "node:path";

export interface Places {
  /** Where the command was typed. */
  typedIn: string;
  /** The user's repository, which is never written to. */
  repository: string;
  lastingTmp: string;
}

/** Returns the file's path. */
export async function savePatch(patch: Buffer, { typedIn, repository, lastingTmp }: Places): Promise<string> {
  const elsewhere = async () => writeNew(await mkdtemp(join(lastingTmp, "factory-patch-")), patch);
  const inRepository = `${await realpath(typedIn)}${sep}`.startsWith(`${repository}${sep}`);
  // The work has been paid for, so a folder that cannot be written to must not lose it.
  return inRepository ? elsewhere() : writeNew(typedIn, patch).catch(elsewhere);
}

async function writeNew(folder: string, patch: Buffer): Promise<string> {
  for (let count = 1; ; count++) {
    const path = join(folder, count === 1 ? "factory.patch" : `factory-${count}.patch`);
    try {
      await writeFile(path, patch, { flag: "wx" });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}
