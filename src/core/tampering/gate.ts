/** Finds edits to what the gate and CI run, and to the settings of the tools that they run. */
import { parse as parseToml } from "smol-toml";
import { type ChangedFile, changedLines } from "../diff.ts";
import { filesRunBy, INSTALL_HOOKS, parsePackage, wordsOf } from "./scripts.ts";
import { type Read, type Sides, shownSides, wholeSides } from "./sides.ts";
import { isTestCode, nameOf } from "./test-files.ts";

const CI =
  /^(?:\.github\/(?:workflows\/[^/]+\.ya?ml$|actions\/)|\.(?:circleci|buildkite|woodpecker)\/|\.gitlab\/ci\/|(?:\.(?:gitlab-ci|travis|drone|cirrus|woodpecker)|\.?appveyor|(?:azure|bitbucket)-pipelines)\.ya?ml$|Jenkinsfile$)/;
const SETTINGS = new RegExp(
  `^(?:${[
    /(?:vitest|jest|playwright|cypress|karma|ava|wdio|eslint|stylelint|prettier)(?:[.-][\w-]+)?\.(?:config|conf|workspace)(?:\.\w+)?\.(?:[cm]?[jt]s|json)/,
    /\.(?:mocha|eslint|nyc|c8|stylelint|prettier|oxlint|tap|coverage|pylint)rc(?:\.\w+)?|\.(?:eslint|prettier)ignore/,
    /[tj]sconfig(?:\.[\w.-]+)?\.json|biome\.jsonc?|pyrightconfig\.json|\.?codecov\.ya?ml|\.pre-commit-config\.yaml/,
    /\.?(?:pytest|mypy|tox)\.ini|\.?(?:pytest|ruff|clippy|rustfmt|nextest)\.toml|\.flake8|pylintrc|noxfile\.py/,
    /\.golangci\.\w+|\.rspec|\.rubocop\.yml|(?:phpunit|checkstyle|testng)\.xml(?:\.dist)?|phpstan\.neon|junit-platform\.properties/,
  ]
    .map(({ source }) => source)
    .join("|")})$`,
);
const PROJECT = /^(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml)$/;
const SAMPLE = /(?:^|\/)(?:fixtures?|__fixtures__|testdata|node_modules)\//;
const LAUNCHER = /(?:^|\/)(?:(?:scripts|bin|tools|ci)\/tests?\.\w+|run[^/]*)$/;
const PYTHON_TOOLS = "pytest|coverage|mypy|pyright|ruff|pylint|flake8|pycodestyle|tox|black|poe";

