import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import type { Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { go } from "../../src/playbook/stacks/go.ts";
import { maven } from "../../src/playbook/stacks/maven.ts";
import { node } from "../../src/playbook/stacks/node.ts";
import { python } from "../../src/playbook/stacks/python.ts";
import { rust } from "../../src/playbook/stacks/rust.ts";
import { SANDBOX_KINDS, testSandbox } from "../support/sandboxes.ts";
import { archive, type Files, openRig, serveFiles } from "./rig.ts";

const GREETING = "hello from the registry";
const GREETED = { exitCode: 0, output: expect.stringContaining(GREETING) };

let bubblewrap: Sandbox;
beforeAll(async () => {
  bubblewrap = await testSandbox("bubblewrap");
});

async function npmPackage(registry: string, name: string): Promise<Files> {
  const manifest = { name, version: "1.0.0" };
  const tarball = await archive("tgz", {
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": `module.exports = "${GREETING}";`,
  });
  const path = `${registry}/${name}/-/package-1.0.0.tgz`;
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const versions = { "1.0.0": { ...manifest, dist: { tarball: `https://${path}`, integrity } } };
  return { [`${registry}/${name}`]: { name, "dist-tags": { latest: "1.0.0" }, versions }, [path]: tarball };
}

test.each(SANDBOX_KINDS)("npm installs in %s", async (kind) => {
  const files = await npmPackage("registry.npmjs.org", "greeting");
  const sandbox = kind === "bubblewrap" ? bubblewrap : await testSandbox(kind);
  const { run, proxy } = await openRig(sandbox, serveFiles(files), { hosts: node.registries });
  const result = await run(`npm install greeting; node -p 'require("greeting")'`, { "package.json": "{}" });
  expect(result).toMatchObject(GREETED);
  expect(proxy.refusedHosts()).toEqual([]);
});

test("pnpm installs a private scope with a credential that the sandbox never sees", async () => {
  const token = "the-operators-own-token";
  const authorization = `Bearer ${token}`;
  const serve = serveFiles({
    ...(await npmPackage("registry.npmjs.org", "greeting")),
    ...(await npmPackage("npm.pkg.github.com", "@acme/greeting")),
  });
  const { run, requests } = await openRig(
    bubblewrap,
    (request, response) => {
      const { host, authorization: given } = request.headers;
      if (host === "npm.pkg.github.com" && given !== authorization) response.writeHead(401).end();
      else serve(request, response);
    },
    { hosts: node.registries, credentials: [{ url: "https://npm.pkg.github.com/@acme/", authorization }] },
    [{ source: fileURLToPath(new URL("../../node_modules/pnpm", import.meta.url)), target: "/opt/pnpm" }],
  );
  const install = `node /opt/pnpm/bin/pnpm.cjs add greeting @acme/greeting; node -p 'require("@acme/greeting")'`;
  const files = { "package.json": "{}", ".npmrc": "@acme:registry=https://npm.pkg.github.com" };
  expect(await run(install, files)).toMatchObject(GREETED);
  const { output } = await run(
    'env; find . "$HOME" /run/factory/trust /run/factory/launch -type f -exec cat {} +',
  );
  expect(output).toContain("@acme/greeting");
  expect(output).not.toContain(token);
  const sent = requests.map(({ headers }) => `${headers.host} ${headers.authorization}`);
  expect(new Set(sent)).toEqual(
    new Set(["registry.npmjs.org undefined", `npm.pkg.github.com ${authorization}`]),
  );
});

test("pip installs", async () => {
  const wheel = "files.pythonhosted.org/packages/greeting-1.0-py3-none-any.whl";
  const files = {
    "pypi.org/simple/greeting/": `<!DOCTYPE html><a href="https://${wheel}">greeting</a>`,
    [wheel]: await archive("zip", {
      "greeting.py": `print("${GREETING}")`,
      "greeting-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
      "greeting-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "greeting-1.0.dist-info/RECORD": "",
    }),
  };
  const { run } = await openRig(bubblewrap, serveFiles(files), { hosts: python.registries });
  expect(await run("python3 -m pip install --target lib greeting; python3 lib/greeting.py")).toMatchObject(
    GREETED,
  );
});

test("Go downloads a module", async () => {
  const module = "example.com/greeting";
  const base = `proxy.golang.org/${module}/@v/v1.0.0`;
  const files = {
    [`${base}.info`]: { Version: "v1.0.0" },
    [`${base}.mod`]: `module ${module}\n`,
    [`${base}.zip`]: await archive("zip", {
      [`${module}@v1.0.0/go.mod`]: `module ${module}\n`,
      [`${module}@v1.0.0/greeting.go`]: `package greeting\nconst Text = "${GREETING}"\n`,
    }),
  };
  const { run } = await openRig(bubblewrap, serveFiles(files), { hosts: go.registries });
  // The checksum database signs its answers, so a test cannot stand in for it.
  const result = await run(`GONOSUMDB=example.com go mod tidy; go mod vendor; cat vendor/${module}/*.go`, {
    "go.mod": `module app\ngo 1.19\nrequire ${module} v1.0.0`,
    "main.go": `package main\nimport "${module}"\nfunc main() { println(greeting.Text) }`,
  });
  expect(result).toMatchObject(GREETED);
});

test("cargo fetches a crate", async () => {
  const crate = await archive("tgz", {
    "greeting-1.0.0/Cargo.toml": '[package]\nname = "greeting"\nversion = "1.0.0"\n',
    "greeting-1.0.0/src/lib.rs": `pub const TEXT: &str = "${GREETING}";`,
  });
  const cksum = createHash("sha256").update(crate).digest("hex");
  const files = {
    "index.crates.io/config.json": { dl: "https://static.crates.io/crates" },
    "index.crates.io/gr/ee/greeting": { name: "greeting", vers: "1.0.0", deps: [], features: {}, cksum },
    "static.crates.io/crates/greeting/1.0.0/download": crate,
  };
  const { run } = await openRig(bubblewrap, serveFiles(files), { hosts: rust.registries });
  const result = await run("cargo vendor; cat vendor/greeting/src/lib.rs", {
    "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\ngreeting = "1"',
    "src/lib.rs": "",
  });
  expect(result).toMatchObject(GREETED);
});

test("Maven fetches a parent POM, after the stack's own setup", async () => {
  const pom = (inside: string) =>
    `<project><modelVersion>4.0.0</modelVersion>${inside}<packaging>pom</packaging></project>`;
  const id = "<groupId>com.example</groupId><artifactId>parent</artifactId><version>1</version>";
  const parent = pom(`${id}<properties><greeting>${GREETING}</greeting></properties>`);
  const path = "repo.maven.apache.org/maven2/com/example/parent/1/parent-1.pom";
  const files = { [path]: parent, [`${path}.sha1`]: createHash("sha1").update(parent).digest("hex") };
  const { run } = await openRig(bubblewrap, serveFiles(files), { hosts: maven.registries });
  const commands = await maven.detect({ names: ["pom.xml"], read: async () => undefined });
  // This phase runs no plugin, and prints the project's name.
  const result = await run(`${commands?.setup}; mvn -B --strict-checksums validate`, {
    "pom.xml": pom(`<parent>${id}</parent><artifactId>app</artifactId><name>\${greeting}</name>`),
  });
  expect(result).toMatchObject(GREETED);
});
