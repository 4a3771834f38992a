/** What goes into `decide`, what comes out, and what comes back from carrying it out. */
import type { Limits } from "../limits.ts";
import type { Stage } from "../names.ts";
import type { Workflow } from "../workflow.ts";
import type { Check, CiEvidence, Facts, MergeMethod } from "./facts.ts";
import type { ItemRecord } from "./record.ts";
import type { AgentOrder, EnginePause, RunOrder, RunState } from "./run.ts";
import type { Commits } from "./work.ts";
import type { OwedWrite } from "./writes.ts";

export interface Snapshot {
  github: Facts;
  record: ItemRecord;
  /** The state of each run in the record. */
  runs: Record<string, RunState>;
  /** Triggers older than this came before the installation or the ledger. */
  since: number;
  limits: Limits;
  workflows: Record<"build", Workflow>;
  /** When this reconcile began. */
  observedAt: number;
  engine: AgentOrder["engine"];
  enginePauses: Record<string, EnginePause>;
  /** Read before `github`, so that the base is at least as new as the turn. */
  line: MergeLine | null;
  /** While a pull request is being adopted: the items that already have it. */
  pullOwners: number[];
  /** Today, by the installation and by this repository. */
  spentToday: { dayUsd: number; repositoryDayUsd: number };
  /** Filled in when `decide` asks. */
  writers: Record<string, boolean>;
  ciEvidence: CiEvidence | null;
  placeRefused: boolean;
}

export interface MergeLine {
  first: number;
  /** The base commit on which Factory's last merge landed. A read that still shows it is stale. */
  replacedBase: string | null;
}

export interface Decision {
  /** Stored, together with `orders`, before any action. */
  record: ItemRecord;
  orders: RunOrder[];
  /** When there are none left, the item has settled. */
  actions: Action[];
  status: Status | null;
  wakeAt: number | null;
}

export interface Status {
  /** Null once Factory has let go of the item. */
  stage: Stage | null;
  /** Markdown, in a person's words. */
  reason: string;
}

export type Action =
  | { kind: "observe"; wholeThread: boolean }
  | { kind: "check-access"; logins: string[] }
  | { kind: "take-place"; rank: number; cap: number }
  | { kind: "read-usual-checks"; base: string }
  | { kind: "read-ci"; baseCommit: string; failed: Check[] }
  | ({ kind: "send" } & OwedWrite)
  | Push
  | { kind: "open-pull"; branch: string; base: string; title: string; body: string; draft: boolean }
  | { kind: "merge"; pull: number; commit: string; method: MergeMethod; base: string; baseCommit: string }
  | { kind: "enqueue"; pullId: string; commit: string }
  | { kind: "show-label"; add: string | null; remove: string[] }
  | { kind: "show-status"; commentId: number | null; body: string; stage: Stage | null };

export interface Push {
  kind: "push";
  branch: string;
  commits: Commits;
  /** Have GitHub make, and so sign, one commit of the same tree. */
  sign: { message: string; head: string | null; base: string } | null;
}

export type Outcome =
  | { kind: "access"; writers: Record<string, boolean> }
  | { kind: "place"; granted: boolean }
  | { kind: "usual-checks"; names: string[] }
  | { kind: "ci-evidence"; evidence: CiEvidence }
  | { kind: "sent"; id: string }
  | { kind: "pushed"; commit: string }
  | { kind: "branch-moved" }
  | { kind: "push-failed"; message: string }
  | { kind: "pull-opened"; number: number; draft: boolean }
  | { kind: "publish-refused"; message: string }
  | { kind: "merged" }
  | { kind: "enqueued" }
  | { kind: "merge-refused"; message: string }
  | { kind: "label-shown"; add: string | null; remove: string[] }
  | { kind: "status-shown"; commentId: number | null; body: string; stage: Stage | null };
