import type { IncomingMessage, ServerResponse } from "node:http";
import type { Services } from "../../../runtime/rooms/services.ts";
import { type AdminToken, TOKEN_CHALLENGE } from "../admin/admin-token.ts";
import type { Metrics } from "./metrics.ts";

/** At the root, or after `/tickwork` in whatever folder. */
const PROBE_PATH = /^(|[^?]*\/tickwork)\/(healthz|readyz|metrics)(?:\?|$)/;

/** The metrics, and the token that opens them. */
export interface GuardedMetrics {
  readonly token: AdminToken;
  readonly metrics: Metrics;
}

/** What supervisors, load balancers and Prometheus ask of a server. */
export class Probes {
  readonly #services: Services;
  readonly #guarded: GuardedMetrics | undefined;

  constructor(services: Services, guarded: GuardedMetrics | undefined) {
    this.#services = services;
    this.#guarded = guarded;
  }

  /** Says whether the request was a probe. On somebody else's HTTP server, the root's paths are theirs. */
  answer(request: IncomingMessage, response: ServerResponse, ownsRoot: boolean): boolean {
    const [, folder, probe] = PROBE_PATH.exec(request.url ?? "") ?? [];
    if (!probe || !(folder || ownsRoot) || !["GET", "HEAD"].includes(request.method ?? "")) return false;
    const reply = (status: number, text: string, headers?: object): void =>
      void response
        .writeHead(status, { "Content-Type": "text/plain", "Cache-Control": "no-store", ...headers })
        .end(text);
    if (probe !== "metrics") {
      const obstacle = probe === "readyz" ? obstacleTo(this.#services) : undefined;
      reply(obstacle ? 503 : 200, `${obstacle ?? "ok"}\n`);
      return true;
    }
    if (!this.#guarded) return false;
    const { token, metrics } = this.#guarded;
    if (token.allows(request.headers.authorization)) {
      metrics.read().then(
        (text) => reply(200, text, { "Content-Type": metrics.contentType }),
        (error) => reply(500, `${error}\n`),
      );
    } else {
      reply(401, "Send the admin token as a bearer token.\n", TOKEN_CHALLENGE);
    }
    return true;
  }
}

/** Why this node should be sent no players, if it should not. Anyone may ask, so the details stay in the log. */
export function obstacleTo({ node, clock }: Services): string | undefined {
  if (node.isDraining) return "draining";
  if (node.store.damage !== undefined) return "store damaged";
  if (node.failure !== undefined) return "store failing";
  return node.holdsLease(clock.now()) ? undefined : "no lease";
}
