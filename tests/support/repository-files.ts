import type { RepositoryFiles } from "../../src/playbook/stacks.ts";

export function filesOf(files: Record<string, string>): RepositoryFiles {
  const names = [...new Set(Object.keys(files).map((path) => path.replace(/\/.*/, "")))];
  return { names, read: async (path) => files[path] };
}
