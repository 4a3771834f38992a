/** `factory serve` and `factory worker`: start, wait for a signal, stop. */
import { pino } from "pino";
import { type Role, startApp } from "../app.ts";
import { redact } from "../core/text/secrets.ts";
import { readConfiguration } from "./configuration.ts";

export async function runUntilStopped(role: Role): Promise<void> {
  const configuration = await readConfiguration();
  const log = pino({
    level: configuration.settings.LOG_LEVEL,
    hooks: { streamWrite: (line) => redact(line, configuration.secrets) },
  });
  // SIGTERM lets live runs finish, and SIGINT does not. The listeners stay: under `npm start`, one Ctrl-C comes twice.
  const impatience = new AbortController();
  process.on("SIGINT", () => impatience.abort());
  const signalled = new Promise<string>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  const app = await startApp(role, configuration, log);
  log.info({ signal: await signalled }, "Factory is stopping");
  const timer = setTimeout(() => impatience.abort(), configuration.settings.FACTORY_DRAIN_SECONDS * 1000);
  await app.drain(impatience.signal);
  clearTimeout(timer);
  await app.stop();
}
