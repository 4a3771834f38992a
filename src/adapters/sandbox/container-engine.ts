import { readFile } from "node:fs/promises";
import { execa } from "execa";
import { checkImageName, withRegistry } from "./image-name.ts";
import { SandboxError } from "./sandbox.ts";

export interface ContainerEngine {
  cli: string;
  dialect: "docker" | "podman";
  runtime?: string | undefined;
  /** Its containers run in a virtual machine, where the host's programs cannot. */
  inVm: boolean;
}

const CALL_TIMEOUT_MS = 30_000;
const PULL_TIMEOUT_MS = 15 * 60_000;

/** Throws unless the client is installed and its engine has the image. */
export async function findEngine(cli: string, image: string, runtime?: string): Promise<ContainerEngine> {
  const version = await execa(cli, ["--version"], { reject: false, timeout: CALL_TIMEOUT_MS });
  if (version.failed) throw new SandboxError(`${cli} is not installed.`);
  // Podman installed under the name docker prints that name in lower case.
  const dialect = /^(podman|docker) /.test(version.stdout) ? "podman" : "docker";
  const engine: ContainerEngine = { cli, dialect, runtime, inVm: process.platform !== "linux" };
  if (await imageId(engine, image)) return engine;
  const info = await call(engine, ["info"]);
  if (!info.ok) throw new SandboxError(`The engine of ${cli} does not answer. Start it. (${info.text})`);
  throw new SandboxError(`${cli} lacks the image ${image}. Run \`${cli} pull ${withRegistry(image)}\`.`);
}

/** The image's id, after pulling it if need be. A box keeps its image even if the tag moves. */
export async function resolveImage(engine: ContainerEngine, image: string): Promise<string> {
  const present = await imageId(engine, image);
  if (present) return present;
  if (image.startsWith("localhost/")) {
    throw new SandboxError(`${engine.cli} lacks the image ${image}. Build it on this host.`);
  }
  const pull = await call(engine, ["pull", "--quiet", "--", withRegistry(image)], PULL_TIMEOUT_MS);
  const pulled = pull.ok && (await imageId(engine, withRegistry(image)));
  if (!pulled) throw new SandboxError(`${engine.cli} could not pull the image ${image}: ${pull.text}`);
  return pulled;
}

export async function containersLabelled(engine: ContainerEngine, label: string): Promise<string[]> {
  const list = await call(engine, ["ps", "--all", "--quiet", "--filter", `label=${label}`]);
  if (!list.ok) throw new SandboxError(`${engine.cli} could not list its containers: ${list.text}`);
  return list.text.split("\n").filter(Boolean);
}

/** Says nothing of failure, since a container may be gone already. */
export async function removeContainers(engine: ContainerEngine, names: string[]): Promise<void> {
  const atOnce = engine.dialect === "podman" ? ["--time", "0"] : [];
  if (names.length > 0) await call(engine, ["rm", "--force", "--volumes", ...atOnce, ...names]);
}

/** Podman's default limits are above the host's own, and raising them may be refused even to root. */
export async function ulimitFlags(): Promise<string[]> {
  const read = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");
  const limits = await read("/proc/self/limits");
  // Podman lowers its own process limit to the kernel's pid_max.
  const pidMax = Number(await read("/proc/sys/kernel/pid_max")) || Number.POSITIVE_INFINITY;
  const wanted = [
    { name: "nofile", row: "open files", most: 1_048_576 },
    { name: "nproc", row: "processes", most: Math.min(pidMax, 1_048_576) },
  ];
  return wanted.flatMap(({ name, row, most }) => {
    const hard = limits.match(new RegExp(`^Max ${row} +\\S+ +(\\d+)`, "m"))?.[1];
    const limit = Math.min(Number(hard), most);
    return hard ? ["--ulimit", `${name}=${limit}:${limit}`] : [];
  });
}

/** Podman's remote client has no --runtime. */
export function globalFlags({ dialect, runtime, inVm }: ContainerEngine): string[] {
  return dialect === "podman" && runtime && !inVm ? ["--runtime", runtime] : [];
}

async function imageId(engine: ContainerEngine, image: string): Promise<string | undefined> {
  checkImageName(image);
  const { ok, text } = await call(engine, ["image", "inspect", "--format", "{{.Id}}", "--", image]);
  return ok ? text : undefined;
}

export async function call(
  engine: ContainerEngine,
  args: string[],
  timeout = CALL_TIMEOUT_MS,
): Promise<{ ok: boolean; text: string }> {
  const result = await execa(engine.cli, [...globalFlags(engine), ...args], {
    stdin: "ignore",
    reject: false,
    timeout,
  });
  if (!result.failed) return { ok: true, text: result.stdout.trim() };
  return { ok: false, text: (result.stderr || result.shortMessage || "").trim().slice(-1000) };
}
