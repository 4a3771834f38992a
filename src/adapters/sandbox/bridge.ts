// The bridge listens on the sandbox's loopback and passes each connection to the proxy's socket.
// It prints one line once it listens, and the command starts only after that line.
// Perl comes first: nearly every system with git has it, and it starts in a twentieth of Node's time.

import { realpath } from "node:fs/promises";
import { basename } from "node:path";
import { giveToSandbox, nodeLibraries } from "./host.ts";
import { type BoxCommand, type Mount, PROXY_URL } from "./sandbox.ts";

export const PROXY_SOCKET = "/run/factory/proxy.sock";
const LENT_NODE = "/run/factory/node";
const PORT = new URL(PROXY_URL).port;

// One process, so connections do not count against the process limit. Linux's constants are
// written out because loading the Socket module takes longer than all the rest.
const PERL_BRIDGE = `
my ($UNIX, $INET, $STREAM, $TCP, $NODELAY, $DONTWAIT, $NOSIGNAL, $EAGAIN) = (1, 2, 1, 6, 1, 0x40, 0x4000, 11);
my $server;
socket($server, $INET, $STREAM, 0) && bind($server, pack("S n C4 x8", $INET, ${PORT}, 127, 0, 0, 1))
  && listen($server, 512) or die "The bridge cannot listen: $!";
syswrite(STDOUT, "listening\\n");

my @flows;    # one for each direction of a connection; a socket closes with its last flow
while (1) {
  my ($readable, $writable) = ("", "");
  vec($readable, fileno($server), 1) = 1;
  for (@flows) {
    if (length $_->{held}) { vec($writable, fileno($_->{to}), 1) = 1 }
    else { vec($readable, fileno($_->{from}), 1) = 1 }
  }
  next if select($readable, $writable, undef, undef) < 1;
  @flows = grep { advance($_, $readable) } @flows;
  admit() if vec($readable, fileno($server), 1);
}

sub admit {
  my ($client, $proxy);
  accept($client, $server) && socket($proxy, $UNIX, $STREAM, 0)
    && connect($proxy, pack("S Z108", $UNIX, "${PROXY_SOCKET}")) or return;
  setsockopt($client, $TCP, $NODELAY, 1);
  push @flows, { from => $client, to => $proxy }, { from => $proxy, to => $client };
}

sub advance {
  my ($flow, $readable) = @_;
  if (vec($readable, fileno($flow->{from}), 1) && !sysread($flow->{from}, $flow->{held}, 65536)) {
    shutdown($flow->{to}, 1);
    return 0;
  }
  return 1 unless length $flow->{held};
  my $sent = send($flow->{to}, $flow->{held}, $DONTWAIT | $NOSIGNAL);
  return $! == $EAGAIN unless defined $sent;
  substr($flow->{held}, 0, $sent, "");
  return 1;
}
`;

const NODE_BRIDGE = `
const net = require("node:net");
net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
  const proxy = net.connect({ path: "${PROXY_SOCKET}", allowHalfOpen: true });
  for (const [from, to] of [[client, proxy], [proxy, client]]) from.on("error", () => to.destroy()).pipe(to);
}).listen(${PORT}, "127.0.0.1", () => console.log("listening"));
`;

/** How to run Node where there is no Perl. */
export interface BridgeNode {
  argv: string[];
  mounts: Mount[];
}

/** The host's Node with its own loader and libraries, so that it needs nothing from the image. */
export async function lendNode(): Promise<BridgeNode> {
  if (process.platform !== "linux") return { argv: ["node"], mounts: [] };
  const libraries = await nodeLibraries();
  const inside = (path: string): string => `${LENT_NODE}/${basename(path)}`;
  const loader = libraries.find((path) => /^ld(-|64\.|\.)/.test(basename(path)));
  const sources = new Map([process.execPath, ...libraries].map((source) => [inside(source), source]));
  return {
    argv: [...(loader ? [inside(loader), "--library-path", LENT_NODE] : []), inside(process.execPath)],
    mounts: [...sources].map(([target, source]) => ({ source, target })),
  };
}

export function bridgeCommands(node: BridgeNode): { perl: string[]; node: string[] } {
  return {
    perl: ["perl", "-e", PERL_BRIDGE],
    node: ["env", "-i", ...node.argv, "--openssl-config=/dev/null", "-e", NODE_BRIDGE],
  };
}

export async function bridgeMounts({ proxySocket: socket }: BoxCommand, node: BridgeNode): Promise<Mount[]> {
  if (!socket) return [];
  const mount = { source: await realpath(socket), target: PROXY_SOCKET };
  await giveToSandbox(mount.source);
  return [mount, ...node.mounts];
}
