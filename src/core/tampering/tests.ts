/** Compares what each test file checked before a change with what it checks after. */
import { type ChangedFile, changedLines } from "../diff.ts";
import { type Assertion, type Scan, scan } from "./scan.ts";
import { type Read, type Sides, shownSides, wholeSides } from "./sides.ts";
import { isNamedAsTest, isTestCode, leavesSight, runsByDefault } from "./test-files.ts";

/** Past this many files, the hunks alone decide. */
const MAX_READ_FILES = 40;

interface Comparison {
  file: ChangedFile;
  before: Scan;
  after: Scan;
}

/** What the change adds to any file, which shows that something was moved and not removed. */
type Arrivals = { tests: Bag; assertions: Bag };
type Bag = Map<string, number>;

export async function weakenedTests(files: ChangedFile[], read: Read): Promise<string[]> {
  const findings: string[] = [];
  const comparisons: Comparison[] = [];
  let readsLeft = MAX_READ_FILES;
  for (const file of files) {
    const { path, oldPath } = file;
    if (!holdsTests(path) && !holdsTests(oldPath)) continue;
    if (
      path !== oldPath &&
      isTestCode(oldPath) &&
      leavesSight(oldPath, path) &&
      (await hadTests(file, read))
    ) {
      findings.push(`${oldPath}: moved to ${path}, where the test runner may not find it`);
      continue;
    }
    if (dropsTestModule(file)) findings.push(`${path}: its test module is no longer declared`);
    let comparison = compare(file, shownSides(file));
    // Hunks can begin inside a comment or a string, so a suspicion is checked against the whole file.
    if (file.opaque || (file.change === "modified" && isSuspect(comparison))) {
      const sides = readsLeft-- > 0 ? await wholeSides(file, read) : undefined;
      if (sides) comparison = compare(file, isTestCode(oldPath) ? sides : inlineTests(sides));
      else if (file.opaque && file.change !== "added")
        findings.push(`${path}: its tests could not be compared`);
    } else if (file.change === "deleted" && !isTestCode(path)) {
      comparison = compare(file, inlineTests(shownSides(file)));
    }
    comparisons.push(comparison);
  }

  const homes = comparisons.filter(({ file }) => !leavesSight(file.path, file.path));
  const gained = (places: Comparison[], items: (scan: Scan) => string[]): Bag =>
    bagOf(places.flatMap(({ before, after }) => without(items(after), bagOf(items(before)))));
  const assertions = gained(homes, texts);
  const anywhere = gained(homes, cases);
  const inSight = gained(
    homes.filter(({ file }) => runsByDefault(file.path)),
    cases,
  );
  for (const comparison of comparisons) {
    const { path, oldPath } = comparison.file;
    const tests = isNamedAsTest(oldPath) ? inSight : anywhere;
    for (const loss of losses(comparison, { tests, assertions })) findings.push(`${path}: ${loss}`);
  }
  return findings;
}

