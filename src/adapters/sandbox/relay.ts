// The sandbox's end of the channel that `frames.ts` describes, once in Perl and once for Node.
// Perl comes first: nearly every system with git has it, and it starts in a twentieth of Node's time.
//
// Its arguments are the mark's word and the ports to listen on. It writes one line to descriptor 3
// once it listens, and then the command's input. It exits at the end of its own input.

import { DOWN, HEADER_BYTES, INPUT_ID, MAX_CONNECTIONS, UP } from "./frames.ts";

// One process, so connections do not count against the process limit. Linux's constants are
// written out because loading the Socket module takes longer than all the rest.
export const PERL_RELAY = String.raw`
my ($INET, $STREAM, $TCP, $NODELAY, $SETFL, $NONBLOCK, $EAGAIN) = (2, 1, 6, 1, 4, 2048, 11);
my ($word, @ports) = @ARGV;
my ($mark, $incoming, $last_id, %listeners, %connections) = ("\xff$word", "", -1);
$SIG{PIPE} = "IGNORE";

for my $port (@ports) {
  my $server;
  socket($server, $INET, $STREAM, 0) && bind($server, address($port)) && listen($server, 1024)
    or die "The relay cannot listen on port $port: $!\n";
  fcntl($server, $SETFL, $NONBLOCK);
  $listeners{$port} = $server;
}
open(my $input, ">&=", 3) or die "The relay has no pipe to the command: $!\n";
syswrite($input, "listening\n");
stop_reading(add(${INPUT_ID}, $input));
undef $input;

while (1) {
  my ($readable, $writable) = ("", "");
  vec($readable, 0, 1) = 1;
  if (keys %connections < ${MAX_CONNECTIONS}) { vec($readable, fileno($_), 1) = 1 for values %listeners }
  for (values %connections) {
    vec($readable, fileno($_->{handle}), 1) = 1 if $_->{reading} && $_->{credit};
    vec($writable, fileno($_->{handle}), 1) = 1 if @{$_->{held}};
  }
  next if select($readable, $writable, undef, undef) < 1;
  receive() if vec($readable, 0, 1);
  for my $c (values %connections) {
    forward($c) if $c->{reading} && $c->{credit} && vec($readable, fileno($c->{handle}), 1);
    flush($c) if $c->{writing};
  }
  delete @connections{map { $_->{id} } grep { !$_->{reading} && !$_->{writing} } values %connections};
  for (@ports) { admit($_) if vec($readable, fileno($listeners{$_}), 1) }
}

sub address { pack("S n C4 x8", $INET, $_[0], 127, 0, 0, 1) }

sub emit {
  my $frame = $mark . pack("a N N/a*", @_[0, 1], $_[2] // "") . $mark;
  # The command shares this pipe, and may have made it non-blocking.
  until (syswrite(STDERR, $frame)) {
    exit 1 if $! != $EAGAIN;
    select(undef, my $writable = "\x04", undef, undef);
  }
}

sub add {
  my ($id, $handle) = @_;
  setsockopt($handle, $TCP, $NODELAY, 1);
  fcntl($handle, $SETFL, $NONBLOCK);
  $connections{$id} = { id => $id, handle => $handle, reading => 1, writing => 1, held => [], credit => ${UP.window} };
}

sub admit {
  accept(my $client, $listeners{$_[0]}) or return;
  add($last_id += 2, $client);
  emit("O", $last_id, pack("n", $_[0]));
}

sub dial {
  my ($id, $port, $socket) = @_;
  if (socket($socket, $INET, $STREAM, 0) && connect($socket, address($port))) {
    add($id, $socket);
    emit("O", $id);
  } else { emit($_, $id) for "C", "E" }
}

sub receive {
  my $count = sysread(STDIN, $incoming, 262144, length $incoming);
  exit unless $count || (!defined $count && $! == $EAGAIN);
  while (length $incoming >= ${HEADER_BYTES}) {
    my ($type, $id, $length) = unpack("a N N", $incoming);
    last if length $incoming < ${HEADER_BYTES} + $length;
    my $body = substr($incoming, ${HEADER_BYTES}, $length);
    substr($incoming, 0, ${HEADER_BYTES} + $length, "");
    if ($type eq "O") { dial($id, unpack("n", $body)); next }
    my $c = $connections{$id} or next;
    if ($type eq "D") { push @{$c->{held}}, $body if $c->{writing} }
    elsif ($type eq "A") { $c->{credit} += ${UP.window / 2} }
    elsif ($type eq "E") { $c->{ended} = 1 }
    else { stop_reading($c) }
  }
}

sub forward {
  my ($c) = @_;
  my $count = sysread($c->{handle}, my $bytes, ${UP.bodyBytes} * $c->{credit});
  return if !defined $count && $! == $EAGAIN;
  return stop_reading($c) unless $count;
  for (unpack("(a${UP.bodyBytes})*", $bytes)) { emit("D", $c->{id}, $_); $c->{credit}-- }
}

sub stop_reading {
  my ($c) = @_;
  emit("E", $c->{id}) if delete $c->{reading};
}

sub flush {
  my ($c) = @_;
  my $held = $c->{held};
  while (@$held) {
    my $count = syswrite($c->{handle}, $held->[0]);
    if (!defined $count) {
      return if $! == $EAGAIN;
      @$held = ();
      delete $c->{writing};
      return emit("C", $c->{id});
    }
    return substr($held->[0], 0, $count, "") if $count < length $held->[0];
    shift @$held;
    emit("A", $c->{id}) unless ++$c->{written} % ${DOWN.window / 2};
  }
  shutdown($c->{handle}, 1) if $c->{ended} && delete $c->{writing};
}
`;

