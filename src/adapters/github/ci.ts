/** What is read about CI beyond the head's checks. */
import { z } from "zod";
import { usualChecks } from "../../core/ci.ts";
import { excerptOfLog } from "../../core/ci-log.ts";
import type { Check, CiEvidence } from "../../core/model/facts.ts";
import { RECENT_CHECKS } from "./documents.ts";
import { ifRefused, Unavailable } from "./errors.ts";
import { checksOf } from "./facts.ts";
import { readChecks } from "./observe.ts";
import { lastCommit, nodes } from "./replies.ts";
import type { Target } from "./repository.ts";

/** More failures than this are one fault seen many times, as in a matrix. */
const FAILURES_READ = 5;
/** The end of a log is kept, since that is where a job fails. */
const LOG_BYTES = 8 * 1024 * 1024;
const EXCERPT_BYTES = 10_000;
const LOG_TIMEOUT_MS = 60_000;

export async function readUsualChecks({ api, ref }: Target, base: string): Promise<string[]> {
  const shape = z.object({
    repository: z.object({ pullRequests: nodes(z.object({ commits: lastCommit })) }),
  });
  const { pullRequests } = (await api.query(RECENT_CHECKS, { repository: ref.nodeId, base }, shape))
    .repository;
  const contexts = pullRequests.map(
    ({ commits }) => commits[0]?.commit.statusCheckRollup?.contexts.nodes ?? [],
  );
  return usualChecks(contexts.map((list) => checksOf(list).map(({ name }) => name)));
}

export async function readCiEvidence(
  target: Target,
  baseCommit: string,
  failed: Check[],
  redact: (text: string) => string,
): Promise<CiEvidence> {
  const telling = failed.toSorted(
    (one, other) => Number(one.conclusion === "cancelled") - Number(other.conclusion === "cancelled"),
  );
  const excerpts: Record<string, string> = {};
  for (const [index, check] of telling.entries()) {
    excerpts[check.id] = index < FAILURES_READ ? await outputOf(target, check, redact) : redact(check.title);
  }
  return { baseChecks: await readChecks(target.api, target.ref, baseCommit), excerpts };
}

async function outputOf(target: Target, check: Check, redact: (text: string) => string): Promise<string> {
  const id = check.checkRunId;
  if (id === null) return redact([check.title, check.url].filter(Boolean).join("\n"));
  // A billing stop or a lost runner shows only in the annotations, and may leave no log.
  const parts = await Promise.all([
    check.workflowRunId === null ? "" : jobLog(target, id),
    reportOf(target, id),
  ]);
  return parts
    .map((text) => text && excerptOfLog(redact(text), EXCERPT_BYTES))
    .filter(Boolean)
    .join("\n");
}

async function reportOf({ api, at }: Target, id: number): Promise<string> {
  const text = z.string().nullable();
  const run = z.object({ output: z.object({ title: text, summary: text, text }) });
  const notes = z.array(z.object({ path: z.string(), start_line: z.number(), message: text }));
  const [{ output }, annotations] = await Promise.all([
    api.read("GET /repos/{owner}/{repo}/check-runs/{id}", { ...at, id }, run),
    api.read("GET /repos/{owner}/{repo}/check-runs/{id}/annotations", { ...at, id, per_page: 50 }, notes),
  ]);
  const placed = annotations.map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`);
  return [output.title, output.summary, output.text, ...placed].filter(Boolean).join("\n");
}

async function jobLog({ api, at }: Target, id: number): Promise<string> {
  const redirect = await api
    .call("GET /repos/{owner}/{repo}/actions/jobs/{id}/logs", { ...at, id, request: { redirect: "manual" } })
    .catch(ifRefused([403, 404, 410], () => undefined));
  const url = redirect?.headers.location;
  if (!url) return "";
  // The link is signed, and refuses a request that also has our token.
  const response = await fetch(url, { signal: AbortSignal.timeout(LOG_TIMEOUT_MS) });
  if (response.status >= 500) throw new Unavailable(`A job's log answered ${response.status}.`);
  if (!response.ok || !response.body) return "";
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body) {
    chunks.push(chunk);
    bytes += chunk.length;
    while (bytes > LOG_BYTES && chunks.length > 1) bytes -= chunks.shift()?.length ?? 0;
  }
  return Buffer.concat(chunks).toString();
}
