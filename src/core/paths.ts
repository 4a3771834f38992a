import ignore from "ignore";

/** Tests repository paths against patterns that mean what they do in `.gitignore`, in any letter case. */
export function matchesAny(patterns: readonly string[]): (path: string) => boolean {
  // Without allowRelativePaths, a file named "..." would throw.
  const rules = ignore({ ignoreCase: true, allowRelativePaths: true }).add(patterns.map(toRule));
  return (path) => rules.ignores(path.normalize().replace(/^\.?\//, ""));
}

/** Git matches nothing with `./x` and reads `#x` as a comment, which nobody means in a list of patterns. */
function toRule(pattern: string): string {
  const rule = pattern
    .normalize()
    .replace(/^(!?)\.\//, "$1/")
    .replace(/^#/, "\\#");
  return rule === "/" || rule === "." ? "*" : rule;
}
