// What a service's name alone is enough for.

export interface Preset {
  image: string;
  port: number;
  /** For the service. */
  env(port: number): Record<string, string>;
  /** After the image's own entry point and command. */
  arguments(port: number): string[];
  /** Where there is no entry point: under bubblewrap, or in an image that merely has the program. */
  command(port: number): string;
  ready?: string;
  /** For the commands that use the service. */
  clientEnv(port: number, env: Record<string, string>): Record<string, string>;
}

/** Debian and the project's own RPMs keep the server off PATH. The newest version comes first. */
const FIND_POSTGRES = `for bin in $(ls -d /usr/pgsql-*/bin /usr/lib/postgresql/*/bin 2>/dev/null | sort -rV); do
  [ -x "$bin/initdb" ] && PATH=$bin:$PATH && break
done`;

/** Reads the same variables as the official image. */
const RUN_POSTGRES = `${FIND_POSTGRES}
initdb --username="\${POSTGRES_USER:=postgres}" --auth=trust --encoding=UTF8 --no-sync >/dev/null || exit
if [ "\${POSTGRES_DB:=$POSTGRES_USER}" != postgres ]; then
  echo "CREATE DATABASE \\"$POSTGRES_DB\\"" | postgres --single -F -c exit_on_error=on postgres >/dev/null || exit
fi
exec postgres -F -k /tmp -h 127.0.0.1`;

const POSTGRES: Preset = {
  image: "postgres:17",
  port: 5432,
  env: (port) => ({ PGPORT: String(port), PGDATA: "/tmp/postgres", POSTGRES_HOST_AUTH_METHOD: "trust" }),
  arguments: () => [],
  command: () => RUN_POSTGRES,
  // Over TCP, because the official image first runs a passing server on a socket alone.
  ready: `${FIND_POSTGRES}\npg_isready -h 127.0.0.1`,
  clientEnv: (port, env) => ({
    PGHOST: "127.0.0.1",
    PGPORT: String(port),
    PGUSER: env.POSTGRES_USER ?? "postgres",
    ...(env.POSTGRES_DB ? { PGDATABASE: env.POSTGRES_DB } : {}),
  }),
};

/** With no data to load, it is ready once it listens. */
const REDIS: Preset = {
  image: "redis:7",
  port: 6379,
  env: () => ({}),
  arguments: (port) => (port === 6379 ? [] : ["--port", String(port)]),
  command: (port) => `exec "$(command -v valkey-server || echo redis-server)" --port ${port} --save ''`,
  clientEnv: () => ({}),
};

export function presetFor(name: string): Preset | undefined {
  if (name === "postgres") return POSTGRES;
  return name === "redis" ? REDIS : undefined;
}
