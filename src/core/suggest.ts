import { distance } from "fastest-levenshtein";

/** The candidate that `word` is most likely a slip for, if any is near enough to be worth naming. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.trim().toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = editsBetween(typed, candidate.toLowerCase());
    if (edits >= bestDistance || edits >= typed.length) continue;
    best = candidate;
    bestDistance = edits;
  }
  return best;
}

/** Two swapped letters are one slip of the fingers, though Levenshtein counts two edits. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join("") === [...b].sort().join("") ? 1 : edits;
}
