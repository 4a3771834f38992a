import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect } from "node:net";
import { addAbortSignal, type Duplex } from "node:stream";
import ipaddr from "ipaddr.js";
import { Refusal } from "./refusal.ts";

export interface Network {
  /** Every address of a name. */
  resolve?: (host: string) => Promise<string[]>;
  /** Gives a connection that is already open. */
  dial?: (address: string, port: number) => Promise<Duplex>;
}

const MAX_REFUSED_HOSTS = 20;
const DIAL_TIMEOUT_MS = 10_000;
/** Refused names end up in reports, so they hold nothing that reads as markup. */
const HOST_NAME = /^[a-z0-9_.:[\]-]{1,253}$/;

/** Decides where one run may connect, and connects it. */
export class Destinations {
  readonly #hosts: string[];
  readonly #network: Required<Network>;
  readonly #closing: AbortSignal;
  readonly #refused = new Set<string>();

  constructor(hosts: string[], network: Network, closing: AbortSignal) {
    this.#hosts = hosts.map(normalized);
    this.#network = { resolve: network.resolve ?? resolve, dial: network.dial ?? dial };
    this.#closing = closing;
  }

  refused(): string[] {
    return [...this.#refused];
  }

  /** Dials the very addresses that it checked, so a name cannot change its answer in between. */
  async connect(name: string, port: number, allowedPort: number): Promise<Duplex> {
    const host = normalized(name);
    if (!HOST_NAME.test(host)) throw new Refusal(403, "That is not a host name.");
    if (!this.#allows(host)) throw this.#refuse(host, "is not among this run's allowed hosts");
    if (port !== allowedPort) throw this.#refuse(`${host}:${port}`, `is not on port ${allowedPort}`);
    const addresses = await this.#network.resolve(host);
    if (!addresses.every(isPublic)) throw this.#refuse(host, "has an address that is not public");
    let failure: unknown;
    for (const address of addresses) {
      this.#closing.throwIfAborted();
      try {
        const connection = await this.#network.dial(address, port);
        // Its user learns of an error by the close that follows.
        return addAbortSignal(this.#closing, connection).on("error", () => {});
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  #allows(host: string): boolean {
    return this.#hosts.some((entry) =>
      entry.startsWith("*.") ? host.endsWith(entry.slice(1)) : host === entry,
    );
  }

  #refuse(host: string, reason: string): Refusal {
    if (this.#refused.size < MAX_REFUSED_HOSTS) this.#refused.add(host);
    return new Refusal(403, `${host} ${reason}.`);
  }
}

function normalized(host: string): string {
  return host.toLowerCase().replace(/\.$/, "");
}

function isPublic(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address.range() !== "unicast") return false;
  // ipaddr.js calls every unassigned IPv6 range unicast, the old ones that embed IPv4 among them.
  return address.kind() === "ipv4" || address.match(ipaddr.parseCIDR("2000::/3"));
}

/** IPv4 first: many hosts have an IPv6 route that leads nowhere. */
async function resolve(host: string): Promise<string[]> {
  const found = await lookup(host, { all: true });
  return found.sort((a, b) => a.family - b.family).map(({ address }) => address);
}

async function dial(address: string, port: number): Promise<Duplex> {
  const socket = connect({ host: address, port, noDelay: true });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
