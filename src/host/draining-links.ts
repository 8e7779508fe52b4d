import type { Link } from "../core/protocol/link.ts";
import type { Refusal } from "../core/protocol/refusal.ts";
import { encodeServerPacket } from "../core/protocol/server-packet.ts";
import { dismiss, refuse } from "./channel.ts";
import type { Peer } from "./peer.ts";

/**
 * The links of players who have said goodbye, or are moving on. Each stays until its leave is durable, and ends with the receipt for
 * its last events, so that a client whose link ends otherwise knows to bring them again.
 */
export class DrainingLinks {
  readonly #links = new Map<Link, Peer>();

  #moving: WeakSet<Link> | undefined;

  get size(): number {
    return this.#links.size;
  }

  add(link: Link, peer: Peer, isMoving = false): void {
    if (isMoving) this.#moving = (this.#moving ?? new WeakSet()).add(link);
    this.#links.set(link, peer);
  }

  /** Whether its page is being moved, and does not know it yet. */
  isMoving(link: Link): boolean {
    return this.#moving?.has(link) === true;
  }

  /** Adds to `confirm`, which is called once all that has run so far is durable, the closing of the links then due. */
  awaitDurable(present: readonly Peer[], confirm: (() => void) | undefined): (() => void) | undefined {
    if (this.#links.size === 0) return confirm;
    const due = [...this.#links].filter(([, peer]) => !present.includes(peer));
    return () => {
      confirm?.();
      for (const [link, { acks, redirect }] of due) {
        if (!this.#links.delete(link)) continue;
        const { received, settled, durable } = acks;
        if (received > 0)
          for (const part of encodeServerPacket({ receipt: { settled, durable } })) link.send(part);
        if (redirect) dismiss(link, { redirect });
        else link.close();
      }
    };
  }

  /** Ends one early. */
  close(link: Link): void {
    if (this.#links.delete(link)) link.close();
  }

  refuseAll(refusal: Refusal): void {
    for (const [link, { redirect }] of this.#links) refuse(link, refusal, redirect);
    this.#links.clear();
  }
}
