import type { Simulator, SimulatorOptions } from "./api/simulator.ts";

export type * from "./api/ci.ts";
export type * from "./api/faults.ts";
export type * from "./api/people.ts";
export type * from "./api/repository.ts";
export type * from "./api/simulator.ts";

export async function startSimulator(_options: SimulatorOptions = {}): Promise<Simulator> {
  throw new Error("The simulator has only its types so far.");
}
