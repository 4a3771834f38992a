/** Which replies mean that the model is down, and what to tell the operator. */
import { z } from "zod";
import type { ModelFailure } from "./model-health.ts";

export const NO_KEY: ModelFailure = {
  cause: "There is no key for the model. Set ANTHROPIC_API_KEY.",
  lasting: true,
};
export const CUT_SHORT: ModelFailure = { cause: "The model's service broke off in the middle of a reply." };
export const NO_ANSWER: ModelFailure = { cause: "The model's service took a request and did not answer." };

export function unreachable(code: string): ModelFailure {
  return {
    cause: `The model's service cannot be reached (${code}). Check the network and ANTHROPIC_BASE_URL.`,
  };
}

const errorBody = z.object({ error: z.object({ message: z.string() }) });

/** Undefined where the request itself was at fault, such as a prompt that is too long. */
export function failureOf(status: number, body: string, retryAfter?: string): ModelFailure | undefined {
  const retryAfterMs = waitMs(retryAfter);
  if (status === 401) {
    return { cause: "The model's service refused the key (401). Check ANTHROPIC_API_KEY.", lasting: true };
  }
  if (status === 402 || (status === 400 && isOutOfCredit(body))) {
    return { cause: "The model's account is out of credit. Add credit, or raise its limit.", lasting: true };
  }
  if (status === 403) {
    return { cause: "The model's service denied access (403). Check what ANTHROPIC_API_KEY may use." };
  }
  if (status === 429) return { cause: "The model's rate limit or quota is used up (429).", retryAfterMs };
  if (status >= 500)
    return { cause: `The model's service is failing or overloaded (${status}).`, retryAfterMs };
  if (status < 400) return { cause: `The model's service redirects (${status}). Check ANTHROPIC_BASE_URL.` };
  return undefined;
}

/** Complaints about a request read `field: problem`, and an agent can name a field as it likes. */
function isOutOfCredit(body: string): boolean {
  try {
    const { message } = errorBody.parse(JSON.parse(body)).error;
    return (
      /^(Your credit balance|You have reached your .*usage limit)/i.test(message) && !message.includes(": ")
    );
  } catch {
    return false;
  }
}

function waitMs(retryAfter = ""): number | undefined {
  const ms = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return ms > 0 ? ms : undefined;
}
