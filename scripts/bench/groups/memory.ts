/** The resident memory of `serve` alone: no Redis, and no agents. */
import { readFile } from "node:fs/promises";
import type { Group } from "../bench.ts";

const TARGET_MB = 200;

async function megabytes(pid: number, field: string): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, "utf8");
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, "m").exec(status)?.[1]) / 1024;
}

export const memory: Group = async (bench) => {
  const worlds = (await bench.rigs()).map(({ world }) => world);
  const issues = Math.max(...worlds.map(({ github }) => github.repository.issues().length));
  const row = async (what: string, field: string) => ({
    what,
    samples: worlds.length,
    value: Math.max(...(await Promise.all(worlds.map(({ server }) => megabytes(server.pid, field))))),
    unit: "MB" as const,
    target: TARGET_MB,
  });
  return [
    await row(`\`serve\` memory after ${issues} ${issues === 1 ? "issue" : "issues"}`, "VmRSS"),
    await row("`serve` memory at its peak", "VmHWM"),
  ];
};
