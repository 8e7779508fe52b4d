import type { Clock } from "../clock.ts";
import { LEASE_MS } from "../cluster/node.ts";
import type { Ports } from "../ports.ts";
import { randomId } from "../random.ts";
import type { NodeInfo, Store } from "../store.ts";

const POLL_MS = 100;
/** A node that died just now is listed until its lease runs out. */
const PROOF_MS = LEASE_MS + 2 * POLL_MS;

/** A process that holds a lease on a store, to claim rooms and see the nodes, but that serves no game. */
export class MaintenanceLease {
  readonly id: string;
  readonly store: Store;
  readonly clock: Clock;

  constructor({ store, clock, random }: Pick<Ports, "store" | "clock" | "random">) {
    this.id = randomId(random);
    this.store = store;
    this.clock = clock;
  }

  /** Renews its lease, and returns the live nodes. */
  heartbeat(): Promise<NodeInfo[]> {
    const info = { id: this.id, load: 0, startedAtMs: 0, codes: {}, isDraining: true };
    return this.store.heartbeat(info, LEASE_MS, false);
  }

  pause(): Promise<void> {
    return new Promise((resolve) => this.clock.setTimer(POLL_MS, resolve));
  }

  /** Those of these games that no node serves. If nodes are listed for them all, it waits to see that they are alive. */
  async unserved(games: readonly string[]): Promise<string[]> {
    let untilMs: number | undefined;
    for (;;) {
      const askedAtMs = this.clock.now();
      const nodes = await this.heartbeat();
      untilMs ??= this.clock.now() + PROOF_MS;
      const unserved = games.filter((game) => !nodes.some(({ codes }) => Object.hasOwn(codes, game)));
      if (unserved.length > 0 || askedAtMs >= untilMs) return unserved;
      await this.pause();
    }
  }

  /** If this fails, the lease runs out by itself. */
  leave(): Promise<void> {
    return this.store.retire(this.id).catch(() => {});
  }
}
