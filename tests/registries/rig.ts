/** A real sandbox behind the real proxy, with the test's own files served under public names. */
import { readFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import type { Egress } from "../../src/adapters/proxy/proxy.ts";
import type { Mount, Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { openProxy, serveInternet } from "../proxy/harness.ts";
import { openShell, plant, scratch } from "../sandbox/fixtures.ts";

/** Keyed by host and decoded path, such as `pypi.org/simple/a/`. Objects are sent as JSON. */
export type Files = Record<string, string | Buffer | object>;

export function serveFiles(files: Files): RequestListener {
  return ({ headers, url = "" }, response) => {
    const file = files[headers.host + decodeURIComponent(url)];
    if (file === undefined) response.writeHead(404).end();
    else if (Buffer.isBuffer(file)) response.end(file);
    else if (typeof file === "string") response.setHeader("content-type", "text/html").end(file);
    else response.setHeader("content-type", "application/json").end(JSON.stringify(file));
  };
}

export async function openRig(
  sandbox: Sandbox,
  listener: RequestListener,
  egress: Egress,
  mounts: Mount[] = [],
) {
  const internet = await serveInternet(listener);
  const proxy = await openProxy(internet.settings, { ...egress, model: false });
  const shell = await openShell(sandbox, { mounts });
  /** Writes the files into the workspace first. */
  function run(script: string, files: Record<string, string> = {}) {
    const writes = Object.entries(files).map(
      ([path, text]) => `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}\nEND\n`,
    );
    const options = { env: proxy.env, mounts: proxy.mounts, proxySocket: proxy.socket };
    return shell(`set -e\n${writes.join("")}${script}`, options);
  }
  return { ...internet, proxy, run };
}

/** Python's zipfile, because Go refuses the entries for folders that other tools add. */
const ZIP = `import sys, zipfile
with zipfile.ZipFile("archive", "w") as archive:
    for path in sys.argv[1:]: archive.write(path)`;

export async function archive(format: "tgz" | "zip", files: Record<string, string>): Promise<Buffer> {
  const cwd = await scratch();
  for (const [path, text] of Object.entries(files)) await plant(join(cwd, path), text);
  const paths = Object.keys(files);
  if (format === "zip") await execa("python3", ["-c", ZIP, ...paths], { cwd });
  else await execa("tar", ["-czf", "archive", ...paths], { cwd });
  return readFile(join(cwd, "archive"));
}
