import type { Logger } from "pino";
import type { Mirrors } from "../adapters/git/mirrors.ts";
import type { GitHub } from "../adapters/github/github.ts";
import type { Observer } from "../adapters/github/observe.ts";
import type { Ledger } from "../adapters/store/ledger.ts";
import type { Queues } from "../adapters/store/queues.ts";
import type { Registry } from "../adapters/store/registry.ts";
import type { RunStore } from "../adapters/store/runs.ts";
import type { Snapshot } from "../core/model/decision.ts";

/** What the reconciler and the sweep work with. */
export interface ControlParts {
  github: GitHub;
  observer: Observer;
  ledger: Ledger;
  registry: Registry;
  runs: RunStore;
  queues: Queues;
  mirrors: Mirrors;
  policy: Pick<Snapshot, "limits" | "workflows" | "engine">;
  /** For the scratch repositories that pushes are made from. */
  folder: string;
  secrets: string[];
  log: Logger;
}
