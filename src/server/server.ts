import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Logger } from "pino";
import { answer } from "./http.ts";
import { type Handler, WEBHOOK_PATH } from "./intake.ts";

export interface ServerSetup {
  host: string;
  port: number;
  /** Without it, only health is served. */
  intake?: Handler;
  isHealthy(): Promise<boolean>;
  log: Logger;
}

export async function startServer({
  host,
  port,
  intake,
  isHealthy,
  log,
}: ServerSetup): Promise<{ url: string; stop(): Promise<void> }> {
  const health: Handler = async (_, response) =>
    (await isHealthy()) ? answer(response, 200, "ok") : answer(response, 503, "Redis cannot be reached.");
  const routes = new Map([
    [WEBHOOK_PATH, intake],
    ["/healthz", health],
  ]);
  // GitHub gives up on a delivery after 10 s, or 30 s on Enterprise Server.
  const server = createServer({ requestTimeout: 30_000, headersTimeout: 10_000 }, (request, response) => {
    const route = routes.get(request.url?.split("?", 1)[0]?.replace(/\/$/, "") ?? "");
    if (!route) return answer(response, 404, "Not found.");
    route(request, response).catch((err) => {
      log.error({ err }, "A request failed");
      if (!response.headersSent) answer(response, 500, "Factory could not answer.");
    });
  });
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    const setting = intake ? "PORT" : "FACTORY_HEALTH_PORT";
    throw new Error(
      `Factory cannot listen on ${host}:${port} (${error.message}). Change HOST or ${setting}.`,
    );
  });
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
