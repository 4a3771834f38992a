import type { Json } from "../api/people.ts";
import { demand, type Need } from "../domain/access.ts";
import { findRepository } from "../domain/repositories.ts";
import { apiUrl, fullName } from "../json/urls.ts";
import type { Hub } from "../state/hub.ts";
import type { Account, Item, Pull, Repository, Viewer } from "../state/model.ts";
import { found, Refusal } from "../state/refusal.ts";

export interface Call {
  hub: Hub;
  viewer: Viewer;
  url: URL;
  accept: string;
  param(name: string): string;
  query: Record<string, string | undefined>;
  body: Json;
}

export interface RepositoryCall extends Call {
  repository: Repository;
  /** Who is writing. A read may be anonymous, so it uses `viewer`. */
  actor: Account;
}

/** A handler returns this, or just the body of a 200. */
export class Answer {
  readonly status: number;
  readonly body: unknown;
  readonly headers: Record<string, string>;

  constructor(status: number, body?: unknown, headers: Record<string, string> = {}) {
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

export const created = (body: unknown) => new Answer(201, body);
export const noContent = () => new Answer(204);

export function movedTo(method: string, url: string): Answer {
  return new Answer(method === "GET" ? 301 : 307, { message: "Moved Permanently", url }, { location: url });
}

export interface Route {
  method: string;
  /** Spelled as in GitHub's OpenAPI description, where the schemas are looked up by it. */
  path: string;
  /** GitHub answers it, but the description leaves it out. */
  undocumented?: boolean;
  handle(call: Call): unknown;
}

export function route(line: string, handle: Route["handle"]): Route {
  const [method = "", path = ""] = line.split(" ");
  return { method, path, handle };
}

/** A route under `/repos/{owner}/{repo}`. */
export function repositoryRoute(line: string, need: Need, handle: (call: RepositoryCall) => unknown): Route {
  const [method = "", rest = ""] = line.split(" ");
  return route(`${method} /repos/{owner}/{repo}${rest}`, (call) => {
    const name = `${call.param("owner")}/${call.param("repo")}`;
    const repository = found(findRepository(call.hub, name));
    demand(call.viewer, repository, need);
    const segments = call.url.pathname.split("/").slice(4);
    const elsewhere = (target: Repository) =>
      movedTo(method, [apiUrl(target), ...segments].join("/") + call.url.search);
    if (name.toLowerCase() !== fullName(repository).toLowerCase()) return elsewhere(repository);

    const departed = rest.includes("{issue_number}")
      ? repository.departed.get(Number(segments[1]))
      : undefined;
    if (departed === null) throw new Refusal(410, "This issue was deleted");
    if (departed) {
      segments[1] = String(departed.number);
      return elsewhere(departed.repository);
    }
    return handle({ ...call, repository, actor: call.viewer.account as Account });
  });
}

export function itemOf({ repository, param }: RepositoryCall): Item {
  return found(repository.items.get(Number(param("issue_number"))));
}

export function pullOf({ repository, param }: RepositoryCall): Pull {
  const item = repository.items.get(Number(param("pull_number")));
  return found(item?.type === "PullRequest" ? item : undefined);
}

export function byId<T extends { id: number }>(records: T[], id: string): T {
  return found(records.find((record) => record.id === Number(id)));
}
