import { read } from "../domain/access.ts";
import { resolveCommit } from "../domain/repositories.ts";
import { apiUrl, encodePath, webUrl } from "../json/urls.ts";
import type { Repository } from "../state/model.ts";
import { found } from "../state/refusal.ts";
import { Answer, type RepositoryCall, repositoryRoute } from "./route.ts";

const MAX_INLINE_BYTES = 1024 * 1024;

function entryJson(
  repository: Repository,
  commit: string,
  path: string,
  entry: { type: string; sha: string; size: number },
) {
  const url = `${apiUrl(repository)}/contents/${encodePath(path)}?ref=${commit}`;
  const html = `${webUrl(repository)}/${entry.type}/${commit}/${encodePath(path)}`;
  return {
    ...{ path, name: path.split("/").at(-1), sha: entry.sha, size: entry.size },
    type: entry.type === "tree" ? "dir" : "file",
    ...{ url, html_url: html, git_url: null, download_url: null },
    _links: { self: url, html, git: null },
  };
}

async function readContents({ repository, query, accept }: RepositoryCall, path: string) {
  const commit = found(
    resolveCommit(repository, query.ref ?? "HEAD"),
    `No commit found for the ref ${query.ref}`,
  );
  const { type, sha, content } = found(await repository.git.read(commit, path));
  if (type === "tree") {
    const entries = (await repository.git.list(sha)).slice(0, 1000);
    return entries.map((entry) =>
      entryJson(repository, commit, path ? `${path}/${entry.name}` : entry.name, entry),
    );
  }
  if (accept.includes("raw"))
    return new Answer(200, content, { "content-type": "text/plain; charset=utf-8" });
  const inline = content.length <= MAX_INLINE_BYTES;
  return {
    ...entryJson(repository, commit, path, { type, sha, size: content.length }),
    encoding: inline ? "base64" : "none",
    content: inline ? content.toString("base64").replace(/.{1,60}/g, "$&\n") : "",
  };
}

export const contentRoutes = [
  repositoryRoute("GET /contents/{path}", read("contents"), (call) => readContents(call, call.param("path"))),
  {
    ...repositoryRoute("GET /contents", read("contents"), (call) => readContents(call, "")),
    undocumented: true,
  },
];
