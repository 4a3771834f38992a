/**
 * A checkout inside a sandbox. Git runs in there for every step, so the host never reads the
 * workspace: objects go in as read-only mounts, and commits come out as a bundle on standard output.
 */
import { join } from "node:path";
import type { Box, BoxCommand, BoxResult } from "../adapters/sandbox/sandbox.ts";
import { BUNDLE_BYTES } from "../core/limits.ts";
import { redact } from "../core/text/secrets.ts";
import { keepEnd } from "../core/text/shorten.ts";
import * as say from "../core/wording/runs.ts";
import type { StepOutcome } from "../playbook/gate.ts";
import { Ended, type Job } from "./job.ts";

const GIT_TIMEOUT_MS = 10 * 60_000;
const COMMAND_OUTPUT_BYTES = 200 * 1024 * 1024;
const KEPT_OUTPUT_BYTES = 16_000;

/** The repository's own hooks and settings have no say in Factory's git commands. */
const PRELUDE = `set -e
git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.quotePath=false "$@"; }`;

/** What tools leave behind in repositories that forgot to ignore it. Tracked files are unaffected. */
const LITTER = "node_modules/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .venv/ '*.egg-info/'";

const CHECK_OUT = `
git init -q -b work --template=
mkdir .git/info
printf '%s\\n' /run/objects/0 /run/objects/1 > .git/objects/info/alternates
printf '%s\\n' ${LITTER} > .git/info/exclude
printf '[user]\\nname = Factory\\nemail = factory@localhost\\n[gc]\\nauto = 0\\n' >> .git/config
echo "$2" > .git/refs/heads/base
git reset -q --hard "$1"
if [ -e Cargo.toml ] || [ -e pom.xml ]; then echo /target/ >> .git/info/exclude; fi`;

/** What `setup` made is not part of the change, and what it altered is put back. */
const SETTLE = `
git ls-files --others --exclude-standard --directory | sed 's/[][*?\\\\ ]/\\\\&/g; s|^|/|' >> .git/info/exclude
git reset -q --hard`;

/** Work whose history was rewritten becomes one commit on the start, so nothing published is replaced. */
const COLLECT = `
start=$1 scope=$2; shift 2
rm -f .git/index.lock
git add "$scope"
tree=$(git write-tree)
tip=$(git rev-parse -q --verify HEAD) && git merge-base --is-ancestor "$start" "$tip" || tip=$start
merging=$(git rev-parse -q --verify MERGE_HEAD || true)
if [ -n "$merging" ] || [ "$tree" != "$(git rev-parse "$tip^{tree}")" ]; then
  tip=$(git commit-tree --no-gpg-sign "$tree" -p "$tip" \${merging:+-p "$merging"})
fi
if [ -z "$(git rev-list -1 "$tip" --not "$start" "$@")" ]; then exit 0; fi
git update-ref refs/factory/result "$tip"
git bundle create -q - refs/factory/result --not "$start" "$@"`;

export class Workspace {
  readonly box: Box;
  readonly #job: Job;
  readonly #start: string;

  private constructor(job: Job, box: Box, start: string) {
    this.#job = job;
    this.box = box;
    this.#start = start;
  }

  static async open(job: Job, name: string, start: string): Promise<Workspace> {
    const box = await job.sandbox.open({
      folder: join(job.folder, name),
      owner: job.owner,
      image: job.order.manifest.image,
      mounts: job.scratch.objectFolders.map((source, index) => ({ source, target: `/run/objects/${index}` })),
    });
    const workspace = new Workspace(job, box, start);
    await workspace.#git(CHECK_OUT, [start, job.order.base.commit]);
    return workspace;
  }

  /** Runs one of the repository's commands. It can reach package registries, and never the model. */
  async execute(step: string, command: string): Promise<StepOutcome> {
    const { proxies, egress, times, secrets, signal } = this.#job;
    const proxy = await proxies.open({ ...egress, model: false });
    const began = performance.now();
    const result = await this.box
      .run({
        argv: ["sh", "-c", command],
        env: { ...proxy.env, ...environmentOf(this.#job) },
        mounts: proxy.mounts,
        proxySocket: proxy.socket,
        timeoutMs: times.commandMs,
        maxOutputBytes: COMMAND_OUTPUT_BYTES,
        signal,
      })
      .finally(() => proxy.close());
    signal.throwIfAborted();
    const seconds = (performance.now() - began) / 1000;
    const passed = result.exitCode === 0;
    if (passed && step === "setup") await this.#git(SETTLE, []);
    const limit = { timeout: "It ran past its time limit.", output: "It printed more than is allowed." }[
      result.ended as string
    ];
    const output = [result.output.trimEnd(), limit, say.refusedHosts(proxy.refusedHosts())]
      .filter(Boolean)
      .join("\n");
    return { passed, seconds, output: keepEnd(redact(output, secrets), KEPT_OUTPUT_BYTES) };
  }

  /** Leaves the conflicts in the files, for a builder. */
  async beginMerge(commit: string): Promise<void> {
    await this.#git('git merge --no-commit --no-ff "$1" || git rev-parse -q --verify MERGE_HEAD', [commit]);
  }

  /** Makes these paths what they are in another commit. */
  async takeFrom(commit: string, paths: string[]): Promise<void> {
    const script = 'git --literal-pathspecs checkout "$1" --pathspec-from-file=- --pathspec-file-nul';
    await this.#git(script, [commit], { stdin: paths.join("\0") });
  }

  /** Commits what is uncommitted, and brings the new commits into the host's scratch repository. */
  async collect(message: string, files: "all" | "tracked"): Promise<string | undefined> {
    const { scratch, published } = this.#job;
    const { stdout } = await this.#git(
      COLLECT,
      [this.#start, files === "all" ? "--all" : "--update", ...published],
      {
        stdin: message,
        captureStdout: true,
        maxOutputBytes: BUNDLE_BYTES,
        // A run that is shut down still hands over what it has.
        signal: undefined,
      },
    );
    if (stdout.length === 0) return undefined;
    const tip = await scratch.unbundle(stdout);
    if (!(await scratch.contains(tip, this.#start)))
      throw new Error("The sandbox's commits do not build on its start.");
    return tip;
  }

  async #git(script: string, args: string[], options: Partial<BoxCommand> = {}): Promise<BoxResult> {
    const result = await this.box.run({
      argv: ["sh", "-c", `${PRELUDE}\n${script}`, "sh", ...args],
      timeoutMs: GIT_TIMEOUT_MS,
      maxOutputBytes: 10 * 1024 * 1024,
      signal: this.#job.signal,
      ...options,
    });
    if (result.exitCode === 0) return result;
    if (result.ended === "output" && options.captureStdout)
      throw new Ended({ kind: "blocked", cause: say.changeTooLarge, output: "" });
    throw new Error(
      `git failed in the sandbox (${result.exitCode ?? result.ended}): ${result.output.trim()}`,
    );
  }
}

export function environmentOf({ order }: Job): Record<string, string> {
  return { CI: "true", ...order.manifest.env };
}
