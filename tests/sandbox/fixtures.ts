import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { removeBoxFolder } from "../../src/adapters/sandbox/choose.ts";
import { processesWithArgument } from "../../src/adapters/sandbox/host.ts";
import type { BoxCommand, BoxOptions, BoxResult, Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { TEST_IMAGE } from "../support/sandboxes.ts";
import type { Order } from "./owner.ts";

export type Shell = (script: string, options?: Partial<BoxCommand>) => Promise<BoxResult>;

/** Closed to other users, like a home folder. */
export async function scratch(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "factory-test-"));
  onTestFinished(() => removeBoxFolder(folder));
  return folder;
}

export async function plant(path: string, text: string, mode = 0o644): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
  await chmod(path, mode);
  return path;
}

/** Builds an image on the tests' own, with these files in its context. */
export async function buildImage(steps: string, files: Record<string, string>): Promise<string> {
  const image = `localhost/factory-test-${randomInt(1e9)}:1`;
  const context = await scratch();
  await plant(join(context, "Containerfile"), `FROM ${TEST_IMAGE}\n${steps}`);
  for (const [name, text] of Object.entries(files))
    await plant(join(context, name), text, text ? 0o755 : 0o644);
  await execa("podman", ["build", "--quiet", "--pull-never", "--layers=false", "--tag", image, context]);
  onTestFinished(async () => void (await execa("podman", ["rmi", image])));
  return image;
}

/** Every box lies on a long path with the characters that mount options treat specially. */
export async function openShell(sandbox: Sandbox, options: Partial<BoxOptions> = {}): Promise<Shell> {
  const folder = join(await scratch(), `a, b:"c" 'd'=${"long".repeat(40)}`, "box");
  const box = await sandbox.open({ folder, owner: folder, mounts: [], ...options });
  return (script, command) =>
    box.run({ argv: ["sh", "-c", script], timeoutMs: 50_000, maxOutputBytes: 1_000_000, ...command });
}

export async function serveOnSocket(listener: RequestListener): Promise<string> {
  const path = join(await scratch(), "proxy.sock");
  const server = createServer(listener).listen(path);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return path;
}

/** A long sleep that the host can pick out of its process list. */
export function sleeper(): { command: string; count(): Promise<number> } {
  const seconds = `300.${randomInt(1e9)}`;
  return { command: `sleep ${seconds}`, count: async () => (await processesWithArgument(seconds)).length };
}

/** Starts `owner.ts`, with another Node or environment if asked. */
export function startOwner(order: Order, { node = process.execPath, env = {} } = {}) {
  const script = fileURLToPath(new URL("owner.ts", import.meta.url));
  const owner = execa(node, ["--import", "tsx", script, JSON.stringify(order)], { env });
  onTestFinished(() => void owner.kill("SIGKILL"));
  return owner;
}
