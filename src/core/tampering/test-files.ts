/** Tells tests by their paths. */

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|spec|e2e|cypress|testdata|__(?:tests|mocks|snapshots|fixtures)__|(?:unit|integration)[_-]tests?|src\/\w+Test|src\/testFixtures|[\w.]+\.(?:Unit|Integration)?Tests?|Tests)\//;
const SUPPORT_FOLDER = /(?:^|\/)(?:fixtures?|__fixtures__|testdata|__snapshots__|__mocks__|node_modules)\//;
const SUPPORT_NAME = /(?:^|\/)conftest\.py$|\.snap$/;

/** Names that a runner picks up wherever they are. */
const TEST_NAME = new RegExp(
  [
    /[._-](?:test|spec|cy|test-d|e2e-spec)\.[cm]?[jt]sx?$/,
    /^tests?\.(?:[cm]?[jt]s|py|rs)$/,
    /^test_.*\.(?:py|rb|c|cc|cpp)$/,
    /_(?:test|spec)\.(?:rb|exs|lua)$/,
    /_(?:unit)?tests?\.(?:py|go|rs|dart|c|cc|cpp)$/,
    /(?:Tests?|TestCase|[a-z]IT)\.(?:java|kt|scala|groovy|cs|php|swift)$/,
    /Spec\.(?:scala|groovy)$/,
    /\.bats$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|cs|php|swift|rb|exs|dart|c|cc|cpp|lua|bats)$/;

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A test, or a fixture, snapshot or helper of one. */
export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || SUPPORT_NAME.test(path) || TEST_NAME.test(nameOf(path));
}

/** Code whose tests and assertions count: no data, and no sample project that a test works on. */
export function isTestCode(path: string): boolean {
  return isTestFile(path) && CODE.test(path) && !SUPPORT_FOLDER.test(path);
}

export function isNamedAsTest(path: string): boolean {
  return isTestCode(path) && (TEST_NAME.test(nameOf(path)) || /^Test[A-Z].*\.java$/.test(nameOf(path)));
}

/** Whether a runner that found tests at `from` would, by its defaults, miss them at `to`. */
export function leavesSight(from: string, to: string): boolean {
  const parked = /(?:^|\/)(?:[._][^/_][^/]*|disabled|skip(?:ped)?|ignored?|archived?|quarantined?)\//;
  if (parked.test(to) && !parked.test(from)) return true;
  // Cargo finds tests by attribute, in any source file.
  if (to.endsWith(".rs")) return !isTestCode(to) && !/(?:^|\/)src\//.test(to);
  if (/(?:^|\/)src\/test\//.test(from) && /(?:^|\/)src\/main\//.test(to)) return true;
  if (/(?:^|\/)_[^/]*\.go$/.test(to)) return true;
  if (!isTestCode(to)) return true;
  return isNamedAsTest(from) && !runsByDefault(to);
}

/** In a test folder, a file with a plain name may be a test or only a helper. */
export function runsByDefault(path: string): boolean {
  return isNamedAsTest(path) || path.includes("__tests__/") || path.endsWith(".rs");
}
