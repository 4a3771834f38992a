import { chmod, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import {
  HostTools,
  missingPrograms,
  provideTools,
  sayMissingPrograms,
} from "../../src/adapters/sandbox/toolchains.ts";
import { wantedTools } from "../../src/playbook/toolchain.ts";
import { filesOf } from "../support/repository-files.ts";
import { SANDBOX_KINDS, testSandbox } from "../support/sandboxes.ts";
import { openShell, plant, scratch } from "./fixtures.ts";

type Files = Record<string, string>;

describe("in a container", () => {
  const provide = async (files: Files, image?: string) =>
    provideTools("container", await wantedTools(filesOf(files)), { host: new HostTools("/unused"), image });

  test.each<[Files, string | undefined, Files?]>([
    [{ "README.md": "" }, undefined],
    [{ "package.json": "{}" }, "node:24"],
    [{ ".nvmrc": "v20.11.1" }, "node:20.11.1"],
    [{ ".nvmrc": "lts/*" }, "node:24"],
    [{ "package.json": '{"engines":{"node":"^20.19 || ^22.12"}}' }, "node:22"],
    [{ "package.json": '{"engines":{"node":"~20.11.1"}}' }, "node:20.11"],
    [{ "package.json": '{"engines":{"node":">=26.1"}}' }, "node:26"],
    [{ "pyproject.toml": '[project]\nrequires-python = ">=3.9,<3.12"' }, "python:3.11"],
    [{ ".python-version": "3.14" }, "python:3.14"],
    [{ "go.mod": "go 1.21" }, "golang:1.26"],
    [{ "go.mod": "go 1.30.2" }, "golang:1.30"],
    [{ "go.mod": "go 1.21\ntoolchain go1.22.3" }, "golang:1.22.3"],
    [{ "Cargo.toml": "" }, "rust:1"],
    [{ "rust-toolchain": "1.75" }, "rust:1.75.0", { RUSTUP_TOOLCHAIN: "1.75.0" }],
    [{ "pom.xml": "" }, "maven:3-eclipse-temurin-21"],
    [{ "pom.xml": "<java.version>14</java.version>" }, "maven:3-eclipse-temurin-17"],
  ])("%j runs in %s", async (files, image, env = {}) => {
    const provided = await provide(files);
    expect("missing" in provided ? provided : [provided.image, provided.env]).toEqual([image, env]);
  });

  test.each<[Files, RegExp]>([
    [
      { "package.json": "{}", "go.mod": "go 1.21" },
      /`package.json`.* Node and `go.mod`.* Go `1.21` or later.*`image`/,
    ],
    [{ "rust-toolchain": "nightly" }, /Rust `nightly`.*no official image/],
    [{ "mise.toml": "[tools]\nnode = 22.x" }, /`mise.toml` is not valid TOML/],
    [{ ".nvmrc": "twenty" }, /`.nvmrc`.*`twenty`.*cannot read/],
  ])("%j needs an image to be chosen", async (files, words) => {
    expect(await provide(files)).toEqual({ missing: expect.stringMatching(words) });
    expect(await provide(files, "own:1")).toMatchObject({ image: "own:1" });
  });
});

describe("on bubblewrap", () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await testSandbox("bubblewrap");
  });

  /** A home folder to install small stand-ins in. Their versions are ones that no real host has. */
  async function newHost(env: (home: string) => Files = () => ({})) {
    const home = await scratch();
    const host = new HostTools(join(await scratch(), "tools"), { HOME: home, ...env(home) });
    const provide = async (files: Files) =>
      provideTools("bubblewrap", await wantedTools(filesOf(files)), { host });
    return {
      home,
      provide,
      async install(prefix: string, program: string, prints: string, others: Files = {}) {
        await plant(join(home, prefix, "bin", program), `#!/bin/sh\necho ${prints}`, 0o755);
        await chmod(join(home, prefix, "bin"), 0o755);
        for (const [path, text] of Object.entries(others)) await plant(join(home, prefix, path), text, 0o755);
      },
      async run(files: Files, script: string) {
        const provided = await provide(files);
        if ("missing" in provided) throw new Error(provided.missing);
        const sh = await openShell(sandbox, { mounts: provided.mounts });
        return (await sh(script, { path: provided.path, env: provided.env })).output.trim();
      },
    };
  }

  const PYTHON = { "lib/python3.4/os.py": "" };
  const GO = { "pkg/tool/compile": "" };
  const JAVA = { release: 'JAVA_VERSION="99.0.1"' };

  test.each<[string, string, string, Files, Files]>([
    [".nvm/versions/node/v7.1.0", "node", "v7.1.0", {}, { ".nvmrc": "7" }],
    [".local/share/fnm/node-versions/v7.1.0/installation", "node", "v7.1.0", {}, { ".nvmrc": "7.9.9" }],
    [".volta/tools/image/node/7.1.0", "node", "v7.1.0", {}, { ".node-version": "7" }],
    [".asdf/installs/nodejs/7.1.0", "node", "v7.1.0", {}, { ".tool-versions": "nodejs 7.1.0" }],
    [".local/share/mise/installs/go/1.99.0", "go", "go1.99.0", GO, { "go.mod": "go 1.98" }],
    ["sdk/go1.99.0", "go", "go1.99.0", GO, { ".go-version": "1.99.3" }],
    [".pyenv/versions/3.4.1", "python3", "Python 3.4.1", PYTHON, { ".python-version": "3.4.9" }],
    [".local/share/uv/python/cpython-3.4.1", "python3", "Python 3.4.1", PYTHON, { ".python-version": "3.4" }],
    [".sdkman/candidates/java/99-tem", "javac", "javac 99", JAVA, { ".java-version": "99" }],
  ])("finds ~/%s", async (prefix, program, prints, others, files) => {
    const { install, run } = await newHost();
    await install(prefix, program, prints, others);
    expect(await run(files, program)).toBe(prints);
  });

  test("prefers the closest version, and tells Rust's channels apart", async () => {
    const { install, run } = await newHost((home) => ({ NVM_DIR: join(home, "moved") }));
    for (const version of ["7.1.0", "7.6.0", "7.9.0"])
      await install(`moved/versions/node/${version}`, "node", version);
    const rusts = { stable: "1.998.0", nightly: "1.999.0-nightly", "nightly-2020-01-01": "1.42.0-nightly" };
    for (const [name, version] of Object.entries(rusts)) {
      await install(`.rustup/toolchains/${name}-x86_64`, "rustc", version, { "lib/rustlib/components": "" });
    }
    expect(await run({ ".nvmrc": "7.5.2" }, "node")).toBe("7.6.0");
    expect(await run({ ".nvmrc": "7" }, "node")).toBe("7.9.0");
    for (const [name, version] of Object.entries(rusts)) {
      expect(await run({ "rust-toolchain": name }, "rustc")).toBe(version);
    }
  });

  test("shows an installation read-only, without its settings or the home folder around it", async () => {
    const { home, install, run } = await newHost((home) => ({ PATH: `${home}/bin:${home}/maven/bin` }));
    const npm = "lib/node_modules/npm/cli.js";
    const secrets = { ".npmrc": "token", "etc/npmrc": "token", "bin/deploy": "token" };
    await install(".", "node", "v7.1.0", { [npm]: "#!/bin/sh\necho own npm", ...secrets });
    await symlink(join(home, npm), join(home, "bin/npm"));
    await install("maven", "mvn", "$JAVA_HOME", { "boot/a.jar": "", "conf/settings.xml": "token" });
    await install(".jdks/99", "javac", "", JAVA);

    const script = `npm; mvn; grep -rl token ${home}; grep -c ' ${home}.* rw,' /proc/mounts`;
    const files = { ".nvmrc": "7", "pom.xml": "<release>99</release>" };
    expect(await run(files, script)).toBe(`own npm\n${home}/.jdks/99\n0`);
  });

  test("takes no shim for an installation, and no Python that shares the home folder", async () => {
    const { install, provide } = await newHost((home) => ({ PATH: `${home}/.cargo/bin:${home}/.local/bin` }));
    await install(".cargo", "rustc", "rustc 1.2.0");
    await install(".local", "python3", "Python 3.4.1", PYTHON);
    expect(await provide({ "rust-toolchain": "1.2.0", ".python-version": "3.4" })).toEqual({
      missing: expect.stringMatching(/Python `3.4`.*Rust `1.2.0`/),
    });
  });

  test("Factory's own Node does not hide another tool's choice behind /usr/bin", async () => {
    const { install, run } = await newHost();
    await install(".pyenv/versions/3.4.1", "python3", "Python 3.4.1", PYTHON);
    const files = { "package.json": "{}", ".python-version": "3.4" };
    expect(await run(files, "node -v; python3")).toBe(`${process.version}\nPython 3.4.1`);
  });

  test("names what is missing, and follows what the operator then installs and removes", async () => {
    const { home, install, provide } = await newHost();
    const files = { ".nvmrc": "7.2.0" };
    await install(".nvm/versions/node/v5.0.0", "node", "v5.0.0");
    const missing = expect.stringMatching(
      /^`.nvmrc` asks for Node `7.2.0`, .* only .*`5.0.0`.* operator can install/,
    );
    expect(await provide(files)).toEqual({ missing });

    await install(".nvm/versions/node/v7.1.0", "node", "v7.1.0");
    const before = await provide(files);
    expect(before).toMatchObject({ key: expect.stringContaining("7.1.0") });
    // A warm run does not search, so it does not see this one.
    await install(".nvm/versions/node/v7.2.0", "node", "v7.2.0");
    expect(await provide(files)).toEqual(before);
    await rm(join(home, ".nvm/versions/node/v7.1.0"), { recursive: true });
    expect(await provide(files)).toMatchObject({ key: expect.stringContaining("7.2.0") });
  });
});

test.each(SANDBOX_KINDS)(
  "%s: a missing program is named, and one that setup installed is not",
  async (kind) => {
    const folder = join(await scratch(), "box");
    const box = await (await testSandbox(kind)).open({ folder, owner: folder, mounts: [] });
    const tools = await wantedTools(filesOf({ "package.json": '{"packageManager":"bun@1.0.0"}' }));
    const provided = await provideTools("container", tools, { host: new HostTools("/unused") });
    const { path = [] } = "path" in provided ? provided : {};
    const setup = 'mkdir -p "$1" && cp /bin/true "$1/installed"';
    await box.run({ argv: ["sh", "-c", setup, "sh", ...path], timeoutMs: 50_000, maxOutputBytes: 1000 });

    const missing = await missingPrograms(box, ["git", "no-such-linter", "installed", "cd"], { path });
    expect(missing).toEqual(["no-such-linter"]);
    expect(sayMissingPrograms(kind, missing)).toContain("`no-such-linter`");
  },
);
