/**
 * Makes the tools in a sandbox trust the proxy. Every TLS connection ends there, so they need no other
 * authority. The variables never change, so a cached workspace that kept one still works on any worker.
 */
import { createHash, type X509Certificate } from "node:crypto";
import { chmod, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Mount } from "../sandbox/sandbox.ts";

const FOLDER = "/run/factory/trust";
const PEM = "ca.pem";
const JAVA_STORE = "ca.jks";

export const TRUST_ENV: Readonly<Record<string, string>> = {
  // Go, uv, and whatever uses OpenSSL's defaults.
  SSL_CERT_FILE: `${FOLDER}/${PEM}`,
  // npm, pnpm and Yarn.
  NODE_EXTRA_CA_CERTS: `${FOLDER}/${PEM}`,
  PIP_CERT: `${FOLDER}/${PEM}`,
  REQUESTS_CA_BUNDLE: `${FOLDER}/${PEM}`,
  CARGO_HTTP_CAINFO: `${FOLDER}/${PEM}`,
  CURL_CA_BUNDLE: `${FOLDER}/${PEM}`,
  GIT_SSL_CAINFO: `${FOLDER}/${PEM}`,
  // Unlike MAVEN_OPTS, this reaches wrappers, daemons and forked JVMs too.
  JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore=${FOLDER}/${JAVA_STORE}`,
};

/** Writes the public certificate under `parent`, for any user to read whatever the umask. */
export async function writeTrust(parent: string, certificate: X509Certificate): Promise<Mount> {
  const source = join(parent, "trust");
  await mkdir(source);
  const write = async (name: string, content: string | Buffer): Promise<void> => {
    await writeFile(join(source, name), content);
    await chmod(join(source, name), 0o644);
  };
  await Promise.all([
    chmod(source, 0o755),
    write(PEM, certificate.toString()),
    write(JAVA_STORE, javaStore(certificate)),
  ]);
  return { source, target: FOLDER };
}

/** Java reads no PEM. This is the JKS format, which every version reads without a password. */
function javaStore({ raw }: X509Certificate): Buffer {
  const [magic, version, entries, trustedCertificate, created] = [0xfeedfeed, 2, 1, 2, 0];
  const number = (bytes: number, value: number): Buffer =>
    Buffer.from(value.toString(16).padStart(bytes * 2, "0"), "hex");
  const text = (value: string): Buffer => Buffer.concat([number(2, value.length), Buffer.from(value)]);
  const store = Buffer.concat([
    ...[magic, version, entries, trustedCertificate].map((value) => number(4, value)),
    text("factory"),
    number(8, created),
    text("X.509"),
    number(4, raw.length),
    raw,
  ]);
  // The format's checksum, for a tool that does give Java's usual password.
  const password = Buffer.from("changeit", "utf16le").swap16();
  const checksum = createHash("sha1").update(password).update("Mighty Aphrodite").update(store).digest();
  return Buffer.concat([store, checksum]);
}
