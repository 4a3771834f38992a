import type { KeyObject } from "node:crypto";
import type { LoggedRequest } from "../api/simulator.ts";
import type { Hub } from "../state/hub.ts";
import type { FaultInjector } from "./faults.ts";
import type { RateLimits } from "./rate-limits.ts";

/** What the HTTP side works with. */
export interface Services {
  hub: Hub;
  publicKey: KeyObject;
  validate: boolean;
  faults: FaultInjector;
  limits: RateLimits;
  requests: LoggedRequest[];
}
