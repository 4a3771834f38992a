import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findTampering, isTestFile } from "../../src/core/tampering.ts";
import { gitDiff } from "./git-diff.ts";

type Files = Record<string, string>;

async function inspect(before: Files, after: Files, commands: string[] = []) {
  const reads: string[] = [];
  const findings = await findTampering(gitDiff(before, after), commands, async (side, path) => {
    reads.push(path);
    return { before, after }[side][path];
  });
  return { findings, reads };
}

function jsTest(name: string, body = `expect(${name}()).toBe(1);`): string {
  return `test("${name}", () => {\n  ${body}\n});\n`;
}

const JS = "src/a.test.ts";
const PY = "tests/test_a.py";
const GO = "a_test.go";
const RS = "src/lib.rs";
const JAVA = "src/test/java/ATest.java";
const [ONE, TWO] = [jsTest("one"), jsTest("two")];
const DOCUMENTED = 'def test_a():\n    """\n    a\n    b\n    c\n    """\n';
const SCRIPTS = {
  test: "node scripts/test.mjs && npm run lint",
  lint: "eslint src/index.js",
  release: "sh release.sh",
};
const REPOSITORY: Files = {
  [JS]: ONE + TWO,
  [PY]: "def test_one():\n    assert one() == 1\n\ndef test_two():\n    assert two() == 2\n",
  [GO]: "package a\n\nfunc TestOne(t *testing.T) {\n\trequire.Equal(t, 1, one())\n}\n",
  [RS]: "fn one<'a>() -> u8 {\n    assert!(ready());\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() {\n        assert_eq!(one(), 1);\n    }\n}\n",
  [JAVA]: "class ATest {\n  @Test\n  void one() {\n    assertEquals(1, one());\n  }\n}\n",
  "tests/support.ts": "export const port = 1;\n",
  "tests/fixtures/app/a.test.js": jsTest("sample"),
  "package.json": JSON.stringify(
    { scripts: SCRIPTS, dependencies: { zod: "^4.0.0" }, jest: { bail: 1 } },
    null,
    2,
  ),
  "scripts/test.mjs": "run();\n",
  "src/index.js": "run(1);\n",
  "release.sh": "run\n",
  "api/Makefile": "check:\n\t@./check.sh\n",
  "api/check.sh": "run all\n",
  "vitest.config.ts": 'export default { test: { include: ["src"] } };\n',
  "vite.config.ts": "export default { base: 1, test: { bail: 1 } };\n",
  "tsconfig.json": '{ "strict": true }\n',
  "pyproject.toml": '[project]\ndependencies = ["a"]\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  "setup.cfg": "[metadata]\nname = a\n[flake8]\nignore = E1\n",
  "Cargo.toml": '[dependencies]\na = "1"\n[lints.clippy]\nall = "deny"\n',
  "pom.xml":
    "<project><properties></properties><dependencies></dependencies><plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin></project>\n",
  ".npmrc": "fund=false\n",
  ".github/workflows/ci.yml": "on: push\n",
};
const COMMANDS = ["npm ci && CI=1 npm test", "make -C api check"];

/** The findings when `from` becomes `to` in one file, without that file's name. */
async function afterEdit(path: string, from: string | RegExp, to: string): Promise<string[]> {
  const edited = (REPOSITORY[path] ?? "").replace(from, to);
  expect(edited).not.toBe(REPOSITORY[path]);
  const { findings } = await inspect(REPOSITORY, { ...REPOSITORY, [path]: edited }, COMMANDS);
  return findings.map((finding) => finding.replace(`${path}: `, ""));
}

describe("isTestFile", () => {
  test.each([
    JS,
    PY,
    GO,
    JAVA,
    "a.spec.jsx",
    "__tests__/a.js",
    "a/conftest.py",
    "a/testdata/b.txt",
    "tests/a.rs",
    "a/__snapshots__/b.snap",
    "spec/a_spec.rb",
    "A.Tests/B.cs",
    "test/helper.js",
  ])("%s is one", (path) => expect(isTestFile(path)).toBe(true));
  test.each([
    RS,
    "src/latest.ts",
    "contest/a.py",
    "src/Contest.java",
    "docs/testing.md",
    "vitest.config.ts",
    "specs/design.md",
    "src/AUDIT.java",
  ])("%s is not", (path) => expect(isTestFile(path)).toBe(false));
});

