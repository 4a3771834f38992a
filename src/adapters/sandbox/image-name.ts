import { SandboxError } from "./sandbox.ts";

const REGISTRY = /[a-z0-9][a-z0-9.-]*(:\d+)?\//.source;
const PART = /[a-z0-9][a-z0-9._-]*/.source;
const REFERENCE = new RegExp(`^(${REGISTRY})?${PART}(/${PART})*(:\\w[\\w.-]*)?(@sha256:[a-f0-9]{64})?$`);
/** Podman reads these as places on the host, though they look like a name with a tag. */
const TRANSPORT =
  /^(atomic|containers-storage|dir|docker-archive|docker-daemon|oci|oci-archive|ostree|sif|tarball):/;

/** A repository chooses its image, so the name is untrusted text. */
export function checkImageName(name: string): void {
  if (name.length <= 512 && REFERENCE.test(name) && !TRANSPORT.test(name)) return;
  throw new SandboxError(
    `${JSON.stringify(name.slice(0, 100))} is not an image in a registry. Use a name such as node:24.`,
  );
}

/** Podman will not guess the registry of a short name without a terminal. */
export function withRegistry(name: string): string {
  return /^(localhost|[^/]*[.:][^/]*)\//.test(name) ? name : `docker.io/${name}`;
}
