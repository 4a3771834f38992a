import type { RepositoryHandle } from "../api/repository.ts";
import type { InstallationHandle } from "../api/simulator.ts";
import { installationJson } from "../json/accounts.ts";
import { shortRepositoryJson } from "../json/repositories.ts";
import type { Hub } from "../state/hub.ts";
import { repositoryBehind } from "./repository.ts";

export function installationHandle(hub: Hub): InstallationHandle {
  function announce(event: string, action: string, extra: object = {}): void {
    hub.emit(
      "webhook",
      event,
      () => ({ action, installation: installationJson(hub, hub.installation), ...extra }),
      hub.admin,
    );
  }

  const listing = () => ({ repositories: [...hub.installation.repositories].map(shortRepositoryJson) });

  function select(action: "added" | "removed", handle: RepositoryHandle): void {
    const repository = repositoryBehind(hub, handle);
    hub.installation.repositories[action === "added" ? "add" : "delete"](repository);
    announce("installation_repositories", action, {
      ...{
        repository_selection: "selected",
        requester: null,
        repositories_added: [],
        repositories_removed: [],
      },
      [`repositories_${action}`]: [shortRepositoryJson(repository)],
    });
  }

  return {
    get id() {
      return hub.installation.id;
    },
    suspend() {
      hub.installation.suspendedAt = hub.now();
      announce("installation", "suspend");
    },
    unsuspend() {
      hub.installation.suspendedAt = null;
      announce("installation", "unsuspend");
    },
    uninstall() {
      hub.installation.deleted = true;
      announce("installation", "deleted", listing());
    },
    reinstall() {
      hub.installation.deleted = true;
      hub.installation = {
        ...hub.installation,
        id: hub.nextId(),
        createdAt: hub.now(),
        suspendedAt: null,
        deleted: false,
      };
      announce("installation", "created", listing());
    },
    addRepository: (repository) => select("added", repository),
    removeRepository: (repository) => select("removed", repository),
    grant(permissions) {
      hub.app.permissions = { ...hub.app.permissions, ...permissions };
      hub.installation.permissions = hub.app.permissions;
      announce("installation", "new_permissions_accepted");
    },
    expireTokens() {
      for (const token of hub.tokens.values())
        if (token.kind === "installation" && token.installation) token.expiresAt = 0;
    },
  };
}
