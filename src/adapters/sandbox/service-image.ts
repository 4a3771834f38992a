// What an image says about running it as a service, and how that is done without privileges.

import { posix } from "node:path";
import { z } from "zod";
import { type ContainerEngine, call } from "./container-engine.ts";
import { sandboxUser } from "./host.ts";
import { type EntryPoint, SandboxError } from "./sandbox.ts";

const imageConfig = z.object({
  Entrypoint: z.array(z.string()).nullish(),
  Cmd: z.array(z.string()).nullish(),
  WorkingDir: z.string().nullish(),
  Volumes: z.record(z.string(), z.unknown()).nullish(),
});

/** A path goes into a mount option, where a comma or a colon would add to it. */
const PLAIN_PATH = /^(\/[\w.@+-]+)+$/;
/** Mounted already, or the parent of a mount. */
const TAKEN = /^\/(tmp|var\/tmp|var\/run|run|run\/factory|etc|home|home\/agent|workspace)$/;

export interface ServiceImage {
  entryPoint: EntryPoint | undefined;
  flags: string[];
}

export async function inspectServiceImage(engine: ContainerEngine, id: string): Promise<ServiceImage> {
  const { ok, text } = await call(engine, ["image", "inspect", "--format", "{{json .Config}}", "--", id]);
  if (!ok) throw new SandboxError(`${engine.cli} could not inspect the image: ${text}`);
  const config = imageConfig.parse(JSON.parse(text));
  const argv = [...(config.Entrypoint ?? []), ...(config.Cmd ?? [])];
  const volumes = new Set(Object.keys(config.Volumes ?? {}).map((path) => posix.resolve("/", path)));
  return {
    entryPoint: argv.length > 0 ? { argv, folder: config.WorkingDir || "/" } : undefined,
    flags: [...volumes]
      .filter((path) => PLAIN_PATH.test(path) && !TAKEN.test(path))
      .flatMap((path) => dataFolderFlags(engine, path)),
  };
}

/**
 * The image gives its data folders to a user of its own, and databases insist on owning them.
 * They are in memory, because a folder shared into a VM may show any owner.
 */
function dataFolderFlags({ dialect }: ContainerEngine, path: string): string[] {
  const { uid, gid } = sandboxUser();
  if (dialect === "podman") return ["--mount", `type=tmpfs,destination=${path},tmpfs-mode=0700,U=true`];
  return ["--tmpfs", `${path}:rw,exec,mode=0700,uid=${uid},gid=${gid}`];
}
