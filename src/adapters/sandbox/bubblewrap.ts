import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Isolation, killTagged, type Launch, openBox, ownerTag } from "./box.ts";
import { HOSTNAME } from "./folder.ts";
import { findProgram, isRoot, kill, sandboxUser } from "./host.ts";
import { bindArgs, type HostView, SYSTEM_PATH, viewOfHost } from "./host-view.ts";
import { LAUNCH_SCRIPT } from "./launch.ts";
import { overlayTrial } from "./overlay-trial.ts";
import { type BoxResult, type Sandbox, SandboxError } from "./sandbox.ts";
import { supervise } from "./supervise.ts";

// Node gives a child sockets, on which `echo > /dev/stderr` fails. This puts pipes in between.
const WITH_PIPES = `exec < <(exec cat); exec 2> >(exec cat >&2); exec > >(exec cat)
chmod 666 /dev/stdin /dev/stdout /dev/stderr; exec "$@"`;

const UNMOUNT_MS = 60_000;

export async function bubblewrapSandbox(secrets: string[]): Promise<Sandbox> {
  if (process.platform !== "linux") {
    throw new SandboxError("bubblewrap runs only on Linux. Install Docker or Podman, and pull the image.");
  }
  const [bwrap, bash, view] = await Promise.all([
    findProgram("bwrap"),
    findProgram("bash"),
    viewOfHost(secrets),
  ]);
  if (!bwrap) {
    throw new SandboxError("bwrap is not on PATH. Install it, such as with `apt-get install bubblewrap`.");
  }
  const start = bash
    ? { file: bash, args: ["--norc", "-c", WITH_PIPES, "bash", bwrap] }
    : { file: bwrap, args: [] };

  function run(launch: Launch): Promise<BoxResult> {
    return supervise(
      {
        file: start.file,
        args: [...start.args, ...bwrapArgs(launch, view)],
        env: { PATH: SYSTEM_PATH },
        // The group holds the sandbox's first process, and the kernel ends the rest with it.
        end: async (pid) => kill(-pid),
      },
      launch.command,
    );
  }

  const isolation = { node: { argv: [process.execPath], mounts: [] }, run: waitingForOverlays(run) };
  const canOverlay = overlayTrial(isolation);
  return {
    kind: "bubblewrap",
    open: (options) => openBox(options, { ...isolation, canOverlay }),
    reap: (owner) => killTagged(ownerTag(owner)),
  };
}

/**
 * The kernel may still be unmounting the last command's overlay. Most kernels only warn of that,
 * but those with `index=on` refuse the mount. The command has not begun then, so it is tried again.
 */
function waitingForOverlays(run: Isolation["run"]): Isolation["run"] {
  return async (launch) => {
    const deadline = Date.now() + UNMOUNT_MS;
    for (;;) {
      try {
        return await run(launch);
      } catch (error) {
        const busy = error instanceof SandboxError && /overlay.*resource busy/is.test(error.message);
        if (!busy || Date.now() > deadline) throw error;
        await sleep(20);
      }
    }
  };
}

function bwrapArgs(launch: Launch, view: HostView): string[] {
  const { flags, prefix } = withoutPrivileges();
  return [
    ...["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    ...["--die-with-parent", "--hostname", HOSTNAME, ...flags],
    ...["--clearenv", "--setenv", "PATH", SYSTEM_PATH],
    // Does nothing but show in the process list, where `reap` looks.
    ...["--unsetenv", launch.ownerTag],
    ...["--proc", "/proc", "--dev", "/dev"],
    ...["/tmp", "/var/tmp", "/dev/shm"].flatMap((folder) => ["--perms", "1777", "--tmpfs", folder]),
    ...view.args,
    ...launch.mounts.flatMap(mountArgs),
    ...["--remount-ro", "/", "--chdir", "/", "--"],
    ...prefix,
    // Not --new-session, which would take the first process out of the group too.
    "setsid",
    // Toolchains join PATH only now, since their folders may belong to an ordinary user.
    ...["env", `PATH=${view.path}`, "/bin/sh", LAUNCH_SCRIPT],
  ];
}

function mountArgs({ source, target, writable, overlay }: Launch["mounts"][number]): string[] {
  if (!overlay) return bindArgs(writable ? "--bind" : "--ro-bind", source, target);
  return [
    ...["--dir", dirname(target), "--overlay-src", overlay.lower, "--overlay", source, overlay.work, target],
    ...(writable ? [] : ["--remount-ro", target]),
  ];
}

/**
 * In a user namespace made by root, any id is still root to the host's files. So root makes none:
 * it mounts, which also reaches under closed folders, and then really becomes another user.
 */
function withoutPrivileges(): { flags: string[]; prefix: string[] } {
  if (!isRoot()) return { flags: ["--unshare-user"], prefix: [] };
  const { uid, gid } = sandboxUser();
  return {
    flags: [
      ...["--cap-drop", "ALL"],
      ...["CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"].flatMap((name) => ["--cap-add", name]),
    ],
    prefix: [
      ...["setpriv", `--reuid=${uid}`, `--regid=${gid}`, "--clear-groups"],
      ...["--inh-caps=-all", "--bounding-set=-all", "--no-new-privs"],
    ],
  };
}
