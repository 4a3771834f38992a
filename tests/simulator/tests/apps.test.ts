import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { expect } from "vitest";
import type { Simulator } from "../index.ts";
import { events, test } from "./fixture.ts";

const log = { debug() {}, info() {}, warn() {}, error() {} };

function asApp({ apiUrl, appId, privateKey }: Simulator) {
  return new Octokit({ baseUrl: apiUrl, log, authStrategy: createAppAuth, auth: { appId, privateKey } });
}

async function mint(github: Simulator, narrowing: object = {}) {
  const { data } = await asApp(github).apps.createInstallationAccessToken({
    installation_id: github.installation.id,
    ...narrowing,
  });
  return { token: data.token, client: new Octokit({ baseUrl: github.apiUrl, log, auth: data.token }) };
}

const shop = { owner: "example", repo: "shop" };

test("Octokit signs in as the app, and acts as its bot", async ({ github }) => {
  const app = asApp(github);
  expect((await app.apps.getAuthenticated()).data?.slug).toBe(github.slug);
  expect((await app.apps.listInstallations()).data.map(({ id }) => id)).toEqual([github.installation.id]);
  const { token, client } = await mint(github);
  expect(token).toMatch(/^ghs_\d+_[\w.-]{480,}$/);
  const { data } = await client.apps.listReposAccessibleToInstallation();
  expect(data.repositories.map(({ html_url }) => `${html_url}.git`)).toEqual([github.cloneUrl]);
  expect((await client.issues.create({ ...shop, title: "Hello" })).data.user?.login).toBe(github.botLogin);
  expect(github.requests.map(({ actor, write }) => `${actor} ${write}`)).toEqual([
    ...Array(4).fill("app false"),
    "app true",
  ]);
});

test("a forged JWT is refused", async ({ github }) => {
  const { token } = await createAppAuth({ ...github })({ type: "app" });
  const forged = `Bearer ${token.slice(0, -8)}AAAAAAAA`;
  expect((await github.app.request("GET", "/app", undefined, { authorization: forged })).status).toBe(401);
});

test("a token can be narrowed, never widened", async ({ github }) => {
  await github.addRepository("secret", { private: true });
  const { client } = await mint(github, {
    repository_ids: [github.repository.id],
    permissions: { issues: "read" },
  });
  expect((await client.issues.listForRepo(shop)).status).toBe(200);
  await expect(client.issues.create({ ...shop, title: "Hello" })).rejects.toMatchObject({ status: 403 });
  await expect(client.repos.get({ ...shop, repo: "secret" })).rejects.toMatchObject({ status: 404 });
  await expect(mint(github, { permissions: { workflows: "write" } })).rejects.toMatchObject({ status: 422 });
});

test("tokens stop working when they expire, and when the app is suspended or uninstalled", async ({
  github,
}) => {
  const first = await mint(github);
  github.installation.expireTokens();
  await expect(first.client.repos.get(shop)).rejects.toMatchObject({ status: 401 });
  const second = await mint(github);
  github.installation.suspend();
  await expect(second.client.repos.get(shop)).rejects.toMatchObject({ status: 403 });
  await expect(mint(github)).rejects.toMatchObject({ status: 403 });
  await github.maintainer.createIssue({ title: "Unheard" });
  github.installation.unsuspend();
  github.installation.uninstall();
  await expect(mint(github)).rejects.toMatchObject({ status: 404 });
  github.installation.reinstall();
  expect((await (await mint(github)).client.repos.get(shop)).status).toBe(200);
  expect(events(github)).toEqual(
    ["suspend", "unsuspend", "deleted", "created"].map((action) => `installation.${action}`),
  );
});

test("a repository is out of reach until it joins the installation", async ({ github }) => {
  const other = await github.addRepository("other", { installed: false });
  await expect(github.app.on(other).createIssue({ title: "Early" })).rejects.toThrow("403");
  github.installation.addRepository(other);
  expect(await github.app.on(other).createIssue({ title: "Now" })).toBe(1);
  expect(events(github)).toEqual(["installation_repositories.added", "issues.opened"]);
});

test("the permission endpoint folds roles as GitHub does", async ({ github }) => {
  github.addPerson("triager", "triage");
  const ask = async (login: string) =>
    (await github.app.request("GET", `collaborators/${encodeURIComponent(login)}/permission`)).body;
  expect(await ask("maintainer")).toMatchObject({ permission: "admin" });
  expect(await ask("triager")).toMatchObject({ permission: "read", role_name: "triage" });
  expect(await ask("outsider")).toMatchObject({ permission: "read" });
  expect(await ask(github.botLogin)).toMatchObject({ permission: "none" });
  expect(await ask("nobody")).toMatchObject({ status: "404" });
});

test("a renamed repository answers to its old name, git included", async ({ github }) => {
  const { client } = await mint(github);
  const clone = await github.maintainer.clone();
  github.repository.rename("store");
  expect((await client.issues.create({ ...shop, title: "Moved" })).data.html_url).toContain(
    "/example/store/",
  );
  expect(await clone.git("ls-remote", "origin", "main")).toContain(github.repository.head("main"));
});
