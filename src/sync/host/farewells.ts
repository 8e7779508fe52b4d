import type { Link } from "../../protocol/link.ts";
import type { Refusal } from "../../protocol/refusal.ts";
import { encodeServerPacket } from "../../protocol/server-packet.ts";
import { refuse } from "./channel.ts";
import type { EventLane } from "./ledger.ts";

/**
 * The links of players who have left. Each stays until its last events are durable, and ends with the receipt for
 * them, so that a client whose link ends otherwise knows to bring them again.
 */
export class Farewells {
  readonly #links = new Set<Link>();

  add(link: Link, lane: EventLane): void {
    this.#links.add(link);
    lane.onDurable = () => {
      const { received, settled, durable } = lane;
      if (durable < received) return;
      // The ledger keeps the lane, which must not keep the link.
      lane.onDurable = undefined;
      if (!this.#links.delete(link)) return;
      if (received > 0)
        for (const part of encodeServerPacket({ receipt: { settled, durable } })) link.send(part);
      link.close();
    };
    lane.onDurable();
  }

  /** Ends one early. */
  close(link: Link): void {
    if (this.#links.delete(link)) link.close();
  }

  refuseAll(refusal: Refusal): void {
    for (const link of this.#links) refuse(link, refusal);
    this.#links.clear();
  }
}