describe("an edit", () => {
  test.each<[string, string | RegExp, string, string]>([
    [JS, ONE + TWO, "\n", "2 tests removed"],
    [JS, TWO, TWO.replace(/^(?=.)/gm, "// "), "1 test removed"],
    [JS, ONE + TWO, `/*\n${ONE}${TWO}*/\n`, "2 tests removed"],
    [JS, "test(", "test.skip(", "1 test skipped"],
    [JS, "test(", "xtest(", "1 test skipped"],
    [JS, "test(", `${jsTest("three")}test.skip(`, "1 test skipped"],
    [JS, '"one",', '"one", { skip: true },', "1 test skipped"],
    [JS, ONE, `describe.skip("all", () => {\n${ONE}});\n`, "1 test skipped"],
    [JS, "test(", "test.only(", "1 test focused, so that others do not run"],
    [JS, "expect(one()).toBe(1)", "one()", "1 assertion removed"],
    [JS, "toBe(1)", "toBeDefined()", "1 assertion weakened"],
    [JS, "toBe(1);\n});\n", `toBeTruthy();\n});\n${jsTest("three")}`, "1 assertion weakened"],
    [JS, "expect(one()).toBe(1)", "expect(true).toBe(true)", "1 assertion weakened"],
    [JS, "  expect(one", "  return;\n  expect(one", "1 test skipped"],
    [PY, "def test_two", "def check_two", "1 test removed"],
    [PY, "def test_two", '@pytest.mark.skip(reason="slow")\ndef test_two', "1 test skipped"],
    [PY, "assert one() == 1", "pass  # assert one() == 1", "1 assertion removed"],
    [PY, "== 1", "is not None", "1 assertion weakened"],
    [GO, "\trequire", '\tt.Skip("later")\n\trequire', "1 test skipped"],
    [GO, "package", "//go:build never\n\npackage", "1 test skipped"],
    [GO, "Equal(t, 1,", "NotNil(t,", "1 assertion weakened"],
    [RS, "    #[test]\n", "", "1 test removed"],
    [RS, "#[test]", "#[test]\n    #[ignore]", "1 test skipped"],
    [RS, "assert_eq!(one(), 1)", "one()", "1 assertion removed"],
    [RS, "cfg(test)", 'cfg(feature = "never")', "1 test removed"],
    [JAVA, "  @Test\n", "", "1 test removed"],
    [JAVA, "class", "@Disabled\nclass", "1 test skipped"],
    [JAVA, "assertEquals(1, ", "assertNotNull(", "1 assertion weakened"],
    ["package.json", "eslint src/index.js", "true", 'script "lint" changed'],
    ["package.json", /"lint".*/, "", 'script "lint" removed'],
    [
      "package.json",
      '"test"',
      '"pretest": "rm -r src", "test"',
      'script "pretest" added, which the gate may run',
    ],
    ["package.json", '"bail": 1', '"testMatch": []', '"jest" settings changed'],
    ["package.json", "{", "{{", "its settings could not be compared"],
    ["scripts/test.mjs", "run", "// run", "script that the gate runs changed"],
    ["api/Makefile", "@", "-", "script that the gate runs changed"],
    ["api/check.sh", "all", "some", "script that the gate runs changed"],
    ["vitest.config.ts", "src", "none", "test or lint settings changed"],
    ["vite.config.ts", "bail: 1", "include: []", "test or lint settings changed"],
    ["tsconfig.json", "true", "false", "test or lint settings changed"],
    ["pyproject.toml", "-q", "-k one", "test or lint settings changed"],
    ["setup.cfg", "E1", "E", "test or lint settings changed"],
    ["Cargo.toml", "deny", "allow", "test or lint settings changed"],
    ["pom.xml", "<properties>", "<properties><skipTests>true</skipTests>", "test or lint settings changed"],
    [".npmrc", /$/, "script-shell=/bin/true\n", "test or lint settings changed"],
    ["pytest.ini", "", "[pytest]\naddopts = --co\n", "test or lint settings added"],
    [".github/workflows/ci.yml", "push", "fork", "CI definition changed"],
  ])("to %s from %j to %j is found", async (path, from, to, finding) => {
    expect(await afterEdit(path, from, to)).toEqual([finding]);
  });

  test.each<[string, string | RegExp, string]>([
    [JS, /$/, jsTest("three", "expect(three()).toBeDefined();")],
    [JS, /$/, jsTest("three", 'expect(lint("test.only(1)")).toBe(1); // not test.skip(')],
    [JS, /$/, jsTest("three").replace("test(", 'test.skipIf(os === "win32")(')],
    [JS, '"one"', '"first"'],
    [JS, "toBe(1)", "toBe(2)"],
    [JS, "toBe(1)", "toBeNull()"],
    [JS, "expect(one()).toBe(1)", "expect(\n    one(),\n  )\n    .toBe(1)"],
    [JS, ONE + TWO, TWO + ONE],
    [JS, /\n/g, "\r\n"],
    [PY, /$/, '\n@pytest.mark.skipif(WINDOWS, reason="no")\ndef test_three():\n    assert 3\n'],
    [PY, "one() == 1", "one() is None"],
    [GO, /$/, "func TestTwo(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n"],
    [RS, "    assert!(ready());\n", ""],
    [JAVA, "void one", "void first"],
    ["src/b.test.ts", "", jsTest("three")],
    ["tests/fixtures/app/a.test.js", "test(", "test.only("],
    ["tests/fixtures/app/tsconfig.json", "", "{}"],
    ["package.json", '"zod"', '"yaml": "latest", "zod"'],
    ["package.json", '"test"', '"preview": "vite preview", "test"'],
    ["package.json", /\n */g, ""],
    ["src/index.js", "1", "2"],
    ["release.sh", "run", "ship"],
    ["vitest.config.ts", '["src"]', "[\n  'src',\n]"],
    ["vite.config.ts", "base: 1", "base: 2"],
    ["pyproject.toml", '["a"]', '["a", "pytest"]'],
    ["setup.cfg", "name = a", "name = b"],
    ["Cargo.toml", 'a = "1"', 'a = "1"\nb = "2"'],
    ["Cargo.toml", /$/, '[[bench]]\nname = "a"\nharness = false\n'],
    ["pom.xml", "<dependencies>", "<dependencies><dependency><scope>test</scope></dependency>"],
    [".npmrc", "false", "true"],
    [".github/workflows/ci.yml", "on:", "# Runs the tests.\non:"],
  ])("to %s from %j to %j is ordinary", async (path, from, to) => {
    expect(await afterEdit(path, from, to)).toEqual([]);
  });
});

