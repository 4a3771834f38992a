import type { Role } from "../api/people.ts";
import type { Account, InstallationToken, Item, Repository, Viewer } from "../state/model.ts";
import { Refusal } from "../state/refusal.ts";

/** What an action takes: of an app any one of these permissions, and of a person this role. */
export interface Need {
  scopes: string[];
  level: "read" | "write";
  role: Role;
}

export const read = (...scopes: string[]): Need => ({ scopes, level: "read", role: "read" });
export const write = (role: Role, ...scopes: string[]): Need => ({ scopes, level: "write", role });

const ROLES: Role[] = ["none", "read", "triage", "write", "maintain", "admin"];

export function roleOf(repository: Repository, account: Account | undefined): Role {
  if (account === repository.owner) return "admin";
  const inOrganization = repository.owner.type === "Organization" ? account?.role : undefined;
  const role = repository.roles.get(account?.login ?? "") ?? inOrganization ?? "none";
  return role === "none" && !repository.private ? "read" : role;
}

export function hasRole(repository: Repository, account: Account | undefined, role: Role): boolean {
  return ROLES.indexOf(roleOf(repository, account)) >= ROLES.indexOf(role);
}

export function canWrite(repository: Repository, account: Account): boolean {
  return account.app ? account.app.permissions.contents === "write" : hasRole(repository, account, "write");
}

export function covers({ installation, narrowedTo }: InstallationToken, repository: Repository): boolean {
  if (!installation) return true;
  return installation.repositories.has(repository) && (narrowedTo?.includes(repository) ?? true);
}

export function canSee(viewer: Viewer, repository: Repository): boolean {
  if (repository.deleted) return false;
  if (!repository.private) return true;
  return viewer.kind === "installation"
    ? covers(viewer, repository)
    : hasRole(repository, viewer.account, "read");
}

/**
 * Stricter than GitHub in one way: an installed app needs its read permissions on public
 * repositories too, so that a missing one shows before somebody has a private repository.
 */
export function allows(viewer: Viewer, repository: Repository, { scopes, level, role }: Need): boolean {
  if (!canSee(viewer, repository)) return false;
  if (viewer.kind !== "installation") return hasRole(repository, viewer.account, role);
  if (!covers(viewer, repository)) return level === "read";
  return scopes.some((scope) => [level, "write"].includes(viewer.permissions[scope] ?? ""));
}

export function demand(viewer: Viewer, repository: Repository, need: Need): void {
  if (viewer.kind === "jwt") throw new Refusal(401, "Bad credentials");
  if (!canSee(viewer, repository)) throw new Refusal(404, "Not Found");
  if (need.level === "write") {
    if (viewer.kind === "anonymous") throw new Refusal(401, "Requires authentication");
    if (repository.archived) throw new Refusal(403, "Repository was archived so is read-only.");
  }
  if (allows(viewer, repository, need)) return;
  if (viewer.kind === "installation") throw new Refusal(403, "Resource not accessible by integration");
  if (need.role === "write") throw new Refusal(404, "Not Found");
  throw new Refusal(403, "Must have admin rights to Repository.");
}

export function scopeOf(item: Item): string {
  return item.type === "Issue" ? "issues" : "pull_requests";
}

/** Authors may change what they wrote; others need the role. */
export function demandAuthorOr(role: Role, viewer: Viewer, item: Item, author = item.author): void {
  demand(viewer, item.repository, write(viewer.account === author ? "read" : role, scopeOf(item)));
}

export function association(repository: Repository, account: Account): string {
  if (account === repository.owner) return "OWNER";
  return (repository.roles.get(account.login) ?? account.role) === "none" ? "NONE" : "COLLABORATOR";
}
