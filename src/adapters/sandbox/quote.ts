import { SandboxError } from "./sandbox.ts";

export function words(list: string[]): string {
  return list.map(quote).join(" ");
}

export function quote(word: string): string {
  if (word.includes("\0")) throw new SandboxError("A command or variable cannot hold a NUL character.");
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
