/** Finds whose fault red CI is, with no model. Only the change's own goes to a builder. */
import { isInfrastructureFailure } from "../ci-log.ts";
import { CI_REPAIRS } from "../limits.ts";
import type { Check } from "../model/facts.ts";
import type { Landing, Work } from "../model/record.ts";
import type { GateReport } from "../model/work.ts";
import * as say from "../wording/landing.ts";
import { needsPermissionToFix } from "../wording/reasons.ts";
import { type Item, type Next, nextLook, owe, wait } from "./item.ts";
import { beginPass, buildPass, gatePass, standDown } from "./pass.ts";
import type { Ground } from "./runs.ts";

export interface RedCi {
  work: Work;
  ground: Ground;
  gate: GateReport;
  landing: Landing;
  failed: Check[];
  checks: Check[];
}

export function handleRedCi(
  item: Item,
  { work, ground, gate, landing, failed, checks }: RedCi,
): Next | undefined {
  standDown(item);
  const later = nextLook(item, landing.since);
  const { superseded } = landing;
  const stale = failed.filter(({ id }) => superseded?.ids.includes(id));
  const replacedBy = (superseded?.at ?? 0) + item.limits.ciGraceMs;
  if (stale.length > 0 && item.now < replacedBy) return wait("review", say.rerunning(stale), replacedBy);

  // GitHub re-runs no job while another of its workflow is running, even one that we do not wait for.
  const siblings = checks.filter(
    ({ state, workflowRunId }) =>
      state === "pending" &&
      workflowRunId !== null &&
      failed.some((check) => check.workflowRunId === workflowRunId),
  );
  if (siblings.length > 0 && item.now < landing.since + item.limits.ciFinishMs) {
    return wait("review", say.awaitingCi(siblings.map(({ name }) => name)), later);
  }
  const evidence = item.snapshot.ciEvidence;
  if (!evidence) return { action: { kind: "read-ci", baseCommit: gate.base, failed } };
  const onBase = ({ name }: Check): Check["state"] | undefined =>
    evidence.baseChecks.find((check) => check.name === name)?.state;
  const notOnBase = failed.filter((check) => onBase(check) !== "failed");
  if (notOnBase.length === 0) {
    if (gate.base === ground.base.commit)
      return wait("blocked", say.redOnBase(failed, ground.base.name), later);
    beginPass(item, work, gatePass(item, { updating: true }));
    return undefined;
  }
  if (rerunOnce(item, landing, notOnBase)) return undefined;

  const own = notOnBase.filter((check) => !isInfrastructureFailure(check, evidence.excerpts[check.id] ?? ""));
  if (own.length === 0) return wait("blocked", say.infrastructureFailed(notOnBase), later);
  if (own.some((check) => onBase(check) === "pending") && item.now < landing.since + item.limits.ciFinishMs) {
    return wait("review", say.awaitingBaseCi(own), item.now + item.limits.pollMs);
  }
  const failures = own.map(({ id, name }) => ({ name, excerpt: evidence.excerpts[id] ?? "" }));
  if (work.goal !== "build") return wait("blocked", needsPermissionToFix([{ kind: "ci", failures }]), later);
  if (work.counts.ciRepairs >= CI_REPAIRS) return wait("blocked", say.ciRepairsUsedUp(own), later);
  work.counts.ciRepairs++;
  beginPass(item, work, buildPass(item, [{ kind: "ci", failures }]));
  return undefined;
}

/** Only a second attempt tells a flake from a fault. GitHub lets an app re-run Actions, and no other CI. */
function rerunOnce(item: Item, landing: Landing, failed: Check[]): boolean {
  if (item.github.repository.permissions.actions !== "write") return false;
  const untried = failed.filter(
    ({ name, workflowRunId, conclusion }) =>
      workflowRunId !== null && conclusion !== "action_required" && !landing.rerun.includes(name),
  );
  if (untried.length === 0) return false;
  for (const workflowRunId of new Set(untried.flatMap((check) => check.workflowRunId ?? []))) {
    owe(item, { kind: "rerun", workflowRunId });
  }
  landing.rerun.push(...untried.map(({ name }) => name));
  landing.superseded = { ids: untried.map(({ id }) => id), at: item.now };
  return true;
}
