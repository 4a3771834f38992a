/** The GitHub App: its identity, its installations and their tokens. */
import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { z } from "zod";
import type { RepositoryRef } from "../../core/model/work.ts";
import { Api, type Credential, type Priority } from "./api.ts";
import { classify } from "./errors.ts";

export interface GitHubSettings {
  appId: number;
  privateKey: string;
  apiUrl: string;
  budget: { take(installationId: number, priority: Priority): ReturnType<Credential["take"]> };
}

export const time = z.iso.datetime({ offset: true }).transform(Date.parse);

const installation = z
  .object({
    id: z.number(),
    created_at: time,
    suspended_at: z.string().nullable(),
    permissions: z.record(z.string(), z.string()),
  })
  .transform(({ id, created_at, suspended_at, permissions }) => ({
    id,
    createdAt: created_at,
    suspended: suspended_at !== null,
    standing: JSON.stringify([suspended_at, Object.entries(permissions).sort()]),
  }));
export type Installation = z.output<typeof installation>;

function ignore(): void {}

export class GitHub {
  readonly #settings: GitHubSettings;
  readonly #octokit: Octokit;
  readonly #auth: ReturnType<typeof createAppAuth>;
  readonly #asApp: Api;
  readonly #asInstallation = new Map<number, Api>();
  #login: string | undefined;

  constructor(settings: GitHubSettings) {
    const { appId, privateKey, apiUrl } = settings;
    this.#settings = settings;
    // Failures are thrown, and logged by whoever knows which item they belong to.
    const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
    this.#octokit = new Octokit({ baseUrl: apiUrl, userAgent: "factory", log });
    const timedFetch: typeof fetch = (url, init) =>
      fetch(url, { ...init, signal: AbortSignal.timeout(30_000) });
    const request = this.#octokit.request.defaults({ request: { fetch: timedFetch } });
    this.#auth = createAppAuth({ appId, privateKey, request, log });
    this.#asApp = new Api(this.#octokit, apiUrl, {
      authorization: async () => `bearer ${(await this.#auth({ type: "app" })).token}`,
      take: async () => ({ granted: true, waitMs: 0 }),
    });
  }

  /** Known once `login` has answered. Intake must not wait for GitHub. */
  get knownLogin(): string | undefined {
    return this.#login;
  }

  async login(): Promise<string> {
    this.#login ??= `${(await this.#asApp.read("GET /app", {}, z.object({ slug: z.string() }))).slug}[bot]`;
    return this.#login;
  }

  installations(): AsyncGenerator<Installation> {
    return this.#asApp.pages("GET /app/installations", {}, z.array(installation));
  }

  installation(id: number): Promise<Installation> {
    return this.#asApp.read("GET /app/installations/{id}", { id }, installation);
  }

  api(installationId: number): Api {
    const api =
      this.#asInstallation.get(installationId) ??
      new Api(this.#octokit, this.#settings.apiUrl, {
        authorization: async (refresh) => `token ${(await this.#token({ installationId, refresh })).token}`,
        take: (priority) => this.#settings.budget.take(installationId, priority),
      });
    this.#asInstallation.set(installationId, api);
    return api;
  }

  /** A token keeps the permissions that it was minted with, so a change needs a new one. */
  async permissions(installationId: number, { refresh = false } = {}): Promise<Record<string, string>> {
    return (await this.#token({ installationId, refresh })).permissions;
  }

  /** Minted now, for one repository and no more than git needs. */
  async gitToken({ id, installationId }: RepositoryRef, access: "read" | "write"): Promise<string> {
    const workflows = access === "write" && (await this.permissions(installationId)).workflows;
    const permissions = { contents: access, ...(workflows && { workflows }) };
    return (await this.#token({ installationId, repositoryIds: [id], permissions, refresh: true })).token;
  }

  async #token(options: {
    installationId: number;
    refresh: boolean;
    repositoryIds?: number[];
    permissions?: Record<string, string>;
  }): Promise<{ token: string; permissions: Record<string, string> }> {
    try {
      return await this.#auth({ type: "installation", ...options });
    } catch (error) {
      throw classify(error);
    }
  }
}
