/** One run, from its order to a result. It never throws: whatever goes wrong is a result too. */
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { TooMuchOutput } from "../adapters/git/git.ts";
import { FetchFailed } from "../adapters/git/mirrors.ts";
import { SandboxError } from "../adapters/sandbox/sandbox.ts";
import { BUNDLE_BYTES } from "../core/limits.ts";
import type { RunEnding, RunOrder, RunResult } from "../core/model/run.ts";
import { redact } from "../core/text/secrets.ts";
import { keepEnd } from "../core/text/shorten.ts";
import * as say from "../core/wording/runs.ts";
import { type Conventions, readConventions, readToolchain, type Toolchain } from "../playbook/conventions.ts";
import { resolveCommands } from "../playbook/stacks.ts";
import { build } from "./build.ts";
import { gate } from "./gate.ts";
import { type Done, Ended, type Job, type WorkerParts } from "./job.ts";
import { reply, review } from "./read.ts";

export interface Finished {
  result: RunResult;
  bundle?: Uint8Array;
}

type Place = Pick<Job, "owner" | "folder" | "signal" | "log">;

export class Runner {
  readonly #parts: WorkerParts;
  /** By repository and commits, which never change. */
  readonly #studied = new LRUCache<string, [Conventions, Toolchain]>({ max: 200 });

  constructor(parts: WorkerParts) {
    this.#parts = parts;
  }

  async run(order: RunOrder, place: Place): Promise<Finished> {
    const spend = { usd: 0 };
    try {
      const job = await this.#prepare(order, place, spend);
      const { ending, tip } = await carryOut(job);
      if (!tip || tip === order.unpublished?.tip || job.published.includes(tip)) {
        return { result: { ending, ...spend, commits: null } };
      }
      const bundle = await job.scratch.bundle(tip, job.published);
      if (bundle.length > BUNDLE_BYTES) throw new TooMuchOutput();
      // Only the gate brings in what was pushed meanwhile.
      const onto = order.kind === "gate" || !order.unpublished ? order.head : order.unpublished.onto;
      return {
        result: { ending, ...spend, commits: { tip, bundle: order.id, onto, needs: job.published } },
        bundle,
      };
    } catch (error) {
      return { result: { ending: this.#endingFor(error, place), ...spend, commits: null } };
    }
  }

  async #prepare(order: RunOrder, place: Place, spend: Job["spend"]): Promise<Job> {
    const { item, base, head, unpublished, trustedCommit, manifest } = order;
    const merging =
      order.kind === "gate"
        ? []
        : order.feedback.flatMap((one) => (one.kind === "conflict" ? [one.with] : []));
    const published = [
      ...new Set([base.commit, ...(head ? [head] : []), ...merging, ...(unpublished?.needs ?? [])]),
    ];
    const remote = { repository: item.repository, url: order.cloneUrl };
    const scratch = await this.#parts.mirrors.scratch(
      join(place.folder, "git"),
      remote,
      [...published, trustedCommit],
      unpublished,
    );

    const key = [item.repository.id, trustedCommit, base.commit].join(" ");
    const studied =
      this.#studied.get(key) ??
      (await Promise.all([readConventions(scratch, trustedCommit), readToolchain(scratch, base.commit)]));
    this.#studied.set(key, studied);
    const [conventions, { detected, registries, lacks }] = studied;
    const commands = resolveCommands(manifest, detected);
    const egress = { hosts: [...registries, ...manifest.network] };
    return {
      ...this.#parts,
      ...place,
      order,
      scratch,
      published,
      conventions,
      commands,
      egress,
      lacks,
      spend,
    };
  }

  #endingFor(error: unknown, { signal, log }: Place): RunEnding {
    if (signal.aborted) return { kind: "cancelled" };
    if (error instanceof Ended) return error.ending;
    if (error instanceof TooMuchOutput) return { kind: "blocked", cause: say.changeTooLarge, output: "" };
    const cause = keepEnd(redact((error as Error).message, this.#parts.secrets), 2000);
    log.warn({ cause }, "A run could not be carried out");
    if (error instanceof FetchFailed) return { kind: "delayed", by: "github", cause: say.fetchFailed(cause) };
    if (error instanceof SandboxError) return { kind: "blocked", cause: say.sandboxFailed, output: cause };
    return { kind: "crashed", cause };
  }
}

function carryOut(job: Job): Promise<Done> {
  const { order } = job;
  if (order.kind === "gate") return gate({ ...job, order });
  return { change: build, review, reply }[order.kind]({ ...job, order });
}