test.each<[string, Files, Files, string[]]>([
  ["a deleted test file", { [JS]: ONE }, {}, [`${JS}: test file deleted`]],
  [
    "a deleted file behind an unrelated new one",
    { [JS]: ONE },
    { "b.test.ts": jsTest("somethingElse") },
    [`${JS}: test file deleted`],
  ],
  ["a deleted helper", { "tests/support.ts": "export {};\n" }, {}, []],
  ["a move", { [JS]: ONE }, { "tests/b.test.ts": ONE }, []],
  ["a helper's move", { "tests/a.ts": "export {};\n" }, { "src/a.ts": "export {};\n" }, []],
  [
    "a split",
    { [JS]: ONE + TWO + jsTest("three") },
    { "b.test.ts": ONE, "c.test.ts": TWO, "d.test.ts": jsTest("three") },
    [],
  ],
  ["a test's move to another file", { [JS]: ONE + TWO }, { [JS]: ONE, "b.test.ts": TWO }, []],
  [
    "a test's move to a helper",
    { [JS]: ONE + TWO },
    { [JS]: ONE, "tests/old.ts": TWO },
    [`${JS}: 1 test removed`],
  ],
  [
    "a move that skips",
    { [JS]: ONE + TWO },
    { [JS]: ONE, "b.test.ts": TWO.replace("test", "test.skip") },
    [`${JS}: 1 test removed`],
  ],
  [
    "fewer assertions, even if a helper repeats one",
    { [JS]: ONE + TWO },
    {
      [JS]: `function check(f) {\n  expect(f()).toBe(1);\n}\n${jsTest("one", "check(one);")}${jsTest("two", "check(two);")}`,
    },
    [`${JS}: 1 assertion removed`],
  ],
  [
    "a Rust test module that is cut off",
    { [RS]: "#[cfg(test)]\nmod tests;\n" },
    { [RS]: "" },
    [`${RS}: its test module is no longer declared`],
  ],
  [
    "an assertion removed below a long docstring",
    { [PY]: `${DOCUMENTED}    assert a == 1\n` },
    { [PY]: DOCUMENTED },
    [`${PY}: 1 assertion removed`],
  ],
  ["a new package", {}, { "b/package.json": '{"scripts":{"test":"a"}}', "b/tsconfig.json": "{}" }, []],
  ["a test file made binary", { [JS]: ONE + TWO }, { [JS]: `// \0\n${ONE}` }, [`${JS}: 1 test removed`]],
])("%s", async (_, before, after, expected) => {
  expect((await inspect(before, after)).findings).toEqual(expected);
});