export const NODE_RELAY = String.raw`
const fs = require("node:fs"), net = require("node:net"), { once } = require("node:events");
const [word, ...ports] = process.argv.slice(1);
const mark = Buffer.from("\xff" + word, "latin1"), connections = new Map();
const options = { host: "127.0.0.1", allowHalfOpen: true, noDelay: true };
let incoming = Buffer.alloc(0), lastId = -1;

function emit(type, id, body = Buffer.alloc(0)) {
  const header = Buffer.alloc(${HEADER_BYTES}, type);
  header.writeUInt32BE(id, 1);
  header.writeUInt32BE(body.length, 5);
  const frame = Buffer.concat([mark, header, body, mark]);
  for (;;) {
    try { return fs.writeSync(2, frame); } catch (error) { if (error.code !== "EAGAIN") process.exit(1); }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
}

function add(id, socket) {
  let credit = ${UP.window}, written = 0, reading = true;
  const stopReading = () => { if (reading) emit("E", id); reading = false; };
  function forward() {
    while (reading && credit > 0) {
      const body = socket.read(Math.min(socket.readableLength, ${UP.bodyBytes}) || undefined);
      if (!body) return;
      credit--;
      emit("D", id, body);
    }
  }
  if (socket.readable) socket.on("readable", forward).on("end", stopReading);
  else stopReading();
  socket.on("error", () => emit("C", id)).on("finish", () => reading || socket.destroy());
  socket.on("close", () => { stopReading(); connections.delete(id); });
  connections.set(id, {
    D: (body) => socket.write(body, () => ++written % ${DOWN.window / 2} || emit("A", id)),
    A: () => { credit += ${UP.window / 2}; forward(); },
    // A pipe has no half-close.
    E: () => (id === ${INPUT_ID} ? socket.write("", () => socket.destroy()) : socket.end()),
    C: () => { stopReading(); if (socket.writableFinished) socket.destroy(); },
  });
}

function receive(chunk) {
  incoming = Buffer.concat([incoming, chunk]);
  while (incoming.length >= ${HEADER_BYTES}) {
    const end = ${HEADER_BYTES} + incoming.readUInt32BE(5);
    if (incoming.length < end) return;
    const type = incoming.toString("latin1", 0, 1), id = incoming.readUInt32BE(1);
    const body = incoming.subarray(${HEADER_BYTES}, end);
    incoming = incoming.subarray(end);
    if (type === "O") add(id, net.connect({ ...options, port: body.readUInt16BE() }, () => emit("O", id)));
    else connections.get(id)?.[type](body);
  }
}

function listen(port) {
  const server = net.createServer(options, (client) => {
    emit("O", (lastId += 2), Buffer.from([port >> 8, port & 255]));
    add(lastId, client);
  });
  return once(server.listen({ ...options, port, backlog: 1024 }), "listening");
}

Promise.all(ports.map(Number).map(listen)).then(() => {
  fs.writeSync(3, "listening\n");
  add(${INPUT_ID}, new net.Socket({ fd: 3, readable: false }));
  process.stdin.on("data", receive).on("end", () => process.exit());
});
`;
