// A Node for images that have no Perl, where the host's own cannot run in a container. It is
// copied from the default image, with its loader and libraries, to a volume that the engine keeps.

import { type BridgeNode, LENT_NODE } from "./bridge.ts";
import { type ContainerEngine, call, resolveImage } from "./container-engine.ts";

export interface ContainerNode extends BridgeNode {
  /** For the engine's `run`. */
  flags: string[];
}

// Renamed into place, since two workers may share an engine.
const COPY = `set -e; cd ${LENT_NODE}; [ -e whole ] && exit
node=$(command -v node); part=$(mktemp -d part.XXXXXX)
cp -L "$node" $(ldd "$node" | grep -o '/[^ ]*') $part
cp $part/ld-* $part/loader; chmod -R a+rX . ; mv -T $part whole || rm -r $part`;

export async function borrowNode(
  engine: ContainerEngine,
  image: string,
  ulimits: string[],
): Promise<ContainerNode> {
  const id = await resolveImage(engine, image);
  const volume = `factory-node-${id.slice(-12)}:${LENT_NODE}`;
  const { ok } = await call(engine, [
    ...["run", "--rm", "--network", "none", "--user", "0:0", "--read-only", "--volume", volume],
    ...["--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--security-opt", "label=disable"],
    ...(engine.dialect === "podman" ? ulimits : []),
    ...["--entrypoint", "/bin/sh", id, "-c", COPY],
  ]);
  // The default image need not have Node. Then an image needs Perl or a Node of its own.
  if (!ok) return { argv: ["node"], mounts: [], flags: [] };
  const folder = `${LENT_NODE}/whole`;
  return {
    argv: [`${folder}/loader`, "--library-path", folder, `${folder}/node`],
    mounts: [],
    flags: ["--volume", `${volume}:ro`],
  };
}
