import { read, roleOf, write } from "../domain/access.ts";
import { findAccount } from "../domain/accounts.ts";
import { forkRepository } from "../domain/repositories.ts";
import { userJson } from "../json/accounts.ts";
import { shortBranchJson } from "../json/checks.ts";
import { commitJson } from "../json/commits.ts";
import { repositoryJson } from "../json/repositories.ts";
import { branchRulesJson } from "../json/rules.ts";
import { apiUrl, encodePath, webUrl } from "../json/urls.ts";
import { found } from "../state/refusal.ts";
import { page } from "./lists.ts";
import { Answer, repositoryRoute } from "./route.ts";

const LEGACY_ROLES: Record<string, string> = { maintain: "write", triage: "read" };

export const repositoryRoutes = [
  repositoryRoute("GET", read("metadata"), ({ repository }) => repositoryJson(repository)),

  repositoryRoute(
    "GET /collaborators/{username}/permission",
    read("metadata"),
    ({ hub, repository, param }) => {
      const account = found(findAccount(hub, param("username")), `${param("username")} is not a user`);
      // An app is no collaborator, whatever it may do.
      const role = account.app ? "none" : roleOf(repository, account);
      const role_name = role === "none" ? "" : role;
      return {
        permission: LEGACY_ROLES[role] ?? role,
        role_name,
        user: { ...userJson(hub, account), role_name },
      };
    },
  ),

  repositoryRoute("POST /forks", write("read", "administration"), async ({ repository, actor }) => {
    return new Answer(202, repositoryJson(await forkRepository(repository, actor)));
  }),

  repositoryRoute("GET /branches", read("contents"), (call) =>
    page(call, call.repository.git.branches(), (name) => shortBranchJson(call.repository, name)),
  ),

  repositoryRoute("GET /branches/{branch}", read("contents"), ({ repository, param }) => {
    const { git } = repository;
    const commit = git.history.get(found(git.branch(param("branch")), "Branch not found"));
    const branch = shortBranchJson(repository, param("branch"));
    const self = `${apiUrl(repository)}/branches/${encodePath(branch.name)}`;
    const classic = repository.protections.find((rules) => rules.classic && rules.pattern === branch.name);
    const contexts = classic?.requiredChecks ?? [];
    return {
      ...branch,
      commit: commitJson(repository, commit),
      _links: { self, html: `${webUrl(repository)}/tree/${encodePath(branch.name)}` },
      protection_url: `${self}/protection`,
      protection: {
        enabled: classic !== undefined,
        required_status_checks: {
          enforcement_level: contexts.length > 0 ? "everyone" : "off",
          contexts,
          checks: contexts.map((context) => ({ context, app_id: null })),
        },
      },
    };
  }),

  repositoryRoute("GET /rules/branches/{branch}", read("metadata"), (call) =>
    page(call, branchRulesJson(call.repository, call.param("branch")), (rule) => rule),
  ),
];