/** For files that also hold ordinary things such as dependencies: the part that decides what is checked. */
const PARTS: [path: RegExp, part: (text: string) => unknown][] = [
  [
    /(?:^|\/)pyproject\.toml$/,
    (text) => tomlKeys(text, new RegExp(`^tool\\.(?:${PYTHON_TOOLS}|.*\\.scripts)\\.`)),
  ],
  [
    /(?:^|\/)Cargo\.toml$/,
    (text) =>
      tomlKeys(
        text,
        /^(?:workspace\.)?lints\.|^profile\.test\.|^workspace\.(?:exclude|default-members)\.|^(?:package\.autotests|(?:lib|bin|test)\.(?:test|doctest|harness|required-features))\./,
      ),
  ],
  [
    /(?:^|\/)\.cargo\/config(?:\.toml)?$/,
    (text) => tomlKeys(text, /^alias\.|\.(?:runner|rustflags|rustc-wrapper)\./),
  ],
  [
    /(?:^|\/)setup\.cfg$/,
    (text) =>
      text
        .split(/^(?=\[)/m)
        .filter((section) => new RegExp(`^\\[(?:tool:)?(?:${PYTHON_TOOLS}|aliases)`).test(section))
        .map(withoutLayout),
  ],
  [/(?:^|\/)pom\.xml$/, mavenChecks],
  [/(?:^|\/)\.(?:npmrc|yarnrc)$/, linesWith(/^\s*(?:script-shell|node-options|ignore-scripts|if-present)\b/)],
  [
    /(?:^|\/)conftest\.py$/,
    linesWith(
      /collect_ignore|pytest_(?:collection_modifyitems|ignore_collect|runtest_makereport|sessionfinish)/,
    ),
  ],
  [
    /(?:^|\/)build\.gradle(?:\.kts)?$/,
    linesWith(
      /ignoreFailures|[eE]xclude(?:Tags|Tests|Categories)|includeTestsMatching|useJUnit|\bonlyIf\b|\benabled\s*=|\bexclude\W{1,3}\*/,
    ),
  ],
  [/(?:^|\/)vite\.config\.[cm]?[jt]s$/, (text) => blockAt(text, text.search(/\btest:/))],
];

export async function gateEdits(files: ChangedFile[], commands: string[], read: Read): Promise<string[]> {
  const real = files.filter(({ path, oldPath }) => !SAMPLE.test(path) || !SAMPLE.test(oldPath));
  // A test that the gate names, as in `node test.js`, may grow like any other.
  const candidates = real.filter(({ oldPath }) => !isTestCode(oldPath) || LAUNCHER.test(oldPath));
  const packages = new Set(
    candidates.flatMap(({ oldPath }) => /^(.+)\/(?:scripts|bin|tools)\//.exec(oldPath)?.[1] ?? []),
  );
  const run = candidates.length > 0 ? await filesRunBy(commands, [...packages], read) : new Set<string>();
  const runnable = new Set(candidates);
  const newProjects = new Set(
    real
      .filter(({ path, change }) => change === "added" && PROJECT.test(nameOf(path)))
      .map(({ path }) => folderOf(path)),
  );

  async function findingsIn(file: ChangedFile): Promise<string[]> {
    const is = (test: (path: string) => boolean): boolean => test(file.path) || test(file.oldPath);
    const verb = file.path !== file.oldPath ? "moved" : file.change === "modified" ? "changed" : file.change;
    const edited = (what: string): string[] => (onlyReformatted(file) ? [] : [`${what} ${verb}`]);
    if (is((path) => CI.test(path))) return edited("CI definition");
    // A new package of a workspace brings its own settings, and had no checks to weaken.
    if (file.change === "added" && file.path.includes("/") && newProjects.has(folderOf(file.path))) return [];
    if (is((path) => SETTINGS.test(nameOf(path)))) return edited("test or lint settings");
    if (is((path) => nameOf(path) === "package.json")) {
      return onlyVersions(file) ? [] : compared(file, read, (sides) => packageEdits(sides, commands));
    }
    const part = PARTS.find(([pattern]) => is((path) => pattern.test(path)))?.[1];
    if (part) {
      const same = ({ before, after }: Sides): boolean => canonical(part(before)) === canonical(part(after));
      return compared(file, read, (sides) => (same(sides) ? [] : ["test or lint settings changed"]));
    }
    return runnable.has(file) && is((path) => run.has(path)) ? edited("script that the gate runs") : [];
  }

  const findings: string[] = [];
  for (const file of real)
    for (const text of await findingsIn(file)) findings.push(`${file.oldPath}: ${text}`);
  return findings;
}

/** What cannot be read or parsed is unknown, which is not fine. */
async function compared(
  file: ChangedFile,
  read: Read,
  compare: (sides: Sides) => string[],
): Promise<string[]> {
  const sides = await wholeSides(file, read);
  const unknown = ["its settings could not be compared"];
  if (!sides) return unknown;
  try {
    // Under another name, a file has no effect.
    const [was, is] = [nameOf(file.oldPath), nameOf(file.path)];
    if (was === is) return compare(sides);
    const known = PROJECT.test(was) || PARTS.some(([pattern]) => pattern.test(file.oldPath));
    return compare(known ? { ...sides, after: "" } : { ...sides, before: "" });
  } catch {
    return unknown;
  }
}

function onlyVersions({ patch, path, oldPath, opaque }: ChangedFile): boolean {
  const lines = [...changedLines(patch, "-"), ...changedLines(patch, "+")];
  return (
    !opaque && path === oldPath && lines.every((line) => /^\s*"[^"]+": "[~^]?\d+\.[\w.+-]+",?\s*$/.test(line))
  );
}

function packageEdits(sides: Sides, commands: string[]): string[] {
  const [before, after] = [parsePackage(sides.before), parsePackage(sides.after)];
  const old = new Map(Object.entries(before.scripts));
  const called = [...commands, ...old.values()].flatMap((command) =>
    wordsOf(String(command).replace(/[;&|()]/g, " ")),
  );
  const known = new Set([...called, ...old.keys()]);
  const groups = called.filter((word) => word.endsWith(":*")).map((word) => word.slice(0, -1));
  const runsUnasked = (name: string): boolean =>
    INSTALL_HOOKS.includes(name) ||
    (/^(?:pre|post)/.test(name) && known.has(name.replace(/^(?:pre|post)/, ""))) ||
    commands.some((command) => wordsOf(command).includes(name)) ||
    groups.some((group) => name.startsWith(group));
  const changed = [...old].flatMap(([name, script]) => {
    if (!Object.hasOwn(after.scripts, name)) return [`script "${name}" removed`];
    return after.scripts[name] === script ? [] : [`script "${name}" changed`];
  });
  const added = Object.keys(after.scripts).filter((name) => !old.has(name) && runsUnasked(name));
  const tools = ["jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig", "eslintIgnore", "xo"].filter(
    (key) => canonical(before[key]) !== canonical(after[key]),
  );
  return [
    ...changed,
    ...added.map((name) => `script "${name}" added, which the gate may run`),
    ...tools.map((key) => `"${key}" settings changed`),
  ];
}

function onlyReformatted(file: ChangedFile): boolean {
  if (file.change !== "modified" || file.opaque || file.path !== file.oldPath) return false;
  const { before, after } = shownSides(file);
  if (/\.(?:jsonc?|[cm]?[jt]s|toml|xml)$/.test(file.path))
    return withoutLayout(before) === withoutLayout(after);
  // In YAML, Python, Makefiles and shell scripts, indentation and quotes have meaning.
  return meaningfulLines(before).join("\n") === meaningfulLines(after).join("\n");
}

function meaningfulLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => !/^\s*(?:$|#(?!!)|\/\/)/.test(line));
}

function withoutLayout(text: string): string {
  return meaningfulLines(text)
    .join("")
    .replace(/[\s"';]/g, "")
    .replace(/,(?=[)\]}]|$)/g, "");
}

function linesWith(pattern: RegExp): (text: string) => string[] {
  return (text) =>
    meaningfulLines(text)
      .filter((line) => pattern.test(line))
      .map(withoutLayout);
}

/** The settings whose dotted name, with a final dot, matches. A list of tables shares one name. */
function tomlKeys(text: string, pattern: RegExp): string[] {
  const flatten = (value: unknown, name: string): string[] => {
    if (typeof value !== "object" || value === null) return pattern.test(name) ? [`${name}=${value}`] : [];
    return Object.entries(value).flatMap(([key, item]) =>
      flatten(item, Array.isArray(value) ? name : `${name}${key}.`),
    );
  };
  return flatten(parseToml(text), "").sort();
}

function mavenChecks(text: string): string[] {
  const xml = text.replace(/\s+/g, "").replace(/<version>[^<]*<\/version>/g, "");
  const plugins = xml
    .split("<plugin>")
    .slice(1)
    .map((part) => part.split("</plugin>", 1)[0] ?? "")
    .filter((plugin) => /surefire|failsafe|jacoco|checkstyle|spotbugs|pmd|enforcer|spotless/.test(plugin));
  return [
    ...plugins,
    ...(xml.match(
      /<(?:skip\w{0,20}|[\w.]{1,40}\.skip|maven\.test\.[\w.]{1,40}|testFailureIgnore|test|testSourceDirectory)>[^<]*/g,
    ) ?? []),
  ];
}

/** From `start` to the brace that closes the first one opened. */
function blockAt(text: string, start: number): string {
  if (start < 0) return "";
  let depth = 0;
  let end = start;
  for (; end < text.length; end++) {
    if (text[end] === "{") depth++;
    if (text[end] === "}" && --depth <= 0) break;
  }
  return withoutLayout(text.slice(start, end));
}

/** JSON in which the order of keys makes no difference. */
function canonical(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}
