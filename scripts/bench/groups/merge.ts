/** From the label to the merge with no rework: the time, and what it costs of GitHub's allowances. */
import type { LoggedRequest } from "../../../tests/simulator/index.ts";
import { type Group, repeat } from "../bench.ts";
import type { Row } from "../report.ts";
import { isMerge, type Rig } from "../rig.ts";
import { median } from "../statistics.ts";

const SAMPLES = 7;

/** GitHub charges nothing for an unchanged conditional read, or for a token. */
function isCountedRead({ write, status, path }: LoggedRequest): boolean {
  return !write && status !== 304 && !path.endsWith("/access_tokens");
}

async function labelToMerge(rig: Rig) {
  const { requests } = rig.world.github;
  const issue = await rig.openIssue();
  const from = requests.length;
  const seconds = await rig.timeUntil(isMerge, () => rig.label(issue));
  // Tidying up after the merge is part of its cost.
  await rig.world.settled();
  const calls = requests.slice(from).filter(({ actor }) => actor === "app");
  return {
    seconds,
    writes: calls.filter(({ write }) => write).length,
    reads: calls.filter(isCountedRead).length,
  };
}

export const merge: Group = async (bench) => {
  const engine = await bench.engine();
  const rounds = await repeat(SAMPLES, async () => ({
    ...(await bench.sample(labelToMerge)),
    floor: (await engine.run("builder")).whole + (await engine.run("reviewer")).whole,
  }));
  const of = (name: keyof (typeof rounds)[number]) => median(rounds.map((round) => round[name]));
  const rows: Omit<Row, "samples">[] = [
    { what: "Label to merged, median", value: of("seconds"), unit: "s", target: 3, floor: of("floor") },
    { what: "GitHub writes, label to merged, median", value: of("writes"), unit: "", target: 15 },
    { what: "Counted GitHub reads, label to merged, median", value: of("reads"), unit: "", target: 15 },
  ];
  return rows.map((row) => ({ ...row, samples: SAMPLES }));
};
