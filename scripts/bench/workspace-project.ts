/** A large npm project. Its packages are tarballs in the tree, so an install needs no network. */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { Origin } from "../../tests/support/workshop.ts";

export const FILES = 20_000;
export const SETUP = "npm ci --offline --no-audit --no-fund --no-update-notifier";
const PACKAGES = 100;
const FILES_PER_FOLDER = 50;

/** About 1 KB, and unlike any other. */
function source(seed: number): string {
  return Array.from({ length: 30 }, (_, line) => `export const value${line} = ${seed * 31 + line};\n`).join(
    "",
  );
}

/** `start` is a run's commit: the base, with three files changed. */
export async function makeProject(folder: string): Promise<{ origin: Origin; base: string; start: string }> {
  const origin = new Origin(join(folder, "origin"));
  const contents = join(folder, "package");
  await Promise.all([contents, join(origin.folder, "vendor")].map((one) => mkdir(one, { recursive: true })));
  for (let file = 1; file < FILES_PER_FOLDER; file++)
    await writeFile(join(contents, `${file}.js`), source(file));

  const dependencies: Record<string, string> = {};
  const packages: Record<string, object> = { "": { dependencies } };
  for (let index = 0; index < PACKAGES; index++) {
    const name = `dependency-${index}`;
    await writeFile(join(contents, "package.json"), JSON.stringify({ name, version: "1.0.0" }));
    await execa("tar", ["-czf", join(origin.folder, `vendor/${name}.tgz`), "-C", folder, "package"]);
    dependencies[name] = `file:vendor/${name}.tgz`;
    packages[`node_modules/${name}`] = { version: "1.0.0", resolved: dependencies[name] };
  }
  const sources = Array.from({ length: FILES }, (_, index) => [
    `src/part-${Math.floor(index / FILES_PER_FOLDER)}/file-${index}.js`,
    source(index),
  ]);
  const base = await origin.commit({
    ...Object.fromEntries(sources),
    "package.json": JSON.stringify({ dependencies }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }),
  });
  const change = {
    "src/part-0/file-0.js": source(-1),
    "src/part-1/file-50.js": null,
    "src/new.js": source(-2),
  };
  const start = await origin.commit(change, base);
  await origin.git("repack", "-adq");
  return { origin, base, start };
}
