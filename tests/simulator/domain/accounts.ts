import { randomBytes } from "node:crypto";
import type { Role } from "../api/people.ts";
import type { Permissions } from "../api/simulator.ts";
import type { Hub } from "../state/hub.ts";
import type { Account, App, Viewer } from "../state/model.ts";

export function addAccount(hub: Hub, type: Account["type"], login: string, role: Role = "none"): Account {
  if (findAccount(hub, login)) throw new Error(`The login ${login} is taken.`);
  const account = hub.create<Account>({ type, login, role, deleted: false });
  hub.accounts.set(login.toLowerCase(), account);
  return account;
}

export function findAccount(hub: Hub, login: string): Account | undefined {
  const account = hub.accounts.get(login.toLowerCase());
  return account?.deleted ? undefined : account;
}

export function addApp(hub: Hub, name: string, permissions: Permissions, events: string[] = []): App {
  const slug = name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const bot = addAccount(hub, "Bot", `${slug}[bot]`);
  bot.app = hub.create<App>({ type: "App", slug, name, bot, permissions, events, createdAt: hub.now() });
  return bot.app;
}

/** An app other than the one under test, made on first use. */
export function otherApp(hub: Hub, slug: string): App {
  const scopes = ["actions", "checks", "contents", "issues", "pull_requests", "statuses", "workflows"];
  const permissions: Permissions = Object.fromEntries(scopes.map((scope) => [scope, "write"]));
  return findAccount(hub, `${slug}[bot]`)?.app ?? addApp(hub, slug, { ...permissions, metadata: "read" });
}

export function issueToken(hub: Hub, viewer: Viewer): string {
  const random = (bytes: number) => randomBytes(bytes).toString("base64url");
  const app = viewer.account?.app;
  // Installation tokens are `ghs_<app id>_<jwt>`, of about 520 characters.
  const token = app
    ? `ghs_${app.id}_eyJ${random(24)}.eyJ${random(288)}.${random(64)}`
    : `ghp_${randomBytes(18).toString("hex")}`;
  hub.tokens.set(token, viewer);
  return token;
}
