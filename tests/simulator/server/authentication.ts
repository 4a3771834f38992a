import { type KeyObject, verify } from "node:crypto";
import type { Hub } from "../state/hub.ts";
import type { Viewer } from "../state/model.ts";
import { Refusal } from "../state/refusal.ts";

/** Who is calling is known even if they are refused, so that the log can name them. */
export interface Caller {
  viewer: Viewer;
  refusal?: Refusal;
}

const ANONYMOUS: Viewer = { kind: "anonymous" };
const badCredentials = () => new Refusal(401, "Bad credentials");

export function authenticate(hub: Hub, publicKey: KeyObject, header: string | undefined): Caller {
  if (!header) return { viewer: ANONYMOUS };
  const [scheme = "", value = ""] = header.split(/ +/);
  const token = /^basic$/i.test(scheme)
    ? Buffer.from(value, "base64")
        .toString()
        .replace(/^[^:]*:/, "")
    : value;
  const viewer = hub.tokens.get(token);
  if (viewer) return { viewer, refusal: tokenRefusal(hub, viewer) };
  if (!/^bearer$/i.test(scheme) || !token.startsWith("eyJ"))
    return { viewer: ANONYMOUS, refusal: badCredentials() };
  const problem = jwtProblem(hub, publicKey, token);
  return {
    viewer: { kind: "jwt", account: hub.app.bot },
    refusal: problem ? new Refusal(401, problem) : undefined,
  };
}

function tokenRefusal(hub: Hub, viewer: Viewer): Refusal | undefined {
  if (viewer.account?.deleted) return badCredentials();
  if (viewer.kind !== "installation") return undefined;
  if (viewer.expiresAt <= hub.clock().getTime() || viewer.installation?.deleted) return badCredentials();
  return viewer.installation?.suspendedAt
    ? new Refusal(403, "This installation has been suspended")
    : undefined;
}

/** Goes by the real clock, which is the one that signed it. */
function jwtProblem(hub: Hub, publicKey: KeyObject, jwt: string): string | undefined {
  const [header = "", payload = "", signature = ""] = jwt.split(".");
  const decode = (part: string) => JSON.parse(Buffer.from(part, "base64url").toString());
  const signed = verify(
    "sha256",
    Buffer.from(`${header}.${payload}`),
    publicKey,
    Buffer.from(signature, "base64url"),
  );
  if (!signed || decode(header).alg !== "RS256") return "A JSON web token could not be decoded";
  const { iss, iat, exp } = decode(payload);
  const now = Date.now() / 1000;
  if (String(iss) !== String(hub.app.id)) return "Integration not found";
  if (!(iat <= now + 60))
    return "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued";
  if (!(exp > now))
    return "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires";
  return exp > now + 600 ? "'Expiration time' claim ('exp') is too far in the future" : undefined;
}
