/** Host patterns: `example.com`, `*.example.com` for every name under it, either with `:8443`, or `*`. */

/** What a pattern without a port stands for. */
const WEB_PORTS = ["80", "443"];

/** Splits the hosts that a repository asks for by whether the operator allows all that they stand for. */
export function withinCeiling(hosts: string[], ceiling: string[]): { allowed: string[]; denied: string[] } {
  const isAllowed = (host: string): boolean => ceiling.some((pattern) => covers(pattern, host));
  return { allowed: hosts.filter(isAllowed), denied: hosts.filter((host) => !isAllowed(host)) };
}

/** `host` may be a pattern too. */
export function covers(pattern: string, host: string): boolean {
  if (pattern === "*") return true;
  const [wide, narrow] = [parse(pattern), parse(host)];
  const named = wide.name.startsWith("*.")
    ? narrow.name.endsWith(wide.name.slice(1))
    : narrow.name === wide.name;
  return named && narrow.ports.every((port) => wide.ports.includes(port));
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

/** As resolvers and certificates have it: an IPv6 address without its brackets. */
export function nameOf(url: URL): string {
  return url.hostname.replace(/^\[(.*)\]$/, "$1");
}

function parse(pattern: string): { name: string; ports: string[] } {
  const [, name = "", port] = /^(.*?)\.?(?::(\d+))?$/s.exec(pattern.toLowerCase()) ?? [];
  return { name, ports: port ? [port] : WEB_PORTS };
}
