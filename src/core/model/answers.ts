/** What agents return. Engines show these schemas to the model, so the descriptions are prompt text. */
import { z } from "zod";

/** Agents often write null for "nothing to say". */
function optional<T extends z.ZodType>(schema: T, description: string): z.ZodOptional<z.ZodNullable<T>> {
  return schema.nullish().describe(description);
}

export const OUTCOMES = ["done", "question", "too-large", "already-done", "blocked"] as const;
export const VERDICTS = ["approve", "request-changes", "discuss"] as const;
export const SEVERITIES = ["critical", "important", "minor"] as const;
export const GRADES = ["fixed", "partly-fixed", "not-fixed"] as const;

export const changeAnswer = z.object({
  outcome: z.enum(OUTCOMES),
  summary: z.string().describe("What you did; or your question; or what stands in the way."),
  title: optional(z.string(), "The pull request's title."),
  body: optional(z.string(), "The pull request's text, in Markdown."),
  replies: optional(
    z.array(z.object({ id: z.string(), reply: z.string(), fixed: z.boolean() })),
    "One for each remark that you were given.",
  ),
});

export const reviewAnswer = z.object({
  verdict: z.enum(VERDICTS),
  summary: z.string(),
  findings: optional(
    z.array(
      z.object({
        severity: z.enum(SEVERITIES),
        path: optional(z.string(), "From the repository's root."),
        line: optional(z.int(), "In the file as it is now."),
        body: z.string(),
        preexisting: optional(z.boolean(), "The fault was there before this change."),
      }),
    ),
    "New findings only.",
  ),
  earlier: optional(
    z.array(z.object({ id: z.string(), grade: z.enum(GRADES) })),
    "One for each earlier finding that you were given.",
  ),
});

export const replyAnswer = z.object({ summary: z.string().describe("Your answer, in Markdown.") });

/** A workflow names one of these for each agent. Only `change` may write to the workspace. */
export const ANSWERS = { change: changeAnswer, review: reviewAnswer, reply: replyAnswer } as const;

export type ChangeAnswer = z.infer<typeof changeAnswer>;
export type ReviewAnswer = z.infer<typeof reviewAnswer>;