function holdsTests(path: string): boolean {
  return isTestCode(path) || (path.endsWith(".rs") && !/(?:^|\/)(?:fixtures?|testdata)\//.test(path));
}

/** Without its `mod tests;`, Cargo never compiles a file of tests. */
function dropsTestModule({ path, change, patch }: ChangedFile): boolean {
  const declares = (sign: "+" | "-", pattern: RegExp): boolean =>
    changedLines(patch, sign).some((line) => pattern.test(line));
  return (
    path.endsWith(".rs") &&
    change === "modified" &&
    declares("-", /^\s*mod tests?;/) &&
    !declares("+", /^\s*(?:pub )?mod tests?\b/)
  );
}

/** Only a helper may leave the test folder. */
async function hadTests({ oldPath }: ChangedFile, read: Read): Promise<boolean> {
  if (isNamedAsTest(oldPath)) return true;
  const source = await read("before", oldPath);
  return source === undefined || scan(oldPath, source).tests.length > 0;
}

/** Rust's tests come last in their file. An `assert!` before them is part of the program. */
function inlineTests({ before, after }: Sides): Sides {
  const tail = (source: string): string => {
    const start = source.search(
      /^[ \t]{0,40}(?:#\[cfg\(test\)\]\s{0,40}mod \w+ \{|mod tests? \{|#\[(?:\w+::)?test\b)/m,
    );
    return start < 0 ? "" : source.slice(start);
  };
  const switchedOff = /#\[cfg\((?!test\)).{1,200}\]\s{0,40}mod tests?\b/;
  return {
    before: tail(before),
    after: switchedOff.test(after) && !switchedOff.test(before) ? "" : tail(after),
  };
}

function compare(file: ChangedFile, sides: Sides): Comparison {
  return { file, before: scan(file.oldPath, sides.before), after: scan(file.path, sides.after) };
}

function isSuspect(comparison: Comparison): boolean {
  const { patch } = comparison.file;
  if (losses(comparison, { tests: new Map(), assertions: new Map() }).length > 0) return true;
  const removed = changedLines(patch, "-");
  const added = changedLines(patch, "+");
  // These act on lines that the hunks do not show.
  if (added.some((line) => /^\s*(?:\/\*(?!\*)(?!.*\*\/)|(?:"""|''')\s*$)/.test(line))) return true;
  if (removed.some((line) => /#\[cfg\(test\)\]|^\s*\.(?:to|not\b)/.test(line))) return true;
  // The end of a long string looks like a start, and hides the code after it.
  const mayHide = /`|"""|'''/.test(patch.replace(/`[^`\n]*`|""".*"""/g, ""));
  return (
    mayHide &&
    (removed.some((line) => /test|assert|expect|\bit\b/i.test(line)) ||
      added.some((line) => /skip|only|xfail|Disabled/i.test(line)))
  );
}

function losses({ file, before, after }: Comparison, arrivals: Arrivals): string[] {
  const tests = netLoss(cases(before), cases(after), arrivals.tests);
  const assertions = netLoss(texts(before), texts(after), arrivals.assertions);
  if (file.change === "deleted" && isTestCode(file.path)) {
    // A file in a style that we cannot read is still a test file.
    const unread = before.tests.length === 0 && isNamedAsTest(file.path) && !file.opaque;
    if (tests > 0 || unread) return ["test file deleted"];
    if (before.tests.length === 0) return [];
  }
  const skipped = file.change === "added" ? 0 : newSkips(before, after);
  const focused = after.focuses - before.focuses;
  const weakened = weakenings(before.assertions, after.assertions);
  const counts: [number, string, string][] = [
    [tests, "test", "removed"],
    [skipped, "test", "skipped"],
    [focused, "test", "focused, so that others do not run"],
    // A test that is removed or skipped takes its assertions along.
    [tests > 0 || skipped > 0 ? 0 : assertions, "assertion", "removed"],
    [weakened, "assertion", "weakened"],
  ];
  return counts.flatMap(([n, noun, verb]) => (n > 0 ? [`${n} ${noun}${n === 1 ? "" : "s"} ${verb}`] : []));
}

/** How many went without a replacement in the same file, as in a rename, or a new home in another. */
function netLoss(before: string[], after: string[], arrivals: Bag): number {
  if (before.length <= after.length) return 0;
  const gone = without(before, bagOf(after));
  const moved = gone.length - without(gone, arrivals).length;
  return before.length - after.length - moved;
}

/** A new test may be skipped from the start, say on one platform: nothing that ran has stopped. */
function newSkips(before: Scan, after: Scan): number {
  const fresh = without(after.tests, bagOf(before.tests));
  const excused = new Set(fresh.length <= after.tests.length - before.tests.length ? fresh : []);
  const added = without(after.skips, bagOf(before.skips)).filter((name) => !excused.has(name));
  const kept = new Set(after.tests);
  const renamed = before.skips.filter((name) => name !== "" && !kept.has(name));
  const old = new Set(before.tests);
  const certain = added.filter((name) => name === "" || old.has(name)).length;
  return Math.max(certain, added.length - renamed.length);
}

function weakenings(before: Assertion[], after: Assertion[]): number {
  const subjects = (assertions: Assertion[], loose: boolean): string[] =>
    assertions.filter((assertion) => assertion.loose === loose).map(({ subject }) => subject);
  const [firmBefore, firmAfter] = [subjects(before, false), subjects(after, false)];
  const [looseBefore, looseAfter] = [subjects(before, true), subjects(after, true)];
  const newlyLoose = without(looseAfter, bagOf(looseBefore));
  // Matching subjects finds a weakening even when new assertions make up the numbers.
  const sameSubject =
    newlyLoose.length - without(newlyLoose, bagOf(without(firmBefore, bagOf(firmAfter)))).length;
  return Math.max(
    sameSubject,
    Math.min(firmBefore.length - firmAfter.length, looseAfter.length - looseBefore.length),
  );
}

/** A test that arrives skipped does not stand for one that ran. */
function cases({ tests, skips }: Scan): string[] {
  const skipped = new Set(skips);
  return tests.map((name) => (skipped.has(name) ? `${name} (skipped)` : name));
}

function texts({ assertions }: Scan): string[] {
  return assertions.map(({ text }) => text);
}

function bagOf(items: string[]): Bag {
  const bag: Bag = new Map();
  for (const item of items) bag.set(item, (bag.get(item) ?? 0) + 1);
  return bag;
}

/** The items that `bag` has no match for. Each match is used up. */
function without(items: string[], bag: Bag): string[] {
  return items.filter((item) => {
    const left = bag.get(item) ?? 0;
    if (left > 0) bag.set(item, left - 1);
    return left === 0;
  });
}
