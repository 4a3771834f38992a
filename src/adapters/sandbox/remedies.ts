// What to tell an operator whose sandbox does not work.

import { readFile } from "node:fs/promises";

const NO_GIT = /git: (command )?not found/;

export async function bubblewrapRemedy(failure: string, setting = kernelSetting): Promise<string> {
  if (NO_GIT.test(failure)) return "Install git under /usr, with the system's package manager.";
  if (/setpriv|setsid/.test(failure)) return "Install util-linux, which has setpriv and setsid.";
  if (/Unknown option/.test(failure)) return "Install bubblewrap 0.5 or later.";
  if ((await setting("kernel/apparmor_restrict_unprivileged_userns")) === "1") {
    return [
      "AppArmor restricts user namespaces here, as it does on Ubuntu 24.04 and later.",
      "Put this line in /etc/apparmor.d/bwrap, then run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`:",
      "  abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }",
    ].join("\n");
  }
  if ((await setting("kernel/unprivileged_userns_clone")) === "0") {
    return "User namespaces are off. Run `sudo sysctl kernel.unprivileged_userns_clone=1`.";
  }
  if ((await setting("user/max_user_namespaces")) === "0") {
    return "User namespaces are off. Run `sudo sysctl user.max_user_namespaces=15000`.";
  }
  return "It must be allowed to make namespaces, which most containers forbid. Start this one with the options in docs/deployment.md, or run Factory on the host.";
}

export function containerRemedy(failure: string): string {
  if (NO_GIT.test(failure)) return "Set FACTORY_IMAGE to an image that has git.";
  if (/mounts denied|source path does not exist|statfs .*no such file/i.test(failure)) {
    return "The engine cannot see Factory's files. If it runs in a VM, share FACTORY_DATA_DIR and Factory's own folder with it.";
  }
  if (/\/bin\/sh/.test(failure)) return "Set FACTORY_IMAGE to an image that has sh and git.";
  if (/cgroup/i.test(failure)) {
    return "Install runc. An engine without root also needs cgroups v2, with memory and pids delegated.";
  }
  if (/trial: Permission denied/.test(failure)) {
    return "The engine maps users to other ids, as rootless Docker does. Use Podman, or set FACTORY_SANDBOX=bubblewrap.";
  }
  return "Mend the engine, or set FACTORY_SANDBOX=bubblewrap.";
}

async function kernelSetting(name: string): Promise<string> {
  return (await readFile(`/proc/sys/${name}`, "utf8").catch(() => "")).trim();
}
