import { z } from "zod";
import type { RepositoryRef } from "../../core/model/work.ts";
import type { Api } from "./api.ts";
import { ifRefused } from "./errors.ts";

/** A repository as the calls on it need it. */
export interface Target {
  api: Api;
  ref: RepositoryRef;
  /** Route parameters. */
  at: { owner: string; repo: string };
}

export function targetOf(api: Api, ref: RepositoryRef, fullName: string): Target {
  const [owner = "", repo = ""] = fullName.split("/");
  return { api, ref, at: { owner, repo } };
}

/** The only source of authority. `author_association` is not a permission. */
export function canWrite({ api, at }: Target, username: string): Promise<boolean> {
  const shape = z
    .object({ permission: z.string() })
    .transform(({ permission }) => ["write", "admin"].includes(permission));
  return api
    .poll("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { ...at, username }, shape)
    .catch(ifRefused([404], () => false));
}
