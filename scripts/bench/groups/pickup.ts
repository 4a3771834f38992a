/** From the label to the builder's first request, with GitHub near and far. */
import { type Group, repeat } from "../bench.ts";
import { timings } from "../report.ts";

const SAMPLES = 20;
const LATENCY_MS = 100;
export const PICKUP_TARGET = 0.5;
const LATENCY_TARGET = 0.4;

export const pickup: Group = async (bench) => {
  const engine = await bench.engine();
  // Interleaved, so that a busy spell on the machine falls on all three alike.
  const rounds = await repeat(SAMPLES, async () => ({
    near: await bench.sample((rig) => rig.pickUp()),
    far: await bench.sample((rig) => rig.pickUp({ latencyMs: LATENCY_MS })),
    floor: (await engine.run("builder")).firstRequest,
  }));
  const of = (name: "near" | "far" | "floor") => rounds.map((round) => round[name]);
  const near = timings("Label to first model request", of("near"), {
    target: PICKUP_TARGET,
    floor: of("floor"),
  });
  const added = timings(`Added by ${LATENCY_MS} ms on each GitHub call`, of("far"), {
    target: LATENCY_TARGET,
  });
  return [...near, ...added.map((row, index) => ({ ...row, value: row.value - (near[index]?.value ?? 0) }))];
};
