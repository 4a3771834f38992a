// The script that starts a command inside either sandbox. The command and its variables travel
// in this file alone, so no host process has them in its arguments or its environment.

import { type BridgeNode, besideRelay } from "./bridge.ts";
import { needsChannel } from "./channel.ts";
import { quote, words } from "./quote.ts";
import { type BoxCommand, HOME, PROXY_URL, SandboxError, WORKSPACE } from "./sandbox.ts";

export const LAUNCH_SCRIPT = "/run/factory/launch";
export const GIT_CONFIG = "/run/factory/gitconfig";
/** Written to standard error just before the command. Without it, the sandbox itself failed. */
export const STARTED = "factory: the sandbox is up\n";

/** An engine copies these from its own configuration, credentials included. */
export const INHERITED_PROXY_VARIABLES = ["HTTP", "HTTPS", "FTP", "ALL", "NO"].flatMap((scheme) => [
  `${scheme}_PROXY`,
  `${scheme.toLowerCase()}_proxy`,
]);

export function launchScript(command: BoxCommand, node: BridgeNode): string {
  const keepsStreamsApart = command.captureStdout || command.onStdoutLine;
  const hasChannel = needsChannel(command);
  const run = [
    `printf %s ${quote(STARTED)} >&2`,
    // One stream keeps the exact order of the lines.
    ...(keepsStreamsApart ? [] : ["exec 2>&1"]),
    [
      words(["env", "--", ...assignments(command)]),
      ...pathAssignment(command),
      words(program(command.argv)),
    ].join(" "),
  ];
  return [
    `cd ${WORKSPACE} || exit`,
    `unset OLDPWD ${INHERITED_PROXY_VARIABLES.join(" ")}`,
    `export HOME=${HOME} USER=agent LOGNAME=agent GIT_CONFIG_SYSTEM=${GIT_CONFIG}`,
    '[ -n "$LANG" ] || export LANG=C.UTF-8',
    // The official Go and Rust images point these into the image, which is read-only here.
    '[ -w "$GOPATH" ] || unset GOPATH',
    '[ -w "$CARGO_HOME" ] || unset CARGO_HOME',
    "umask 022",
    // The shell stays, because a container's first process must collect orphans.
    ...(hasChannel ? besideRelay(run, command, node) : [...run, "status=$?"]),
    // Unread input can break the client's connection to its engine, which loses the exit code.
    ...(hasChannel || command.stdin?.length ? ["cat >/dev/null 2>&1"] : []),
    "exit $status\n",
  ].join("\n");
}

/** Comes after the command's own variables, which may hold a `PATH` too. */
function pathAssignment({ path = [], env }: BoxCommand): string[] {
  const unfit = path.find((folder) => !/^\/[^:]*$/.test(folder));
  if (unfit !== undefined) {
    throw new SandboxError(`"${unfit}" cannot be on PATH. It must be absolute, and hold no colon.`);
  }
  if (path.length === 0) return [];
  return [quote(`PATH=${path.join(":")}:`) + (env?.PATH ? quote(env.PATH) : '"$PATH"')];
}

function assignments({ env = {}, proxySocket }: BoxCommand): string[] {
  return Object.entries(proxySocket ? withProxy(env) : env).map(([name, value]) => {
    if (!/^[^=]+$/.test(name)) throw new SandboxError(`"${name}" cannot be the name of a variable.`);
    return `${name}=${value}`;
  });
}

/** npm, pnpm, Yarn 1, pip, Go, cargo, git and curl read the usual variables. The rest need their own. */
function withProxy(env: Record<string, string>): Record<string, string> {
  const { hostname, port } = new URL(PROXY_URL);
  const loopback = "localhost,127.0.0.1,::1";
  const java = [
    ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=${hostname} -D${scheme}.proxyPort=${port}`),
    // Maven 3.9 and 4 ignore the properties above unless told.
    "-Daether.connector.http.useSystemProperties=true",
    "-Daether.transport.apache.useSystemProperties=true",
  ].join(" ");
  return {
    HTTP_PROXY: PROXY_URL,
    http_proxy: PROXY_URL,
    HTTPS_PROXY: PROXY_URL,
    https_proxy: PROXY_URL,
    NO_PROXY: loopback,
    no_proxy: loopback,
    NODE_USE_ENV_PROXY: "1",
    YARN_HTTP_PROXY: PROXY_URL,
    YARN_HTTPS_PROXY: PROXY_URL,
    ...env,
    MAVEN_OPTS: `${java} ${env.MAVEN_OPTS ?? ""}`.trim(),
    GRADLE_OPTS: `${java} ${env.GRADLE_OPTS ?? ""}`.trim(),
  };
}

/** `env` would take a program with "=" in its name for one more variable. */
function program(argv: string[]): string[] {
  if (!argv[0]) throw new SandboxError("There is no command to run.");
  return argv[0].includes("=") ? ["/bin/sh", "-c", 'exec "$@"', "sh", ...argv] : argv;
}
