import { setTimeout as sleep } from "node:timers/promises";
import { borrowNode, type ContainerNode } from "./borrowed-node.ts";
import { killTagged, type Launch, openBox, ownerTag } from "./box.ts";
import { lendNode } from "./bridge.ts";
import {
  type ContainerEngine,
  containersLabelled,
  globalFlags,
  removeContainers,
  resolveImage,
  ulimitFlags,
} from "./container-engine.ts";
import { HOSTNAME } from "./folder.ts";
import { isRoot, kill, sandboxUser } from "./host.ts";
import { INHERITED_PROXY_VARIABLES, LAUNCH_SCRIPT } from "./launch.ts";
import { type BoxResult, type Sandbox, SandboxError } from "./sandbox.ts";
import { inspectServiceImage } from "./service-image.ts";
import { supervise } from "./supervise.ts";

export interface ContainerLimits {
  memoryMb: number;
  processes: number;
}

const PATIENCE_MS = 10_000;
const UNLIKELY_KEYS = [..."^]_xq^z]k_w^"].map((key) => `ctrl-${key}`).join(",");

export async function containerSandbox(
  engine: ContainerEngine,
  defaultImage: string,
  limits: ContainerLimits,
): Promise<Sandbox> {
  const ulimits = await ulimitFlags();
  const node: ContainerNode = engine.inVm
    ? await borrowNode(engine, defaultImage, ulimits)
    : { ...(await lendNode()), flags: [] };

  async function run(image: string, boxFlags: string[], launch: Launch): Promise<BoxResult> {
    const dialectFlags =
      engine.dialect === "podman" ? podmanFlags(engine, launch, ulimits) : dockerFlags(engine);
    const args = [...globalFlags(engine), "run", ...dialectFlags, ...commonFlags(launch, limits)];
    let removedItself = false;
    try {
      const result = await supervise(
        {
          file: engine.cli,
          args: [...args, ...node.flags, ...boxFlags, image, LAUNCH_SCRIPT],
          // Podman leaves a file named "oom" here when a container runs out of memory.
          cwd: launch.folder,
          env: process.env,
          end: (pid, hasExited) => endContainer(engine, launch.name, pid, hasExited),
        },
        launch.command,
      );
      removedItself = engine.dialect === "podman" && result.ended === "exited";
      return result;
    } finally {
      if (!removedItself) await removeContainers(engine, [launch.name]);
    }
  }

  return {
    kind: "container",
    async open(options) {
      const image = await resolveImage(engine, options.image ?? defaultImage);
      const service = options.forService ? await inspectServiceImage(engine, image) : undefined;
      // A service also writes where its image lets anyone, such as /var/run/postgresql.
      const flags = service?.flags ?? ["--read-only"];
      const box = await openBox(options, { node, run: (launch) => run(image, flags, launch) });
      return { ...box, entryPoint: service?.entryPoint };
    },
    async reap(owner) {
      const tag = ownerTag(owner);
      await removeContainers(engine, await containersLabelled(engine, tag));
      // A client that outlived its owner may still have been making its container.
      await killTagged(tag);
      await removeContainers(engine, await containersLabelled(engine, tag));
      const left = await containersLabelled(engine, tag);
      if (left.length > 0) throw new SandboxError(`${engine.cli} could not remove ${left.join(", ")}.`);
    },
  };
}

/** Killing the client would leave the container running, and the container may not exist yet. */
async function endContainer(
  engine: ContainerEngine,
  name: string,
  client: number,
  hasExited: () => boolean,
): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!hasExited()) {
    if (Date.now() > deadline) return kill(-client);
    await removeContainers(engine, [name]);
    await sleep(50);
  }
}

function commonFlags(launch: Launch, limits: ContainerLimits): string[] {
  const { uid, gid } = sandboxUser();
  return [
    ...["--name", launch.name, "--label", launch.ownerTag, "--hostname", HOSTNAME],
    ...["--interactive", "--pull", "never", "--log-driver", "none", "--no-healthcheck"],
    ...["--network", "none", "--user", `${uid}:${gid}`],
    ...["--cap-drop", "ALL", "--security-opt", "no-new-privileges"],
    // SELinux would refuse every mount that we do not relabel on the host.
    ...["--security-opt", "label=disable"],
    ...["--memory", `${limits.memoryMb}m`, "--memory-swap", `${limits.memoryMb}m`],
    ...["--pids-limit", String(limits.processes)],
    ...["/tmp", "/var/tmp"].flatMap((folder) => ["--tmpfs", `${folder}:rw,exec,mode=1777`]),
    ...launch.mounts.flatMap((mount) => ["--mount", mountOption(mount)]),
    ...["--workdir", "/", "--entrypoint", "/bin/sh"],
  ];
}

function podmanFlags({ inVm }: ContainerEngine, launch: Launch, ulimits: string[]): string[] {
  // Ends the container even if Factory dies and never comes back.
  const backstopSeconds = Math.min(Math.ceil(launch.command.timeoutMs / 1000) + 60, 2 ** 31 - 1);
  return [
    ...["--rm", "--http-proxy=false", "--timeout", String(backstopSeconds), ...ulimits],
    // Otherwise Ctrl-P Ctrl-Q in binary input detaches the client. A remote one refuses an empty list.
    `--detach-keys=${inVm ? UNLIKELY_KEYS : ""}`,
    ...(isRoot() ? [] : ["--userns", "keep-id"]),
  ];
}

/** No --rm: with it, Docker's client reports exit code 0 for failures when its engine is Podman's. */
function dockerFlags({ runtime }: ContainerEngine): string[] {
  return [
    ...(runtime ? ["--runtime", runtime] : []),
    ...INHERITED_PROXY_VARIABLES.flatMap((name) => ["--env", `${name}=`]),
  ];
}

/** The option is a line of CSV, and a path may hold commas and quotes. */
function mountOption({ source, target, writable }: Launch["mounts"][number]): string {
  return ["type=bind", `source=${source}`, `target=${target}`, ...(writable ? [] : ["readonly"])]
    .map((field) => `"${field.replaceAll('"', '""')}"`)
    .join(",");
}
