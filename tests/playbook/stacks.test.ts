import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { detectStack } from "../../src/playbook/stacks.ts";
import { filesOf } from "../support/repository-files.ts";

function detect(files: Record<string, string>) {
  return detectStack(filesOf(files));
}

const has = (words: string) => expect.stringContaining(words);
const pkg = (fields: object) => ({ "package.json": JSON.stringify(fields) });
const app = { scripts: { test: "vitest" }, devDependencies: { vitest: "4" } };
const project = '[project]\nname = "a"\n';

const CASES: [string, Record<string, string>, object][] = [
  ["no stack", { "README.md": "", "docs/a.py": "" }, {}],
  ["no dependencies", pkg({ scripts: { test: "node --test" } }), { test: "npm run test" }],
  ["npm's placeholder", pkg({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), {}],
  ["a watcher", pkg({ scripts: { test: "jest --watchAll" } }), {}],
  ["a watcher switched off", pkg({ scripts: { test: "ng test --watch=false" } }), { test: "npm run test" }],
  ["a lone format script", pkg({ scripts: { format: "prettier -w ." } }), {}],
  [
    "every script",
    pkg({ scripts: { format: "a", "format:check": "b", lint: "c", "type-check": "d", build: "e" } }),
    {
      format: "npm run format",
      lint: "npm run lint",
      typecheck: "npm run type-check",
      build: "npm run build",
    },
  ],
  ["a byte order mark", { "package.json": '\uFEFF{"scripts":{"build":"a"}}' }, { build: "npm run build" }],
  ["a broken package.json", { "package.json": "{," }, { test: "npm test" }],
  ["odd fields", pkg({ scripts: { test: 1 }, dependencies: null, packageManager: 2 }), {}],
  ["npm, unlocked", pkg(app), { setup: has("--no-package-lock"), test: "npm run test" }],
  ["npm, locked", { ...pkg(app), "package-lock.json": "" }, { setup: has("npm ci"), test: "npm run test" }],
  [
    "pnpm by lock file",
    { ...pkg(app), "pnpm-lock.yaml": "lockfileVersion: '6.0'" },
    { setup: expect.stringMatching(/pnpm@8 .*--frozen-lockfile$/), test: has("pnpm run test") },
  ],
  [
    "packageManager before a lock file",
    { ...pkg({ ...app, packageManager: "yarn@1.22.22+sha1.ab" }), "package-lock.json": "" },
    { setup: expect.stringMatching(/yarn@1.22.22 .*rm -f yarn.lock/), test: has("yarn run test") },
  ],
  [
    "modern Yarn",
    { ...pkg(app), "yarn.lock": "__metadata:\n  version: 8\n" },
    { setup: expect.stringMatching(/cli-dist@4 .*--immutable$/), test: has("yarn run test") },
  ],
  [
    "a version that is not one",
    pkg({ ...app, packageManager: "bun@$(id)" }),
    { setup: has("bun@1 "), test: has("bun run test") },
  ],
  ["unittest alone", { "calc.py": "", "test_calc.py": "" }, { test: has("-m unittest discover") }],
  ["a tests package", { "calc.py": "", "tests/__init__.py": "" }, { test: has("-s tests -t .") }],
  ["a stray script", { ...pkg({}), "release.py": "", "tests/a.js": "" }, {}],
  [
    "pytest in a comment",
    { "requirements.txt": "flask # not pytest" },
    { setup: has("-r requirements.txt") },
  ],
  [
    "Django",
    { "requirements.txt": "", "manage.py": "" },
    { setup: has("venv"), test: has("manage.py test") },
  ],
  [
    "pip with every tool",
    {
      "pyproject.toml": `${project}optional-dependencies.test = ["pytest"]\n[tool.ruff.lint]\n[tool.mypy]\nfiles = "a"`,
      ".pre-commit-config.yaml": "- id: ruff-format",
    },
    {
      setup: has('-e ".[test]"'),
      format: has("ruff format ."),
      lint: has("ruff check"),
      typecheck: expect.stringMatching(/-m mypy$/),
      test: has("-m pytest"),
    },
  ],
  ["mypy.ini", { "setup.cfg": "", "mypy.ini": "[mypy]\n" }, { setup: has("mypy"), typecheck: has("mypy .") }],
  ["uv", { "pyproject.toml": project, "uv.lock": "" }, { setup: has("uv sync --inexact --frozen") }],
  ["Poetry, unlocked", { "pyproject.toml": "[tool.poetry]" }, { setup: has("rm -f poetry.lock") }],
  ["a broken pyproject.toml", { "pyproject.toml": "[[" }, {}],
  [
    "Go",
    { "go.mod": "module a\nrequire b v1" },
    { setup: "go mod download", lint: "go vet ./...", build: has("go build"), test: "go test ./..." },
  ],
  [
    "Rust",
    { "Cargo.toml": "", "Cargo.lock": "" },
    { setup: has("fetch --locked"), build: has("cargo build"), test: has("test --workspace --locked") },
  ],
  [
    "Maven's wrapper",
    { "pom.xml": "", mvnw: "", ".mvn/wrapper": "" },
    { setup: has("settings.xml"), build: has("./mvnw"), test: "sh ./mvnw -B -ntp test" },
  ],
];

describe("detectStack", () => {
  test.each(CASES)("%s", async (_, files, commands) => {
    expect((await detect(files)).commands).toEqual(commands);
  });

  test("several stacks all run", async () => {
    expect(await detect({ ...pkg(app), "go.mod": "" })).toMatchObject({
      stacks: ["node", "go"],
      commands: { test: "npm run test && go test ./..." },
      registries: expect.arrayContaining(["registry.npmjs.org", "proxy.golang.org"]),
    });
  });

  test("any mix of projects gives commands that a shell can parse", async () => {
    await fc.assert(
      fc.asyncProperty(fc.shuffledSubarray(CASES), async (cases) => {
        const { commands } = await detect(Object.assign({}, ...cases.map(([, files]) => files)));
        expect(spawnSync("sh", ["-n", "-c", Object.values(commands).join("\n")]).status).toBe(0);
      }),
      { seed: 1, numRuns: 25 },
    );
  });
});
