// A run's own databases and caches. Each has a sandbox to itself, with no network and none of the
// run's files. The host passes connections from a command's loopback to the service's, and listens
// on nothing itself, so only the commands of one box can reach a service.

import { setMaxListeners } from "node:events";
import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { removeBoxFolder } from "./folder.ts";
import { type Box, type BoxCommand, HOME, PROXY_PORT, type Sandbox, SandboxError } from "./sandbox.ts";
import { RunningService, ServiceError, type ServiceStart } from "./service.ts";
import { type Preset, presetFor } from "./service-presets.ts";

export { ServiceError };

/** A service named `postgres` or `redis` needs none of these. */
export interface Service {
  /** For containers. It starts as it says, unless there is a `command`. */
  image?: string | undefined;
  /** For `sh -c`. It stays in the foreground. */
  command?: string | undefined;
  port?: number | undefined;
  env?: Record<string, string> | undefined;
  /** For `sh -c`, beside the service. Tried until it succeeds. */
  ready?: string | undefined;
}

export interface ServicesOptions {
  /** A host folder. The services' files go in a new folder under it, which `stop` removes. */
  folder: string;
  owner: string;
  services: Record<string, Service>;
  /** The repository's image, for a service that has only a command. */
  image?: string | undefined;
  /** For each service, after its image is pulled. */
  readyTimeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface Served {
  /** Its `run` throws a `ServiceError` if a service has ended, unless the command succeeded anyway. */
  box: Box;
  /** Call it after an abort too, to wait for the end and remove the files. */
  stop(): Promise<void>;
}

interface Plan extends Service {
  name: string;
  port: number;
  env: Record<string, string>;
  preset: Preset | undefined;
}

const MAX_SERVICES = 8;
const READY_TIMEOUT_MS = 60_000;

/** Resolves once every service is ready. If it throws, nothing is left running. */
export async function withServices(sandbox: Sandbox, box: Box, options: ServicesOptions): Promise<Served> {
  const plans = plansFor(options.services);
  if (plans.length === 0) return { box, stop: async () => {} };
  options.signal?.throwIfAborted();
  await mkdir(options.folder, { recursive: true });
  const root = await mkdtemp(join(options.folder, "services-"));

  const running = new Map<number, RunningService>();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const abort = (): void => stopping.abort();
  if (options.signal?.aborted) abort();
  options.signal?.addEventListener("abort", abort);

  const starting = plans.map(async (plan) => {
    const image = plan.image ?? plan.preset?.image ?? options.image;
    const folder = join(root, String(plan.port));
    const own = await sandbox
      .open({ folder, owner: options.owner, image, mounts: [], forService: true })
      .catch((error: Error) => {
        throw new ServiceError(plan.name, `could not start. ${error.message}`);
      });
    const service = new RunningService(own, startOf(plan, own, sandbox), stopping.signal);
    running.set(plan.port, service);
    await service.whenReady(options.readyTimeoutMs ?? READY_TIMEOUT_MS);
  });

  async function stop(): Promise<void> {
    abort();
    options.signal?.removeEventListener("abort", abort);
    await Promise.allSettled(starting);
    await Promise.all([...running.values()].map((service) => service.ended));
    await removeBoxFolder(root);
  }

  try {
    await Promise.all(starting);
  } catch (error) {
    await stop();
    options.signal?.throwIfAborted();
    throw error;
  }
  return { box: servedBox(box, plans, running), stop };
}

function servedBox(box: Box, plans: Plan[], running: Map<number, RunningService>): Box {
  const ports = new Map([...running].map(([port, service]) => [port, () => service.connect()]));
  const env = Object.assign({}, ...plans.map((plan) => plan.preset?.clientEnv(plan.port, plan.env)));

  function checkRunning({ signal }: BoxCommand): void {
    const failure = [...running.values()].map((service) => service.failure()).find(Boolean);
    if (failure && !signal?.aborted) throw failure;
  }

  return {
    ...box,
    async run(command) {
      checkRunning(command);
      const result = await box.run({ ...command, ports, env: { ...env, ...command.env } });
      if (result.exitCode !== 0) checkRunning(command);
      return result;
    },
  };
}

function plansFor(services: Record<string, Service>): Plan[] {
  const entries = Object.entries(services);
  if (entries.length > MAX_SERVICES) throw new SandboxError(`A run can have ${MAX_SERVICES} services.`);
  const holders = new Map([[PROXY_PORT, "Factory's proxy"]]);
  return entries.map(([name, service]) => {
    const preset = presetFor(name);
    const port = service.port ?? preset?.port ?? 0;
    // Only root may listen on a lower one.
    if (!Number.isInteger(port) || port < 1024 || port > 65_535) {
      throw new ServiceError(name, "needs a `port` from 1024 to 65535.");
    }
    if (holders.has(port))
      throw new ServiceError(name, `cannot share port ${port} with ${holders.get(port)}.`);
    holders.set(port, name);
    if (!preset && !service.image && !service.command) {
      throw new ServiceError(name, "needs an `image` or a `command`.");
    }
    return { ...service, name, port, preset, env: { ...preset?.env(port), ...service.env } };
  });
}

function startOf(plan: Plan, { entryPoint }: Box, sandbox: Sandbox): ServiceStart {
  const { name, port, env, preset } = plan;
  const common = { name, port, env, ready: plan.ready ?? preset?.ready };
  if (!plan.command && entryPoint) {
    const argv = [...entryPoint.argv, ...(preset?.arguments(port) ?? [])];
    return { ...common, argv, folder: entryPoint.folder };
  }
  const command = plan.command ?? preset?.command(port);
  if (command) return { ...common, argv: ["sh", "-c", command], folder: HOME };
  const lack = sandbox.kind === "container" ? "its image has no entry point" : "bubblewrap runs no images";
  throw new ServiceError(name, `needs a \`command\`, because ${lack}.`);
}
