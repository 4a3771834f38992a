import { mkdir, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bubblewrapSandbox } from "./bubblewrap.ts";
import { type ContainerLimits, containerSandbox } from "./container.ts";
import { type ContainerEngine, findEngine } from "./container-engine.ts";
import { removeBoxFolder } from "./folder.ts";
import { findProgram } from "./host.ts";
import { checkImageName } from "./image-name.ts";
import { bubblewrapRemedy, containerRemedy } from "./remedies.ts";
import { type Sandbox, SandboxError } from "./sandbox.ts";

export { removeBoxFolder };

export const DEFAULT_IMAGE = "node:24";

export interface SandboxChoice {
  /** Unset: a container if an engine answers and has the image, else bubblewrap. */
  kind?: "container" | "bubblewrap" | undefined;
  image: string;
  /** Unset: podman, then docker. */
  containerCli?: string | undefined;
  containerRuntime?: string | undefined;
  limits: ContainerLimits;
  /** The data folder and key files. bubblewrap covers any that lie under /usr, which it mounts. */
  secretPaths?: string[];
  /** Where boxes will be, so that the trial shows whether an engine's VM can see it. */
  folder?: string | undefined;
}

/** Returns a sandbox that has just run a command, or throws with the cause and the remedy. */
export async function chooseSandbox(choice: SandboxChoice): Promise<Sandbox> {
  if (choice.kind === "bubblewrap") return provenBubblewrap(choice);
  checkImageName(choice.image);

  const causes: string[] = [];
  const note = (error: unknown): undefined => void causes.push(messageOf(error));
  for (const cli of choice.containerCli ? [choice.containerCli] : ["podman", "docker"]) {
    const engine = await findEngine(cli, choice.image, choice.containerRuntime).catch(note);
    // An engine that has the image and then fails is an error, not a reason to lose its limits.
    if (engine) return provenContainer(engine, choice);
  }
  const bubblewrap = choice.kind === "container" ? undefined : await provenBubblewrap(choice).catch(note);
  if (bubblewrap) return bubblewrap;
  throw new SandboxError(["No sandbox can be used.", ...causes].join("\n- "));
}

async function provenBubblewrap(choice: SandboxChoice): Promise<Sandbox> {
  const sandbox = await bubblewrapSandbox(choice.secretPaths ?? []);
  const failure = await failureOf(sandbox, choice);
  if (!failure) return sandbox;
  throw new SandboxError(`bubblewrap does not work. ${failure}\n${await bubblewrapRemedy(failure)}`);
}

async function provenContainer(engine: ContainerEngine, choice: SandboxChoice): Promise<Sandbox> {
  const candidates = [engine];
  // Podman prefers crun, which refuses hosts with hybrid cgroups.
  const runc = await findProgram("runc", `${process.env.PATH}:/usr/sbin`);
  if (runc && engine.dialect === "podman" && !engine.runtime && !engine.inVm)
    candidates.push({ ...engine, runtime: runc });

  let failure = "";
  for (const candidate of candidates) {
    const sandbox = await containerSandbox(candidate, choice.image, choice.limits);
    failure = await failureOf(sandbox, choice);
    if (!failure) return sandbox;
  }
  throw new SandboxError(`${engine.cli} cannot run ${choice.image}. ${failure}\n${containerRemedy(failure)}`);
}

/** Empty when the sandbox has git, can write its workspace, and reports an exit code truly. */
async function failureOf(sandbox: Sandbox, { folder: parent = tmpdir() }: SandboxChoice): Promise<string> {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, "factory-trial-"));
  try {
    const box = await sandbox.open({ folder, owner: folder, mounts: [] });
    const { ended, exitCode, output } = await box.run({
      argv: ["sh", "-c", "git --version >/dev/null && : >trial && exit 7"],
      timeoutMs: 60_000,
      maxOutputBytes: 65_536,
    });
    return exitCode === 7 ? "" : `A trial command failed (${exitCode ?? ended}): ${output.trim()}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    await removeBoxFolder(folder);
  }
}

function messageOf(error: unknown): string {
  if (error instanceof SandboxError) return error.message;
  throw error;
}
