/** Tells what happens to one issue, from Factory's log and from GitHub's state. It knows no story. */
import { REVIEW_CHECK } from "../../src/core/names.ts";
import type { PullView } from "../../tests/simulator/index.ts";
import type { LogLine } from "../../tests/support/factory-process.ts";
import { type Board, plain } from "./board.ts";
import { detail, step, type Tone } from "./screen.ts";

const WARNING = 40;

const ENDINGS: Record<string, [string, Tone]> = {
  changed: ["finishes", "plain"],
  reviewed: ["finishes", "plain"],
  "gate-passed": ["passes", "good"],
  "gate-failed": ["fails, so nothing is pushed", "bad"],
  blocked: ["is blocked", "bad"],
  crashed: ["crashes", "bad"],
  delayed: ["cannot go on for now", "bad"],
  cancelled: ["is stopped", "bad"],
};

export class Narrator {
  readonly #began = performance.now();
  readonly #told = new Set<string>();

  get seconds(): number {
    return (performance.now() - this.#began) / 1000;
  }

  tell(who: string, what: string, tone?: Tone, more?: string): void {
    step(this.seconds, who, what, tone);
    if (more) detail(more);
  }

  hear({ level, msg, agent, ending, cause, err }: LogLine): void {
    const who = typeof agent === "string" ? agent : "Factory";
    if (msg === "A run began") {
      this.tell(who, who === "gate" ? "runs the repository's checks" : "starts in a fresh sandbox");
    } else if (msg === "A run ended") {
      this.tell(who, ...(ENDINGS[String(ending)] ?? [`ends: ${ending}`, "plain"]));
    } else if (level >= WARNING) {
      this.tell("Factory", msg, "bad", String(cause ?? (err as Error | undefined)?.message ?? ""));
    }
  }

  see({ pull, stage, closed }: Board): void {
    if (pull) this.#seePull(pull);
    if (closed) this.#once("closed", "GitHub", "the issue is closed");
    if (stage === "done" || stage === "ready" || stage === "blocked") {
      this.#once(
        stage,
        "GitHub",
        `the issue is labelled factory/${stage}`,
        stage === "blocked" ? "bad" : "good",
      );
    }
  }

  #seePull(pull: PullView): void {
    const head = pull.head.slice(0, 7);
    const gate = [...pull.body.matchAll(/^\| (\w+) \| `(.*)` \| (.*) \| .* \|$/gm)]
      .map(([, name, command, result]) => `${name}: ${command}, ${plain(result ?? "")}`)
      .join("\n");
    this.#once(`push ${head}`, "GitHub", `${head} is pushed to ${pull.branch}`);
    const kind = pull.draft ? "draft pull request" : "pull request";
    this.#once("pull", "GitHub", `${kind} #${pull.number} opens: ${pull.title}`, "plain", gate);
    for (const { name, state } of pull.checks.filter(({ name }) => name !== REVIEW_CHECK)) {
      const tone = state === "success" ? "good" : "plain";
      this.#once(`${name} ${head} ${state}`, "GitHub", `check "${name}" on ${head}: ${state}`, tone);
    }
    for (const { id, body, comments } of pull.reviews) {
      const [verdict = "", ...rest] = plain(body).split("\n");
      const findings = comments.map(
        (one) => `${one.path}:${one.line} ${plain(one.body).replace("\n\n", ": ")}`,
      );
      const tone = verdict.startsWith("Approved") ? "good" : "bad";
      this.#once(`review ${id}`, "GitHub", `review: ${verdict}`, tone, [...rest, ...findings].join("\n"));
    }
    for (const { id, path } of pull.threads.filter(({ resolved }) => resolved)) {
      this.#once(`resolved ${id}`, "GitHub", `the thread on ${path} is resolved`, "good");
    }
    if (pull.merged) this.#once("merged", "GitHub", `#${pull.number} is merged by ${pull.mergedBy}`, "good");
  }

  #once(key: string, ...line: Parameters<Narrator["tell"]>): void {
    if (this.#told.has(key)) return;
    this.#told.add(key);
    this.tell(...line);
  }
}
