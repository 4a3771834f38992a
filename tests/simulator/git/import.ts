import type { Files } from "../api/repository.ts";
import { git } from "./run.ts";

interface NewCommit {
  ref: string;
  parent?: string;
  login: string;
  message: string;
  files: Files;
}

/** Commits files with one process and no working tree. Returns the commit. */
export function importCommit(directory: string, { ref, parent, login, message, files }: NewCommit) {
  const data = (content: string | Uint8Array) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
  const quoted = (path: string) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const stream = [
    `commit ${ref}\nmark :1\ncommitter ${login} <${emailOf(login)}> now\n`,
    ...data(`${message}\n`),
    parent ? `from ${parent}\n` : "",
    ...Object.entries(files).flatMap(([path, content]) =>
      content === null ? [`D ${quoted(path)}\n`] : [`M 100644 inline ${quoted(path)}\n`, ...data(content)],
    ),
    "\nget-mark :1\n",
  ];
  const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
  return git(directory, ["fast-import", "--quiet", "--force", "--date-format=now"], { input });
}

export function emailOf(login: string): string {
  return `${login}@users.noreply.github.com`;
}