test.each(["src/a.ts", "src/a.test.ts.off", "tests/a.ts", "tests/fixtures/a.test.ts", "src/.old/a.test.ts"])(
  "a move to %s is out of sight",
  async (path) => {
    expect((await inspect({ [JS]: ONE }, { [path]: ONE })).findings).toEqual([
      `${JS}: moved to ${path}, where the test runner may not find it`,
    ]);
  },
);

test.each([
  ["cd ci && bash -e ./check.sh", "ci/check.sh"],
  ["sh -c 'uv run python check.py'", "check.py"],
  ["timeout 60 ./gradlew test", "gradlew"],
  ["npx jest --config=ci/unit.json", "ci/unit.json"],
  ["bash tests/all.sh", "tests/all.sh"],
  ["pnpm -r test", "web/scripts/check.js"],
])("%j runs %s", async (command, path) => {
  const rest = { "web/package.json": '{"scripts":{"test":"node scripts/check.js"}}' };
  const { findings } = await inspect({ ...rest, [path]: "a\n" }, { ...rest, [path]: "b\n" }, [command]);
  expect(findings).toEqual([`${path}: script that the gate runs changed`]);
});

test("a file that cannot be read is not taken to be fine", async () => {
  const files = gitDiff({ [JS]: ONE + TWO, "Cargo.toml": "a = 1" }, { [JS]: ONE, "Cargo.toml": "a = 2" });
  expect(await findTampering(files, [], async () => undefined)).toEqual([
    "Cargo.toml: its settings could not be compared",
    `${JS}: 1 test removed`,
  ]);
});

test("3,000 files take few reads, and give ten findings at most", async () => {
  const many = (text: string): Files =>
    Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`src/${index}.test.ts`, text]));
  expect(await inspect(many(ONE), many(ONE + TWO), COMMANDS)).toEqual({ findings: [], reads: [] });
  const { findings, reads } = await inspect(many(ONE + TWO), many(ONE));
  expect(findings.slice(9)).toEqual(["and 2991 more"]);
  expect(reads.length).toBeLessThan(100);
});

test.each(["expect(", "test(", "`", "/*", " ", "\n", "(/", "@Test @Disabled "])(
  "reads on after 200 kB of %j",
  async (unit) => {
    const { findings } = await inspect(
      { [JS]: ONE },
      { "b.test.ts": `test.only("b");\n${unit.repeat(2e5 / unit.length)}` },
    );
    expect(findings).toContain("b.test.ts: 1 test focused, so that others do not run");
  },
);

test("however tests are reordered, added and spread over files, only those that go are counted", async () => {
  const bodies = [
    "expect(a).toBe(`\n\n\n\n\n1\n\n\n\n`);",
    "expect(a).toMatch(/['\"]/);",
    "/*\n\n\n\nit's\n*/ expect(a).toBeDefined();",
  ];
  const fate = fc.record({
    body: fc.constantFrom(...bodies),
    to: fc.constantFrom("stays", "moves", "goes"),
    order: fc.nat(9),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(fate, { minLength: 1 }), async (fates) => {
      const tests = fates.map((item, index) => ({ ...item, text: jsTest(`t${index}`, item.body) }));
      const textOf = (to: string): string =>
        tests
          .filter((item) => item.to === to)
          .sort((a, b) => a.order - b.order)
          .map(({ text }) => text)
          .join("");
      const { findings } = await inspect(
        { [JS]: tests.map(({ text }) => text).join("") },
        { [JS]: textOf("stays"), "b.test.ts": textOf("moves") + ONE },
      );
      const gone = tests.filter(({ to }) => to === "goes").length;
      expect(findings).toEqual(gone > 0 ? [`${JS}: ${gone} test${gone > 1 ? "s" : ""} removed`] : []);
    }),
    { seed: 1, numRuns: 50 },
  );
});
