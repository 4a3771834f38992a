/** Finds tests, skips and assertions in source code by pattern, whatever its layout. */

export interface Assertion {
  /** The statement without its layout. */
  text: string;
  /** What it looks at. */
  subject: string;
  /** It would accept nearly any value. */
  loose: boolean;
}

export interface Scan {
  tests: string[];
  /** For each skip, the name of its test, or "" for a whole suite. */
  skips: string[];
  focuses: number;
  assertions: Assertion[];
}

/** No name or statement is read further than this, which keeps a scan linear. */
const REACH = 400;

function everyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "gm");
}

const TEST = everyOf(
  /(?<![\w.$])(?:Deno\.|t\.)?[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|fixme|fails|failing|concurrent|serial|sequential|each|for|skipIf|runIf|prop)){0,4}\s{0,20}[(`]/,
  /^[ \t]{0,40}x?(?:it|test|specify|scenario) ["']|\b(?:t\.Run|It|TEST(?:_[FP]|_CASE)?)\(/,
  /\b(?:def|func|function) (?:\([^()\n]{1,80}\) )?(?:test|Test(?!Main\b)|Fuzz|Example)\w{0,200}/,
  /#\[(?:\w{1,20}::)?(?:test|rstest)\b|@(?:Test|ParameterizedTest|RepeatedTest|test)\b|\[(?:Fact|Theory|Test|TestMethod)\b/,
);
const SKIP_OF_SUITE =
  /\b(?:describe|suite|context)(?:\.\w{1,12})?\s{0,40}\.(?:skip|todo|skipIf|runIf|fixme)\b|\bx(?:describe|context)\b|\bpytestmark\b.{0,80}\b(?:skip|xfail)|\b__test__ = False|#!?\[cfg\((?:any\(\)|false)\)\]/;
const SKIP_OF_NEXT =
  /(?<![\w.$])(?:(?:it|test)(?:\.\w{1,12})?\s{0,40}\.(?:skip|todo|fixme|fails|failing|skipIf|runIf)\b|x(?:it|test|specify)\b(?=[ (.]))|@(?:pytest\.)?mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|#\[(?:ignore|should_panic)\b|@(?:Disabled|Ignore\b|EnabledIf|EnabledOn)|\[Ignore\b/;
const SKIP_WITHIN =
  /\b(?:t|this|ctx|context)\.(?:skip|todo)\(|\bpytest\.(?:skip|xfail|importorskip)\(|\.skipTest\(|\braise (?:unittest\.)?SkipTest|\.Skip(?:f|Now)?\(|\bassume(?:True|False)\(|markTestSkipped\(|[{,]\s{0,40}(?:skip|todo): (?:true|["'])|\bSkip = "|\benabled ?= ?false\)|^[ \t]{0,40}(?:skip|pending)(?: ["']|$)/;
/** A bare `return` that opens a block, with more code after it. */
const EARLY_RETURN = /\{\s{0,80}return;?[ \t\r]{0,80}\n\s{0,80}[^\s}]/;
const FOCUS =
  /\b(?:it|test|describe|suite|context)(?:\.\w{1,12})?\s{0,40}\.only\b|(?<![\w.$]|def |function )(?:fit|fdescribe|FIt|FDescribe)[( ]\s{0,40}["'`]/g;
const ASSERTION = everyOf(
  /(?<![\w$])(?:expect(?:\.soft|\.poll|TypeOf)?|Expect|(?:EXPECT|ASSERT)_\w{1,20}|XCTAssert\w{0,20})\s{0,20}[({]/,
  /(?<![\w$])(?:[aA]ssert\w{0,40}(?:\.\w{1,40}){0,2}!?|require\.(?!resolve|New)\w{1,40})\(/,
  /^[ \t]{0,80}(?:assert|refute)\w{0,30} |\bpytest\.(?:raises|warns)\(|\.should\b/,
  /\bt\.(?:Errorf?|Fatalf?|Fail(?:Now)?|is|not|ok|true|false|truthy|equal|deepEqual|throws(?:Async)?)\(/,
);
/** Matched against a statement with no spaces and with empty strings. */
const LOOSE = new RegExp(
  [
    /(?<!\.not)\.(?:toBe(?:Defined|Truthy|Falsy)|toThrow(?:Error)?|toHaveBeenCalled)\(\)/,
    /\.not\.toBe(?:Null|Undefined)\(|\.toBe(?:GreaterThan|LessThan|InstanceOf|TypeOf)|\.to\.(?:exist|be\.ok)/,
    /\(expect\.any(?:thing)?\(|^expect\((?:true|1)\)|\.is(?:NotNull|NotEmpty|_ok|_some|_err)\(\)/,
    /^(?:[aA]ssert|require)[._]?(?:Is)?(?:NotNone|NotNull|NotNil|NotEmpty|Instance|Greater|Less|ne!|not_nil)/,
    /^(?:assert(?:\.ok|True|\.True|!)?|t\.(?:ok|truthy))\(?[\w.]{1,80}\)?;?$|^assert.{0,200}isnotNone|or(?:True)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

export function scan(path: string, source: string): Scan {
  const code = withoutProse(path, source);
  const tests = Array.from(code.matchAll(TEST), ({ index }) => ({ index, name: nameAt(source, index) }));
  const within = owners(code, everyOf(SKIP_WITHIN, EARLY_RETURN), tests, (next) => tests[next - 1]?.name);
  const ahead = owners(code, SKIP_OF_NEXT, tests, (next, index) => {
    const previous = tests[next - 1];
    // An attribute may follow the one that marks the test.
    const marked =
      previous && index - previous.index < REACH && /^[#@[][^{]*$/.test(code.slice(previous.index, index));
    if (marked) return previous.name;
    const between = code.slice(index, Math.min(tests[next]?.index ?? index, index + REACH));
    return /\bclass\b/.test(between) ? "" : tests[next]?.name;
  });
  // A build constraint is a comment, and hides its whole file.
  const constraints = path.endsWith(".go") ? (source.match(/^\/\/(?:go:build| \+build) /m) ?? []) : [];
  return {
    tests: tests.map(({ name }) => name),
    skips: [
      ...within,
      ...ahead,
      ...owners(code, SKIP_OF_SUITE, tests, () => ""),
      ...constraints.map(() => ""),
    ],
    focuses: code.match(FOCUS)?.length ?? 0,
    assertions: Array.from(code.matchAll(ASSERTION), ({ index }) => assertionAt(source, code, index)),
  };
}

/** Names each match by `owner`, which is told the number of the first test at or after it. */
function owners(
  code: string,
  pattern: RegExp,
  tests: { index: number }[],
  owner: (next: number, index: number) => string | undefined,
): string[] {
  let next = 0;
  return Array.from(code.matchAll(everyOf(pattern)), ({ index }) => {
    while ((tests[next]?.index ?? Infinity) < index) next++;
    return owner(next, index) ?? "";
  });
}

function nameAt(source: string, index: number): string {
  const text = source.slice(index, index + REACH);
  const declared = /^(?:def|func|function|[#@[])/.test(text)
    ? /\b(?:def|func|function|fn|fun|void|Task) (?:\([^()]*\) )?(\w+|`[^`]*`)/.exec(text)
    : /(?:["'`])([^"'`\n]+)/.exec(text);
  return declared?.[1] ?? text.split("\n", 1)[0] ?? "";
}

function assertionAt(source: string, code: string, index: number): Assertion {
  const text = code.slice(index, index + REACH);
  let depth = 0;
  let end = 0;
  for (; end < text.length; end++) {
    const character = text.charAt(end);
    if ("([{".includes(character)) depth++;
    if (")]}".includes(character) && --depth < 0) break;
    if (depth === 0 && (character === ";" || (character === "\n" && !/^\s*\./.test(text.slice(end))))) break;
  }
  const compact = (part: string): string => part.replace(/[\s"'`]/g, "").replace(/,(?=[)\]}])/g, "");
  const statement = source.slice(index, index + end);
  return {
    text: compact(statement),
    subject: compact(
      /[( ]\s*(.*?)(?:\)\s*\.(?:to|not|is|re)|,| ==| is |\)?$)/s.exec(statement.trim())?.[1] ?? "",
    ),
    loose: LOOSE.test(compact(text.slice(0, end))),
  };
}

/** Blanks comments and the inside of strings, and keeps every position. */
function withoutProse(path: string, source: string): string {
  const opener = /\.(?:py|rb|exs|bats)$/.test(path)
    ? /"""|'''|["'#]/g
    : path.endsWith(".rs")
      ? /\/[/*]|'\\?"'|\br#{1,8}"|"/g
      : // The last form is a regular expression, which may hold a quote.
        /\/[/*]|"""|["'`]|(?<=[(,=:] ?)\/(?:\\.|[^\\/\n]){1,200}\//g;
  const parts: string[] = [];
  let position = 0;
  for (let match = opener.exec(source); match; match = opener.exec(source)) {
    const [open] = match;
    const start = match.index + open.length;
    const end = endOfProse(source, open, start, path.endsWith(".rs"), path.endsWith(".go"));
    const quote = /^["'`]/.test(open) ? open.charAt(0) : " ";
    const blank = source.slice(match.index + 1, end).replace(/[^\n]+/g, (run) => " ".repeat(run.length));
    parts.push(source.slice(position, match.index), quote, blank);
    position = opener.lastIndex = end;
  }
  return parts.join("") + source.slice(position);
}

function endOfProse(source: string, open: string, start: number, rust: boolean, go: boolean): number {
  const until = (close: string, keep = close.length): number => {
    const found = source.indexOf(close, start);
    return found < 0 ? source.length : found + keep;
  };
  if (open === "//" || open === "#") return until("\n", 0);
  if (open === "/*") return until("*/");
  if (open.startsWith("r#")) return until(`"${open.slice(1, -1)}`);
  if (open === '"""' || open === "'''" || (go && open === "`")) return until(open);
  if (open.length > 1) return start;
  for (let index = start; index < source.length; index++) {
    if (source[index] === "\\") index++;
    else if (source[index] === open) return index + 1;
    else if (source[index] === "\n" && open !== "`" && !rust) return index;
  }
  return source.length;
}
