import { allows, read, write } from "../domain/access.ts";
import { moveRef } from "../domain/refs.ts";
import { protectionsOf, pushRefusal } from "../domain/rules.ts";
import { runGit } from "../git/run.ts";
import { apiUrl, encodePath } from "../json/urls.ts";
import type { Repository } from "../state/model.ts";
import { found, Refusal } from "../state/refusal.ts";
import { created, noContent, type RepositoryCall, repositoryRoute } from "./route.ts";

const WRITE_CONTENTS = write("write", "contents");

function refJson(repository: Repository, ref: string) {
  const sha = found(repository.git.refs.get(ref));
  return {
    ref,
    node_id: `REF_${Buffer.from(ref).toString("base64url")}`,
    url: `${apiUrl(repository)}/git/${encodePath(ref)}`,
    object: { type: "commit", sha, url: `${apiUrl(repository)}/git/commits/${sha}` },
  };
}

function existingRef({ repository, param }: RepositoryCall) {
  const ref = `refs/${param("ref")}`;
  const sha = repository.git.refs.get(ref);
  if (!sha) throw new Refusal(422, "Reference does not exist");
  if (ref.startsWith("refs/pull/")) throw new Refusal(422, "refs/pull/* is read-only.");
  const protections = ref.startsWith("refs/heads/")
    ? protectionsOf(repository, ref.slice("refs/heads/".length))
    : [];
  return { ref, sha, protections };
}

const violation = (reason: string) => new Refusal(422, `Repository rule violations found\n\n${reason}\n\n`);

/** As in a push, a workflow file that no branch holds yet takes the `workflows` permission. */
async function checkTarget({ repository, viewer, body }: RepositoryCall): Promise<void> {
  const { git } = repository;
  if (!git.history.commits.has(body.sha)) throw new Refusal(422, "Object does not exist");
  if (allows(viewer, repository, write("write", "workflows"))) return;
  const workflows = async (commit: string) =>
    (await git.list(commit, true)).flatMap(({ name, sha }) =>
      name.startsWith(".github/workflows/") ? `${sha} ${name}` : [],
    );
  const wanted = await workflows(body.sha);
  if (wanted.length === 0) return;
  const known = (await Promise.all(git.branches().map((name) => workflows(found(git.branch(name)))))).flat();
  if (wanted.some((file) => !known.includes(file)))
    throw new Refusal(403, "Resource not accessible by integration");
}

export const refRoutes = [
  repositoryRoute("GET /git/ref/{ref}", read("contents"), ({ repository, param }) =>
    refJson(repository, `refs/${param("ref")}`),
  ),

  {
    ...repositoryRoute("GET /git/refs/{ref}", read("contents"), ({ repository, param }) =>
      refJson(repository, `refs/${param("ref")}`),
    ),
    undocumented: true,
  },

  repositoryRoute("GET /git/matching-refs/{ref}", read("contents"), ({ repository, param }) => {
    const refs = [...repository.git.refs.keys()].filter((ref) => ref.startsWith(`refs/${param("ref")}`));
    return refs.sort().map((ref) => refJson(repository, ref));
  }),

  repositoryRoute("POST /git/refs", WRITE_CONTENTS, async (call) => {
    const { repository, actor } = call;
    const { ref, sha } = call.body;
    const wellFormed =
      /^refs\/(?!pull\/)[^/]+\/./.test(ref) &&
      (await runGit(repository.git.path, ["check-ref-format", ref], { allow: [1] })).code === 0;
    if (!wellFormed) throw new Refusal(422, `${ref} is not a valid ref name.`);
    if (repository.git.refs.has(ref)) throw new Refusal(422, "Reference already exists");
    if (
      [...repository.git.refs.keys()].some(
        (other) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`),
      )
    ) {
      throw new Refusal(422, "Reference update failed");
    }
    await checkTarget(call);
    await moveRef(repository, actor, ref, sha);
    return created(refJson(repository, ref));
  }),

  repositoryRoute("PATCH /git/refs/{ref}", WRITE_CONTENTS, async (call) => {
    const { repository, actor, body } = call;
    const { ref, sha, protections } = existingRef(call);
    await checkTarget(call);
    const forward = repository.git.history.contains(body.sha, sha);
    if (!forward && !body.force) throw new Refusal(422, "Update is not a fast forward");
    if (!forward && protections.length > 0) throw violation("Cannot force-push to this branch");
    const reason = protections.map(pushRefusal).find(Boolean);
    if (reason) throw violation(reason);
    await moveRef(repository, actor, ref, body.sha);
    return refJson(repository, ref);
  }),

  repositoryRoute("DELETE /git/refs/{ref}", WRITE_CONTENTS, async (call) => {
    const { repository, actor } = call;
    const { ref, protections } = existingRef(call);
    if (ref === `refs/heads/${repository.defaultBranch}`)
      throw new Refusal(422, "Cannot delete the default branch");
    if (protections.length > 0) throw violation("Cannot delete this branch");
    await moveRef(repository, actor, ref, undefined);
    return noContent();
  }),
];
