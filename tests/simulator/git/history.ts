export interface Identity {
  name: string;
  email: string;
  date: string;
}

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
  author: Identity;
  committer: Identity;
  message: string;
}

/** The commit graph, in memory so that questions about it need no process. */
export class History {
  /** Parents before children. */
  readonly commits = new Map<string, Commit>();
  /** Commits that GitHub shows as verified. They carry no real signature. */
  readonly verified = new Set<string>();

  get(sha: string): Commit {
    const commit = this.commits.get(sha);
    if (!commit) throw new Error(`Unknown commit ${sha}`);
    return commit;
  }

  contains(head: string, ancestor: string): boolean {
    return this.#reachable(head).has(ancestor);
  }

  /** What `head` has and `base` lacks, oldest first. */
  between(base: string | undefined, head: string): Commit[] {
    const [known, wanted] = [this.#reachable(base), this.#reachable(head)];
    return [...this.commits.values()].filter(({ sha }) => wanted.has(sha) && !known.has(sha));
  }

  mergeBase(one: string, other: string): string | undefined {
    const [left, right] = [this.#reachable(one), this.#reachable(other)];
    return [...this.commits.keys()].findLast((sha) => left.has(sha) && right.has(sha));
  }

  #reachable(head: string | undefined): Set<string> {
    const seen = new Set(head ? [head] : []);
    for (const sha of seen) for (const parent of this.get(sha).parents) seen.add(parent);
    return seen;
  }
}
