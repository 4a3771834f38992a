import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Clone, PushOptions } from "../api/people.ts";
import type { Files } from "../api/repository.ts";
import { initBare } from "../git/bare.ts";
import { emailOf, importCommit } from "../git/import.ts";
import { git } from "../git/run.ts";
import { webUrl } from "../json/urls.ts";
import type { Repository } from "../state/model.ts";
import { found } from "../state/refusal.ts";

interface Credentials {
  login: string;
  token: string;
}

/** Sent unasked, so that even a fetch from a public repository is known to be this person's. */
function authorization({ token }: Credentials): string[] {
  return ["-c", `http.extraHeader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`];
}

const remote = (repository: Repository) => `${webUrl(repository)}.git`;

/** Commits in a scratch repository that borrows the server's objects, then pushes over HTTP. */
export async function pushFiles(
  repository: Repository,
  who: Credentials,
  branch: string,
  files: Files,
  options: PushOptions = {},
) {
  const { from, force, signed, message = `Update ${Object.keys(files).join(", ").slice(0, 60)}` } = options;
  const server = repository.git;
  const parent = from
    ? found(server.resolve(from), `There is no ref ${from}.`)
    : (server.branch(branch) ?? server.branch(repository.defaultBranch));
  const scratch = join(repository.hub.directory, randomUUID());
  await initBare(scratch, "scratch");
  await writeFile(join(scratch, "objects/info/alternates"), `${join(server.path, "objects")}\n`);
  const sha = await importCommit(scratch, {
    ref: "refs/heads/scratch",
    parent,
    login: who.login,
    message,
    files,
  });
  if (signed) server.history.verified.add(sha);
  const ref = branch.startsWith("refs/") ? branch : `refs/heads/${branch}`;
  await git(scratch, [
    ...authorization(who),
    "push",
    "--quiet",
    remote(repository),
    `${force ? "+" : ""}${sha}:${ref}`,
  ]);
  return sha;
}

export async function cloneRepository(repository: Repository, who: Credentials): Promise<Clone> {
  const { directory } = repository.hub;
  const path = join(directory, randomUUID());
  const identity = ["-c", `user.name=${who.login}`, "-c", `user.email=${emailOf(who.login)}`];
  await git(directory, ["clone", "--quiet", ...identity, ...authorization(who), remote(repository), path]);
  return { path, git: (...args) => git(path, args) };
}
