import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createNodeMiddleware, Webhooks } from "@octokit/webhooks";
import { expect, onTestFinished } from "vitest";
import { type Simulator, startSimulator } from "../index.ts";
import { events, test } from "./fixture.ts";

/** Collects the titles of opened issues, from deliveries whose signature Octokit accepts. */
async function receive(
  github: Simulator,
  handle: () => Promise<unknown> = async () => {},
): Promise<string[]> {
  const titles: string[] = [];
  const webhooks = new Webhooks({ secret: github.webhookSecret });
  webhooks.on("issues.opened", async ({ payload }) => {
    await handle();
    titles.push(payload.issue.title);
  });
  const server = createServer(createNodeMiddleware(webhooks));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  github.setWebhookUrl(`http://127.0.0.1:${(server.address() as AddressInfo).port}/api/github/webhooks`);
  return titles;
}

test("a delivery is signed, and the reply does not wait for it", async ({ github }) => {
  const gate = new EventTarget();
  const opened = once(gate, "open");
  const titles = await receive(github, () => opened);
  await github.app.createIssue({ title: "Hello" });
  gate.dispatchEvent(new Event("open"));
  await github.idle();
  expect(titles).toEqual(["Hello"]);
  expect(github.webhooks.deliveries).toMatchObject([
    {
      statuses: [200],
      payload: { sender: { login: github.botLogin }, installation: { id: github.installation.id } },
    },
  ]);
});

test("deliveries can be lost, repeated, and held then reversed", async ({ github }) => {
  const { maintainer, webhooks } = github;
  const titles = await receive(github);
  const release = webhooks.hold();
  for (const [title, disturbance] of Object.entries({ lost: { lose: 1 }, twice: { repeat: 1 }, plain: {} })) {
    webhooks.disturb(disturbance);
    await maintainer.createIssue({ title });
  }
  await github.idle();
  expect(titles).toEqual([]);
  release("reversed");
  await github.idle();
  expect(titles).toEqual(["plain", "twice", "twice"]);
});

test("an event that the app has no permission for is not sent", async () => {
  const github = await startSimulator({ permissions: { statuses: null }, events: ["issues", "status"] });
  onTestFinished(github.stop);
  await github.maintainer.setStatus(github.repository.head("main") ?? "", "success");
  await github.maintainer.createIssue({ title: "Heard" });
  expect(events(github)).toEqual(["issues.opened"]);
});
