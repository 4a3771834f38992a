/** Git over HTTP, served by `git http-backend`. */
import type { Context } from "hono";
import { allows, canSee, read, write } from "../domain/access.ts";
import { refMoved } from "../domain/refs.ts";
import { findRepository } from "../domain/repositories.ts";
import { pushRefusal } from "../domain/rules.ts";
import { runGit } from "../git/run.ts";
import { fullName } from "../json/urls.ts";
import { Answer } from "../rest/route.ts";
import type { Account, Repository, Viewer } from "../state/model.ts";
import { authenticate } from "./authentication.ts";
import type { Services } from "./services.ts";

export async function serveGit({ hub, publicKey, faults }: Services, context: Context): Promise<Response> {
  const { req } = context;
  const [, owner, name = "", ...rest] = req.path.split("/");
  const action = rest.join("/");
  const pushing = (req.method === "GET" ? req.query("service") : action) === "git-receive-pack";
  const input = Buffer.from(await req.arrayBuffer());
  const { viewer, refusal } = authenticate(hub, publicKey, req.header("authorization"));

  const serve = async (): Promise<Answer> => {
    const repository = findRepository(hub, `${owner}/${name.replace(/\.git$/, "")}`);
    const visible = repository && canSee(viewer, repository);
    if (refusal?.status === 403) return new Answer(403, refusal.message);
    if (refusal || (viewer.kind === "anonymous" && (pushing || !visible))) {
      return new Answer(401, "Invalid username or token.", { "www-authenticate": 'Basic realm="GitHub"' });
    }
    if (!visible) return new Answer(404, "Repository not found.");
    if (pushing && repository.archived)
      return new Answer(403, "This repository was archived so it is read-only.");
    if (!allows(viewer, repository, pushing ? write("write", "contents") : read("contents"))) {
      return new Answer(403, `Permission to ${fullName(repository)}.git denied to ${viewer.account?.login}.`);
    }
    if (action !== "git-receive-pack") return backend(context, repository, action, input);
    return hub.exclusive(async () => {
      const answer = await backend(context, repository, action, input, hookEnvironment(viewer, repository));
      for (const change of await repository.git.refresh())
        await refMoved(repository, viewer.account as Account, change);
      return answer;
    });
  };

  // A fault picks the transfer itself, not the listing of refs before it.
  const kind = pushing ? "push" : "fetch";
  const target = {
    method: req.method,
    path: req.path,
    git: req.method === "POST" ? kind : "listing",
  } as const;
  // Git sends no credentials until it is asked to, so an anonymous fetch is taken to be the app's.
  const isApp = viewer.account === hub.app.bot || (viewer.kind === "anonymous" && !pushing);
  const { status, body, headers } = await (isApp ? faults.around(target, serve) : serve());
  const content = Buffer.isBuffer(body) || typeof body === "string" ? body : JSON.stringify(body);
  return new Response(content, { status, headers: { "content-type": "text/plain", ...headers } });
}

/** Read by `git/hooks/pre-receive`. */
function hookEnvironment(viewer: Viewer, repository: Repository): Record<string, string> {
  const protections = repository.protections.map(
    (rules) => `${rules.pattern} ${rules.classic ? "GH006" : "GH013"} ${pushRefusal(rules) ?? ""}`,
  );
  return {
    REFUSE_WORKFLOWS: allows(viewer, repository, write("write", "workflows")) ? "" : "1",
    PROTECTIONS: protections.join("\n"),
  };
}

async function backend(
  { req }: Context,
  { git }: Repository,
  action: string,
  input: Buffer,
  extra = {},
): Promise<Answer> {
  const env = {
    GIT_PROJECT_ROOT: git.path,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: `/${action}`,
    REQUEST_METHOD: req.method,
    QUERY_STRING: new URL(req.url).search.slice(1),
    CONTENT_TYPE: req.header("content-type") ?? "",
    CONTENT_LENGTH: `${input.length}`,
    HTTP_CONTENT_ENCODING: req.header("content-encoding") ?? "",
    GIT_PROTOCOL: req.header("git-protocol") ?? "",
    ...extra,
  };
  // A refused fetch exits non-zero, with its reason in the output.
  const { output } = await runGit(git.path, ["http-backend"], { input, env, allow: [1, 128] });
  const split = output.indexOf("\r\n\r\n");
  const lines = output.toString("utf8", 0, split).split("\r\n");
  const { status = "200", ...headers } = Object.fromEntries(
    lines.map((line) => line.toLowerCase().split(": ")),
  );
  return new Answer(Number.parseInt(status, 10), output.subarray(split + 4), headers);
}
