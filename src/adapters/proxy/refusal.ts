import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";

/** An answer of the proxy's own. Its message is shown in the sandbox. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(`Factory's proxy: ${message}`);
    this.status = status;
  }
}

export class UnlistedHost extends Refusal {
  constructor(host: string) {
    super(403, `${host} is not among this run's allowed hosts.`);
  }
}

/** In the shape of the model's own errors, which agents know how to show. */
export function sendRefusal(response: ServerResponse, error: unknown): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const { status, message } = asRefusal(error);
  response.writeHead(status, { "content-type": "application/json", "x-should-retry": String(status >= 500) });
  response.end(JSON.stringify({ type: "error", error: { type: "proxy_error", message } }));
}

/** npm, pip and Maven show only the status line, and git and Go only a plain body. */
export function refuseRead(response: ServerResponse, error: unknown): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const { status, message } = asRefusal(error);
  response.writeHead(status, message.replace(/[^ -~]/g, "?"), { "content-type": "text/plain" });
  // The run's report names an unlisted host, and `curl URL | sh` would take a body for the download.
  response.end(error instanceof UnlistedHost ? undefined : `${message}\n`);
}

export function refuseTunnel(client: Duplex, error: unknown): void {
  const { status, message } = asRefusal(error);
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n`;
  client.end(`${head}content-length: ${Buffer.byteLength(message)}\r\n\r\n${message}`, () =>
    client.destroy(),
  );
}

/** Other errors' messages can hold the host's addresses, so only their code is shown. */
function asRefusal(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal(502, `The request failed (${errorCode(error)}).`);
}

export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "unknown error";
}
