import { messageOf } from "../../core/errors.ts";
import type { FaultLog } from "../fault-log.ts";
import type { OutboundRelays } from "../relay/outbound.ts";
import type { Services } from "../rooms/services.ts";
import type { NodeInfo } from "../store.ts";
import { isDirect } from "./client-address.ts";
import { type JoinRequest, unavailable } from "./room-router.ts";

/** Gets a client to another node: by a redirect if it can reach that node itself, and otherwise through this one. */
export class Forwarder {
  readonly #relays: OutboundRelays;
  readonly #services: Services;
  readonly #warnings: FaultLog;

  constructor(relays: OutboundRelays, services: Services, warnings: FaultLog) {
    this.#relays = relays;
    this.#services = services;
    this.#warnings = warnings;
  }

  async forward(request: JoinRequest, key: string, { url, relay }: NodeInfo): Promise<undefined> {
    const { rooms, hello, handshake, arrival } = request;
    if (url === undefined) throw unavailable();
    const location = { game: rooms.name, room: key };
    if (!relay || (!relay.isHidden && !arrival.isJson && isDirect(arrival, this.#services.node.url)))
      return void handshake.redirect({ url, ...location });
    // The room has moved since the first node looked. The client asks again, so that no chain of relays forms.
    if (arrival.isRelayed) return void handshake.redirect(location);
    const placed = { ...hello, ...location, placed: true };
    await handshake
      .relay((link) => this.#relays.open(link, relay, arrival, placed))
      .catch((thrown) => {
        this.#warnings.record(
          "A player's room is on a node that this one cannot reach, so the player tries again",
          `${messageOf(thrown)}. If that node is up, let other nodes reach its port, or give it a --private-url.`,
        );
        throw unavailable();
      });
  }
}
