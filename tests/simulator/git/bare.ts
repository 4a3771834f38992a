import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { timestamp } from "../state/hub.ts";
import { DIFF_FLAGS, type FileDiff, readDiff } from "./diff.ts";
import { type Commit, History, type Identity } from "./history.ts";
import { git, gitEnvironment, runGit } from "./run.ts";

export interface RefChange {
  ref: string;
  before: string | undefined;
  after: string | undefined;
}

export interface GitObject {
  sha: string;
  type: string;
  content: Buffer;
}

const CONFIG = `[core]
  bare = true
  hooksPath = ${JSON.stringify(fileURLToPath(new URL("hooks", import.meta.url)))}
  fsync = none
[http]
  receivepack = true
[receive]
  hideRefs = refs/pull
  autogc = false
[uploadpack]
  allowReachableSHA1InWant = true
  allowFilter = true
`;

/** Writes the few files of `git init --bare`, which saves a process. */
export async function initBare(path: string, branch: string): Promise<void> {
  await Promise.all(["objects/info", "refs"].map((name) => mkdir(join(path, name), { recursive: true })));
  await writeFile(join(path, "HEAD"), `ref: refs/heads/${branch}\n`);
  await writeFile(join(path, "config"), CONFIG);
}

/** A bare repository with its refs and commits mirrored in memory, and its immutable reads cached. */
export class BareRepository {
  readonly path: string;
  readonly history = new History();
  refs = new Map<string, string>();
  readonly #cache = new Map<string, Promise<unknown>>();

  constructor(path: string) {
    this.path = path;
  }

  branch(name: string): string | undefined {
    return this.refs.get(`refs/heads/${name}`);
  }

  branches(): string[] {
    const refs = [...this.refs.keys()].filter((ref) => ref.startsWith("refs/heads/"));
    return refs.map((ref) => ref.slice("refs/heads/".length)).sort();
  }

  /** A full ref, a short one, or a commit that may be abbreviated. */
  resolve(name: string): string | undefined {
    const ref = ["", "refs/", "refs/heads/", "refs/tags/"].find((prefix) => this.refs.has(prefix + name));
    if (ref !== undefined) return this.refs.get(ref + name);
    return name.length < 7 ? undefined : [...this.history.commits.keys()].find((sha) => sha.startsWith(name));
  }

  /** Catches up with the disk after a push, and returns what moved. */
  async refresh(): Promise<RefChange[]> {
    const format = "--format=%(refname) %(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)";
    const lines = (await git(this.path, ["for-each-ref", format])).split("\n").filter(Boolean);
    const refs = new Map(lines.map((line) => line.split(" ") as [string, string]));
    await this.#load([...refs.values()]);
    const changes = [...new Set([...this.refs.keys(), ...refs.keys()])]
      .map((ref) => ({ ref, before: this.refs.get(ref), after: refs.get(ref) }))
      .filter(({ before, after }) => before !== after);
    this.refs = refs;
    return changes;
  }

  async setRef(ref: string, after: string | undefined): Promise<RefChange> {
    const before = this.refs.get(ref);
    await git(this.path, after ? ["update-ref", ref, after] : ["update-ref", "-d", ref]);
    if (after) this.refs.set(ref, after);
    else this.refs.delete(ref);
    return { ref, before, after };
  }

  /** Copies a commit from a fork. */
  async fetch(source: BareRepository, sha: string): Promise<void> {
    if (this.history.commits.has(sha)) return;
    await git(this.path, ["fetch", "--quiet", "--no-tags", "--no-auto-gc", source.path, sha]);
    await this.#load([sha]);
    for (const signed of source.history.verified) this.history.verified.add(signed);
  }

