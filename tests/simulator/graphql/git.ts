import type { Json } from "../api/people.ts";
import { latestChecks } from "../domain/check-state.ts";
import { pullsOf } from "../domain/issues.ts";
import { resolveCommit } from "../domain/repositories.ts";
import { protectionsOf } from "../domain/rules.ts";
import type { GitObject } from "../git/bare.ts";
import type { Commit } from "../git/history.ts";
import { branchRulesJson } from "../json/rules.ts";
import type { Repository } from "../state/model.ts";
import { selectItems } from "./issues.ts";
import { type Context, connection, mayRead, type Resolvers } from "./resolvers.ts";

interface RefNode {
  type: "Ref";
  repository: Repository;
  prefix: string;
  name: string;
}

type CommitNode = Commit & { type: "Commit"; repository: Repository };
type ObjectNode = GitObject & { repository: Repository };

const MAX_BLOB_TEXT = 512_000;

export function refIn(context: Context, repository: Repository, qualifiedName: string): RefNode | null {
  mayRead(context, repository, "contents");
  const ref = ["", "refs/heads/", "refs/tags/"]
    .map((prefix) => prefix + qualifiedName)
    .find((name) => repository.git.refs.has(name));
  const [, prefix, name] = /^(refs\/[^/]+\/)(.+)$/.exec(ref ?? "") ?? [];
  return prefix && name ? { type: "Ref", repository, prefix, name } : null;
}

export function commitIn(repository: Repository, sha: string | undefined): CommitNode | null {
  return sha ? { type: "Commit", repository, ...repository.git.history.get(sha) } : null;
}

export async function objectAt(context: Context, repository: Repository, expression: string) {
  mayRead(context, repository, "contents");
  const [, revision = "", path] = /^([^:]*)(?::(.*))?$/s.exec(expression) ?? [];
  const sha = resolveCommit(repository, revision);
  if (!sha || path === undefined) return commitIn(repository, sha);
  return objectNode(repository, await repository.git.read(sha, path));
}

function objectNode(repository: Repository, object: GitObject | undefined): ObjectNode | null {
  return object ? { ...object, repository, type: object.type === "tree" ? "Tree" : "Blob" } : null;
}

/** A rule's parameters are REST's, in camel case. */
function parametersOf(type: string, parameters: Json) {
  const camel = (name: string) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const fields = Object.fromEntries(
    Object.entries<Json>(parameters).map(([name, value]) => [camel(name), value]),
  );
  return {
    ...fields,
    type: camel(`_${type}_parameters`),
    allowedMergeMethods: fields.allowedMergeMethods?.map((method: string) => method.toUpperCase()),
    requiredStatusChecks: fields.requiredStatusChecks?.map((check: object) => ({
      ...check,
      integrationId: null,
    })),
  };
}

const ref: Resolvers<RefNode> = {
  name: "name",
  prefix: "prefix",
  repository: "repository",
  target: ({ repository, prefix, name }) => commitIn(repository, repository.git.refs.get(prefix + name)),
  associatedPullRequests: ({ repository, name }, args, context) => {
    mayRead(context, repository, "pull_requests");
    const pulls = repository.hub.repositories.flatMap(pullsOf);
    return selectItems(
      pulls.filter((pull) => pull.headRepository === repository && pull.headRef === name),
      args,
    );
  },
  rules: ({ repository, name }, args) => {
    const rules = branchRulesJson(repository, name).map(({ type, parameters, ruleset_id }) => ({
      id: `RRU_${ruleset_id}_${type}`,
      type: type.toUpperCase(),
      parameters: parameters && parametersOf(type, parameters),
      repositoryRuleset: { databaseId: ruleset_id, name: `Protect ${name}`, enforcement: "ACTIVE" },
    }));
    return connection(rules, args);
  },
  refUpdateRule: ({ repository, name }) => {
    const rules = protectionsOf(repository, name).find(({ classic }) => classic);
    if (!rules) return null;
    return {
      pattern: rules.pattern,
      ...{ allowsDeletions: false, allowsForcePushes: false, blocksCreations: false },
      requiredApprovingReviewCount: rules.approvals ?? 0,
      requiredStatusCheckContexts: rules.requiredChecks ?? [],
      requiresCodeOwnerReviews: rules.codeOwnerReview ?? false,
      requiresConversationResolution: rules.threadResolution ?? false,
      requiresLinearHistory: rules.linearHistory ?? false,
      requiresSignatures: rules.signatures ?? false,
    };
  },
};

const commit: Resolvers<CommitNode> = {
  oid: "sha",
  message: "message",
  author: "author",
  committer: "committer",
  repository: "repository",
  id: ({ sha }) => `C_${sha}`,
  abbreviatedOid: ({ sha }) => sha.slice(0, 7),
  messageHeadline: ({ message }) => message.split("\n")[0],
  authoredDate: ({ author }) => author.date,
  committedDate: ({ committer }) => committer.date,
  tree: ({ repository, tree }) => ({ type: "Tree", repository, sha: tree }),
  parents: ({ repository, parents }, args) =>
    connection(
      parents.map((sha) => commitIn(repository, sha)),
      args,
    ),
  history: ({ repository, sha }, args) =>
    connection(
      repository.git.history
        .between(undefined, sha)
        .map((one) => commitIn(repository, one.sha))
        .reverse(),
      args,
    ),
  signature: ({ repository, sha }) =>
    repository.git.history.verified.has(sha) ? { type: "GpgSignature", isValid: true, state: "VALID" } : null,
  statusCheckRollup: (source) => (latestChecks(source.repository, source.sha).length > 0 ? source : null),
};

const isBinary = ({ content }: GitObject) => content.subarray(0, 8000).includes(0);

const blob: Resolvers<ObjectNode> = {
  oid: "sha",
  isBinary,
  byteSize: ({ content }) => content.length,
  isTruncated: ({ content }) => content.length > MAX_BLOB_TEXT,
  text: (source) => (isBinary(source) ? null : source.content.toString("utf8", 0, MAX_BLOB_TEXT)),
};

const tree: Resolvers<ObjectNode> = {
  oid: "sha",
  entries: async ({ repository, sha }) =>
    (await repository.git.list(sha)).map((entry) => ({ ...entry, repository })),
};

const treeEntry: Resolvers<ObjectNode & { name: string; size: number }> = {
  name: "name",
  type: "type",
  size: "size",
  oid: "sha",
  object: async ({ repository, sha }) => objectNode(repository, await repository.git.object(sha)),
};

export const gitTypes = { Ref: ref, Commit: commit, Blob: blob, Tree: tree, TreeEntry: treeEntry };
