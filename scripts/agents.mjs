// Fetches an agent's pinned Linux build, which npm never installs for Codex, nor on macOS for Claude Code.
// Usage: node scripts/agents.mjs claude|codex [x64|arm64]
// It may run before `npm ci`, or from a packed Factory, so it imports nothing but Node's own modules.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A test holds Claude Code's to the lock file, which a packed Factory lacks. */
export const PINS = {
  claude: {
    npmName: "@anthropic-ai/claude-code",
    version: "2.1.358",
    spec: (version, processor) => `@anthropic-ai/claude-code-linux-${processor}@${version}`,
    integrity: {
      x64: "sha512-hJzq7K+oWwLZAe6VlpCAvk2WE3ZQKybzSveBE3a+9VD5ICQHkoc+J5wu1aiabJuTafMImHES9i9CQYI6LfF1KA==",
      arm64:
        "sha512-Ygp6cwBQruDgABJMGuNqU9vzBke06TY2XnS6TWr+7LgQfiKSBwqrrTFmKCICdVQRZIw1+Z8OToxAMqvUq+caEg==",
    },
  },
  codex: {
    npmName: "@openai/codex",
    version: "0.177.4",
    spec: (version, processor) => `@openai/codex@${version}-linux-${processor}`,
    integrity: {
      x64: "sha512-DRvCCqRt4krDATyxcEYVHHniCshGkSlDOAyZXp0APe1y9F3ZFlDnNKZSnGVtQVUPhjR/h5t4GeT8jCp/kUnfFw==",
      arm64:
        "sha512-vjnkpPe0ZsQRgJSin3gjQ7pxkwXwjNKl6JCVna1aATurelz76ezktRGvjhkZY+T8GK/bGsjFiBgVAtOXt1nM1Q==",
    },
  },
};

const FACTORY_ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Returns the build's folder, and is silent when it is there already. */
export function ensureAgent(agent, processor = process.arch, { root = FACTORY_ROOT, pins = PINS } = {}) {
  if (!Object.hasOwn(pins, agent) || !["x64", "arm64"].includes(processor)) {
    throw new Error("Usage: node scripts/agents.mjs claude|codex [x64|arm64]");
  }
  const { npmName, version, spec, integrity } = pins[agent];
  const installed = join(root, "node_modules", `${npmName}-linux-${processor}`);
  if (versionIn(installed)?.replace(/-linux-.*/, "") === version) return installed;
  const agents = join(root, ".cache", "agents");
  const folder = join(agents, `${agent}-${version}-linux-${processor}`);
  if (existsSync(folder)) return folder;

  console.error(`Fetching ${spec(version, processor)}.`);
  mkdirSync(agents, { recursive: true });
  writeFileSync(join(agents, ".gitignore"), "*\n");
  // The folder appears whole or not at all, so a running Factory never finds half of it.
  const work = mkdtempSync(join(agents, "fetching-"));
  try {
    renameSync(download(spec(version, processor), integrity[processor], work, root), folder);
  } catch (error) {
    // Someone else may have fetched it meanwhile.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
  return folder;
}

function download(spec, integrity, work, root) {
  // Unlike an install, this takes a package for another platform, and runs none of its scripts.
  run(["npm", "pack", spec, "--ignore-scripts", "--loglevel=error", "--pack-destination", work], root);
  const archive = join(work, readdirSync(work)[0]);
  if (`sha512-${createHash("sha512").update(readFileSync(archive)).digest("base64")}` !== integrity) {
    throw new Error(
      `The registry's ${spec} is not the pinned package: its hash differs. Nothing was installed.`,
    );
  }
  run(["tar", "--no-same-owner", "-xzf", archive], work);
  // The sandbox's user is another one.
  run(["chmod", "-R", "a+rX,go-w", "package"], work);
  return join(work, "package");
}

function run([program, ...args], cwd) {
  const { status, error } = spawnSync(program, args, { cwd, stdio: ["ignore", "ignore", 2] });
  if (status !== 0)
    throw new Error(`This failed${error ? ` (${error.code})` : ""}: ${program} ${args.join(" ")}`);
}

function versionIn(folder) {
  const manifest = join(folder, "package.json");
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).version : undefined;
}

if (existsSync(process.argv[1] ?? "") && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  try {
    console.log(ensureAgent(process.argv[2], process.argv[3]));
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
