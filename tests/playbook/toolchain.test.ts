import fc from "fast-check";
import semver from "semver";
import { describe, expect, test } from "vitest";
import { wantedTools } from "../../src/playbook/toolchain.ts";
import { programsOf } from "../../src/playbook/toolchain-programs.ts";
import { filesOf } from "../support/repository-files.ts";

const pom = (inner: string) => `<project><version>2.1</version>${inner}</project>`;
const requires = (range: string) => `[project]\nrequires-python = "${range}"`;

describe("a version file", () => {
  test.each([
    [".nvmrc", "\uFEFF# why\r\n v20.11.1 \r\n", "node", ["20.0.0", "20.19.0"], ["22.0.0"]],
    [".nvmrc", "lts/*", "node", ["20.1.0", "24.0.0"], ["23.0.0"]],
    [".nvmrc", "lts/Iron", "node", ["20.1.0"], ["22.0.0"]],
    [".node-version", '"22.x"', "node", ["22.3.0"], ["24.0.0"]],
    ["package.json", '{"engines":{"node":">= 18 <23"}}', "node", ["22.9.0"], ["16.0.0", "24.0.0"]],
    ["package.json", '{"engines":{"node":"20.11.1"}}', "node", ["20.19.0"], ["22.0.0"]],
    ["package.json", '{"volta":{"node":"18.1.0"},"engines":{"node":">=16"}}', "node", ["18.9.0"], ["20.0.0"]],
    ["package.json", "{,", "node", ["24.0.0"], []],
    [".tool-versions", "ruby 3.3.0\nnodejs  18.19.0 20.0.0 # two", "node", ["18.20.0"], ["20.0.0"]],
    [".tool-versions", "golang 1.22.3", "go", ["1.22.0"], ["1.23.0"]],
    [".tool-versions", "java temurin-21.0.2+13.0.LTS", "java", ["21.0.9"], ["25.0.0"]],
    ["mise.toml", '[tools]\npython = ["3.12", "3.11"]', "python", ["3.12.4"], ["3.11.0"]],
    ["mise.toml", '[tools]\nnode = { version = "22" }', "node", ["22.1.0"], ["24.0.0"]],
    [".python-version", "3.10.4\n3.9", "python", ["3.10.13"], ["3.1.0", "3.11.0"]],
    [".python-version", "cpython@3.12", "python", ["3.12.1"], ["3.13.0"]],
    ["pyproject.toml", requires(">3.9, !=3.9.7, <3.13"), "python", ["3.9.1", "3.12.9"], ["3.13.0"]],
    ["pyproject.toml", requires("~=3.10"), "python", ["3.13.0"], ["3.9.0"]],
    ["pyproject.toml", requires("~=3.10.2"), "python", ["3.10.9"], ["3.11.0"]],
    ["pyproject.toml", requires("==3.11.*"), "python", ["3.11.9"], ["3.12.0"]],
    ["pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.11"', "python", ["3.13.0"], ["3.10.0"]],
    ["test_calc.py", "", "python", ["3.8.0"], []],
    ["go.mod", "module a\n\ngo 1.21 // why\n", "go", ["1.21.0", "1.26.0"], ["1.20.9"]],
    ["rust-toolchain", "1.75.0\n", "rust", ["1.75.1"], ["1.76.0"]],
    ["rust-toolchain.toml", '[toolchain]\nchannel = "1.80"', "rust", ["1.80.1"], ["1.81.0"]],
    ["Cargo.toml", '[workspace.package]\nrust-version = "1.70"', "rust", ["1.90.0"], ["1.69.0"]],
    [".java-version", "1.8", "java", ["8.0.392"], ["11.0.0"]],
    [".java-version", "openjdk64-17.0.9", "java", ["17.0.1"], ["21.0.0"]],
    ["pom.xml", pom("<maven.compiler.target>1.8</maven.compiler.target>"), "java", ["8.0.1", "17.0.0"], []],
    [
      "pom.xml",
      pom(`<!-- <release>8</release> --><jdk> 21 </jdk><release>$\{jdk}</release>`),
      "java",
      ["21.0.0", "25.0.0"],
      ["17.0.0"],
    ],
  ])("%s with %j", async (file, text, name, served, refused) => {
    const [tool] = await wantedTools(filesOf({ [file]: text }));
    expect(tool).toMatchObject({ name, file });
    const serves = (version: string) => semver.satisfies(version, tool?.range ?? "none");
    expect([...served, ...refused].filter(serves)).toEqual(served);
  });

  test.each([
    [".nvmrc", "twenty"],
    [".nvmrc", "2\u00000\u0000"],
    [".python-version", "pypy3.10"],
    ["pyproject.toml", requires(">=3.12,<3.9")],
  ])("%s with %j is not guessed at", async (file, text) => {
    expect(await wantedTools(filesOf({ [file]: text }))).toStrictEqual([
      { name: expect.any(String), file, asked: expect.any(String) },
    ]);
  });

  test("whatever it holds gives a valid range or none", async () => {
    const names = [".nvmrc", ".python-version", ".go-version", ".java-version", "rust-toolchain"];
    const typed = fc.string({
      unit: fc.constantFrom(..."0129..v<>=~^*x,| -", "lts/", "nightly"),
      maxLength: 8,
    });
    await fc.assert(
      fc.asyncProperty(typed, async (text) => {
        const tools = await wantedTools(filesOf(Object.fromEntries(names.map((name) => [name, text]))));
        for (const { range = "*" } of tools) expect(semver.minVersion(range)).not.toBeNull();
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

test("a pin comes before a range, and an empty file or a person's environment says nothing", async () => {
  const files = {
    ".nvmrc": "\n",
    ".node-version": "22.1.0",
    "package.json": '{"engines":{"node":">=18"},"packageManager":"pnpm@9.0.0"}',
    ".python-version": "my-env",
    "pyproject.toml": requires(">=3.10"),
  };
  expect(await wantedTools(filesOf(files))).toMatchObject([
    { name: "node", file: ".node-version", prefer: "22.1.0" },
    { name: "python", file: "pyproject.toml" },
    { name: "pnpm" },
  ]);
});

test("packages bring their own tools, and a tool that no command calls is optional", async () => {
  const files = filesOf({ "package.json": "{}", "api/go.mod": "go 1.22", "other/Cargo.toml": "" });
  const needed = async (test: string) =>
    (await wantedTools(files, { folders: ["./api/"], commands: { test } }))
      .filter(({ optional }) => !optional)
      .map(({ file }) => file);
  expect(await needed("cd api && go test")).toEqual(["api/go.mod"]);
  expect(await needed("make test")).toEqual(["package.json", "api/go.mod"]);
});

test.each([
  ["make test && golangci-lint run | tee log 2>&1 >out", ["make", "golangci-lint", "tee"]],
  ["(cd web && CI=1 env A='b c' vitest) && (cd api && go test)", ["vitest", "go"]],
  ["set -e\n# lint; first\nruff check \\\n  src\necho 'a; b' \"c && d\"", ["ruff"]],
  ["./gradlew test; bin/check; $TOOL; ~/x", []],
  ['PATH="$HOME/bin:$PATH" pnpm test && tsc', ["tsc"]],
  ["make && export PATH=$PWD/bin:$PATH && built", ["make"]],
  [". .venv/bin/activate && pytest", []],
  ["pip install ruff && ruff check", ["pip"]],
  ["if command -v shellcheck; then shellcheck a; fi", []],
  ["gotestsum || go test", []],
  ["check() { make; }; check", []],
  ["cat <<END\nwords\nEND", []],
])("%j is sure to call %j", (test, programs) => {
  expect(programsOf({ setup: "installer", test })).toEqual(programs);
});