  async commit(fields: Omit<Commit, "sha">): Promise<string> {
    const { tree, parents, author, committer, message } = fields;
    const line = ({ name, email, date }: Identity) => `${name} <${email}> ${Date.parse(date) / 1000} +0000`;
    const headers = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`)];
    const input = `${headers.join("\n")}\nauthor ${line(author)}\ncommitter ${line(committer)}\n\n${message}\n`;
    const sha = await git(this.path, ["hash-object", "-w", "-t", "commit", "--stdin"], { input });
    this.history.commits.set(sha, { ...fields, sha, message: message.trimEnd() });
    return sha;
  }

  /** The tree that merging gives, or undefined on a conflict. */
  async mergeTree(base: string, head: string): Promise<string | undefined> {
    if (this.history.contains(head, base)) return this.history.get(head).tree;
    if (!this.history.mergeBase(base, head)) return undefined;
    return this.#cached(`merge ${base} ${head}`, async () => {
      const { code, output } = await runGit(this.path, ["merge-tree", "--write-tree", base, head], {
        allow: [1],
      });
      return code === 0 ? output.toString().trim() : undefined;
    });
  }

  diff(from: string, to: string): Promise<FileDiff[]> {
    return this.#cached(`diff ${from} ${to}`, async () => {
      const { output } = await runGit(this.path, ["diff", ...DIFF_FLAGS, from, to]);
      return readDiff(output.toString());
    });
  }

  /** What `head` changes since it left `base`, as a pull request shows it. */
  changes(base: string, head: string): Promise<FileDiff[]> {
    return this.diff(this.history.mergeBase(base, head) ?? base, head);
  }

  /** The blob or tree at a path in a commit. */
  read(sha: string, path: string): Promise<GitObject | undefined> {
    return this.#cached(`read ${sha}:${path}`, () => this.object(`${sha}:${path}`));
  }

  async object(name: string): Promise<GitObject | undefined> {
    if (name.includes("\n")) return undefined;
    return objectFrom((await runGit(this.path, ["cat-file", "--batch"], { input: `${name}\n` })).output);
  }

  readSync(sha: string, path: string): GitObject | undefined {
    const options = { cwd: this.path, env: gitEnvironment(this.path), maxBuffer: Number.POSITIVE_INFINITY };
    return objectFrom(
      execFileSync("git", ["cat-file", "--batch"], { ...options, input: `${sha}:${path}\n` }),
    );
  }

  /** The entries of a tree, or with `recursive` all files under it. */
  list(
    tree: string,
    recursive = false,
  ): Promise<{ type: string; sha: string; size: number; name: string }[]> {
    return this.#cached(`list ${tree} ${recursive}`, async () => {
      const output = await git(this.path, ["ls-tree", "-zl", ...(recursive ? ["-r"] : []), tree]);
      return [...output.matchAll(/\d+ (\w+) (\w+) +(\S+)\t([^\0]+)/g)].map(
        ([, type = "", sha = "", size, name = ""]) => ({ type, sha, size: Number(size) || 0, name }),
      );
    });
  }

  async #load(heads: string[]): Promise<void> {
    const missing = heads.filter((sha) => !this.history.commits.has(sha));
    if (missing.length === 0) return;
    const format = `--format=${["%H", "%T", "%P", "%an", "%ae", "%aI", "%cn", "%ce", "%cI", "%B"].join("%n")}`;
    const input = `${[...missing, ...[...this.refs.values()].map((sha) => `^${sha}`)].join("\n")}\n`;
    const log = await git(this.path, ["log", "-z", "--date-order", "--reverse", format, "--stdin"], {
      input,
    });
    for (const record of log.split("\0").filter(Boolean)) {
      const [sha = "", tree = "", parents = "", ...rest] = record.split("\n");
      this.history.commits.set(sha, {
        sha,
        tree,
        parents: parents.split(" ").filter(Boolean),
        author: identityFrom(rest.slice(0, 3)),
        committer: identityFrom(rest.slice(3, 6)),
        message: rest.slice(6).join("\n").trimEnd(),
      });
    }
  }

  #cached<T>(key: string, compute: () => Promise<T>): Promise<T> {
    if (!this.#cache.has(key)) this.#cache.set(key, compute());
    return this.#cache.get(key) as Promise<T>;
  }
}

function identityFrom([name = "", email = "", date = ""]: string[]): Identity {
  return { name, email, date: timestamp(date || 0) };
}

function objectFrom(output: Buffer): GitObject | undefined {
  const end = output.indexOf("\n");
  const [, sha, type] = /^([0-9a-f]{40}) (\w+) \d+$/.exec(output.toString("utf8", 0, end)) ?? [];
  return sha && type ? { sha, type, content: output.subarray(end + 1, -1) } : undefined;
}
