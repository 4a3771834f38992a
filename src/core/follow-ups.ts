/** Reviewers word the same fault differently each time, so titles are compared by their words. */
const SHARED_WORDS = 0.6;

function wordsOf(title: string): Set<string> {
  return new Set(
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}_]{3,}/gu)
      ?.map((word) => word.replace(/s$/, "")),
  );
}

export function isSameFollowUp(one: string, other: string): boolean {
  const [ours, theirs] = [wordsOf(one), wordsOf(other)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return one === other || shared / (ours.size + theirs.size - shared) >= SHARED_WORDS;
}
