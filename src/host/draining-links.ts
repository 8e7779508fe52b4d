import type { Link } from "../core/protocol/link.ts";
import type { Refusal } from "../core/protocol/refusal.ts";
import { encodeServerPacket } from "../core/protocol/server-packet.ts";
import { refuse } from "./channel.ts";
import type { Peer } from "./peer.ts";

/**
 * The links of players who have said goodbye. Each stays until its leave is durable, and ends with the receipt for
 * its last events, so that a client whose link ends otherwise knows to bring them again.
 */
export class DrainingLinks {
  readonly #links = new Map<Link, Peer>();

  get size(): number {
    return this.#links.size;
  }

  add(link: Link, peer: Peer): void {
    this.#links.set(link, peer);
  }

  /** Adds to `confirm`, which is called once all that has run so far is durable, the closing of the links then due. */
  awaitDurable(present: readonly Peer[], confirm: (() => void) | undefined): (() => void) | undefined {
    if (this.#links.size === 0) return confirm;
    const due = [...this.#links].filter(([, peer]) => !present.includes(peer));
    return () => {
      confirm?.();
      for (const [link, { acks }] of due) {
        if (!this.#links.delete(link)) continue;
        const { received, settled, durable } = acks;
        if (received > 0)
          for (const part of encodeServerPacket({ receipt: { settled, durable } })) link.send(part);
        link.close();
      }
    };
  }

  /** Ends one early. */
  close(link: Link): void {
    if (this.#links.delete(link)) link.close();
  }

  refuseAll(refusal: Refusal): void {
    for (const link of this.#links.keys()) refuse(link, refusal);
    this.#links.clear();
  }
}
