import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const { services } = parse(readFileSync(`${ROOT}compose.yaml`, "utf8"), { merge: true });
