import type { Update } from "../../protocol/server-packet.ts";
import type { Replica } from "../../simulation/simulation.ts";
import type { Authority } from "./timeline.ts";

/** Under state sync, the server's word is a replica of its state. */
export class StateAuthority implements Authority {
  tick = -1;

  constructor(readonly source: Replica) {}

  apply(update: Update): void {
    this.source.apply(update.bytes);
    this.tick = update.kind === "snapshot" ? update.tick : this.tick + update.ticks;
  }
}
