import { Redis, type RedisOptions } from "ioredis";
import type { Logger } from "pino";

export const PREFIX = "factory";

export function key(...parts: (string | number)[]): string {
  return [PREFIX, ...parts].join(":");
}

/**
 * `address` is a URL or a socket's path. Commands wait out an outage by default, so that a finished
 * run's result is stored when Redis is back.
 */
export function connect(address: string, log: Logger, options: RedisOptions = {}): Redis {
  const redis = new Redis(address, {
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    ...options,
  });
  let reported = false;
  redis.on("ready", () => {
    reported = false;
  });
  redis.on("error", (error) => {
    if (!reported) log.warn({ cause: error.message }, "Redis cannot be reached");
    reported = true;
  });
  return redis;
}

export type Command = (string | number | Buffer)[];

const IF_FIELD_IS = `
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
local at = 3
while at <= #ARGV do
  local length = tonumber(ARGV[at])
  redis.call(unpack(ARGV, at + 1, at + length))
  at = at + length + 1
end
return 1`;

/** Runs the commands as one, and only while a hash field still has this value. An absent field is "". */
export async function ifFieldIs(
  redis: Redis,
  guard: { key: string; field: string; value: string },
  commands: Command[],
): Promise<boolean> {
  const flat = commands.flatMap((command) => [command.length, ...command]);
  return (await redis.eval(IF_FIELD_IS, 1, guard.key, guard.field, guard.value, ...flat)) === 1;
}
