/**
 * The workflow interpreter. It keeps no position: it replays the recorded results over the workflow,
 * and the first steps without one are due. A step's path names its loops and rounds, as in
 * `review.2/repair.1/builder`, so each path runs once.
 */
import { z } from "zod";
import { type Feedback, feedback } from "./model/work.ts";

export type Step =
  | LeafStep
  | { kind: "parallel"; id: string; steps: Step[] }
  | { kind: "loop"; id: string; tries: number; steps: Step[] };

export type LeafStep =
  | { kind: "agent"; id: string; result: "change" | "review" | "reply" }
  | { kind: "gate"; id: string }
  | { kind: "checkpoint"; id: string };

const id = z.string().regex(/^[a-z][a-z-]*$/);

const steps: z.ZodType<Step[]> = z.lazy(() =>
  z
    .array(
      z.discriminatedUnion("kind", [
        z.strictObject({ kind: z.literal("agent"), id, result: z.enum(["change", "review", "reply"]) }),
        z.strictObject({ kind: z.literal("gate"), id }),
        z.strictObject({ kind: z.literal("checkpoint"), id }),
        z.strictObject({ kind: z.literal("parallel"), id, steps }),
        z.strictObject({ kind: z.literal("loop"), id, tries: z.int().min(1).max(10), steps }),
      ]),
    )
    .min(1)
    .refine((list) => new Set(list.map((step) => step.id)).size === list.length, "Step ids must differ."),
);

export const workflowSchema = z.strictObject({ steps });
export type Workflow = z.infer<typeof workflowSchema>;

export const stepResult = z.union([z.literal("passed"), feedback]);
export type StepResult = z.infer<typeof stepResult>;
export type StepResults = Record<string, StepResult>;

export interface DueStep {
  path: string;
  step: LeafStep;
  /** What sent the work round each loop that holds this step, outermost first. */
  feedback: Feedback[];
}

export type Progress =
  | { state: "due"; steps: DueStep[] }
  | { state: "passed" }
  | { state: "failed"; feedback: Feedback[] }
  /** A loop has used its tries. No loop around it tries again. */
  | { state: "exhausted"; tries: number; feedback: Feedback[] };

export function progressOf(workflow: Workflow, results: StepResults, brief: Feedback[]): Progress {
  return inSequence(workflow.steps, { results, prefix: "", feedback: brief });
}

interface Place {
  results: StepResults;
  prefix: string;
  feedback: Feedback[];
}

function inSequence(list: Step[], place: Place): Progress {
  for (const step of list) {
    const progress = ofStep(step, place);
    if (progress.state !== "passed") return progress;
  }
  return { state: "passed" };
}

function ofStep(step: Step, place: Place): Progress {
  const path = place.prefix + step.id;
  if (step.kind === "loop") return inLoop(step.steps, step.tries, path, place);
  if (step.kind === "parallel") return together(step.steps, { ...place, prefix: `${path}/` });
  const result = Object.hasOwn(place.results, path) ? place.results[path] : undefined;
  if (result === undefined) return { state: "due", steps: [{ path, step, feedback: place.feedback }] };
  return result === "passed" ? { state: "passed" } : { state: "failed", feedback: [result] };
}

function inLoop(body: Step[], tries: number, path: string, place: Place): Progress {
  let feedback = place.feedback;
  for (let round = 1; round <= tries; round++) {
    const progress = inSequence(body, { ...place, prefix: `${path}.${round}/`, feedback });
    if (progress.state !== "failed") return progress;
    feedback = [...place.feedback, ...progress.feedback];
  }
  return { state: "exhausted", tries, feedback };
}

/** Every branch finishes first, so that their failures go back as one batch. */
function together(branches: Step[], place: Place): Progress {
  const all = branches.map((branch) => ofStep(branch, place));
  const due = all.flatMap((progress) => (progress.state === "due" ? progress.steps : []));
  if (due.length > 0) return { state: "due", steps: due };
  const exhausted = all.find((progress) => progress.state === "exhausted");
  if (exhausted) return exhausted;
  const failures = all.flatMap((progress) => (progress.state === "failed" ? progress.feedback : []));
  return failures.length > 0 ? { state: "failed", feedback: failures } : { state: "passed" };
}
