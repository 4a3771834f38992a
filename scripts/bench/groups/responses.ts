/** How soon Factory acts on a command, and on CI. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { processesWithArgument } from "../../../src/adapters/sandbox/host.ts";
import { until } from "../../../tests/support/world.ts";
import { type Group, repeat } from "../bench.ts";
import { timings } from "../report.ts";
import { isMerge, type Rig, secondsSince } from "../rig.ts";

const STATUS_SAMPLES = 20;
const SAMPLES = 4;

/** On the issue that warmed the rig up. */
function commandToReaction(rig: Rig): Promise<number> {
  return rig.timeUntil(
    ({ actor, path, operation }) => actor === "app" && /react/i.test(operation ?? path),
    () => rig.world.github.maintainer.comment(1, "/factory status"),
  );
}

async function ciToMerge(rig: Rig): Promise<number> {
  const { github } = rig.world;
  github.ci.onPush(() => ({ state: "pending" }));
  const issue = await rig.openIssue();
  await rig.label(issue);
  const approved = () =>
    github.repository.pulls().find(({ state, reviews }) => state === "open" && reviews[0]);
  const { head } = await until("the pull request is approved", approved);
  await rig.world.settled();
  return rig.timeUntil(isMerge, () => github.ci.report(head, { state: "success" }));
}

/** The agent runs a command that ignores polite signals, and we watch for it to leave the process list. */
async function stopToEnd(rig: Rig): Promise<number> {
  const { github, model } = rig.world;
  const tag = randomUUID();
  model.script({ builder: { shell: `sh -c 'trap "" INT TERM; while :; do sleep 1; done' ${tag}` } });
  const issue = await rig.openIssue();
  await rig.label(issue);
  const pid = await until("the agent is at work", async () => (await processesWithArgument(tag))[0]);
  await rig.world.settled({ runs: false });
  const began = performance.now();
  await github.maintainer.comment(issue, "/factory stop");
  await until("the sandbox has ended", () => !existsSync(`/proc/${pid}`));
  return secondsSince(began);
}

export const responses: Group = async (bench) => {
  const status = await repeat(STATUS_SAMPLES, () => bench.sample(commandToReaction));
  const stop = await repeat(SAMPLES, () => bench.sample(stopToEnd));
  const ci = await repeat(SAMPLES, () => bench.sample(ciToMerge));
  return [
    ...timings("`/factory status` to its reaction", status, { target: 0.3 }),
    ...timings("CI result to the merge", ci, { target: 0.3 }),
    ...timings("`/factory stop` to the sandbox's end", stop, { target: 2 }),
  ];
};
