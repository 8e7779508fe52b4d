import type { Update } from "../../core/protocol/server-packet.ts";
import type { Replica } from "../../core/simulation/simulation.ts";
import type { ConfirmedSource } from "./timeline.ts";

/** Under state sync, the confirmed state is a replica of the server's. */
export class ReplicatedState implements ConfirmedSource {
  tick = -1;

  constructor(readonly source: Replica) {}

  apply(update: Update): void {
    if (update.kind === "snapshot" || update.bytes.length > 0) this.source.apply(update.bytes);
    this.tick = update.kind === "snapshot" ? update.tick : this.tick + update.ticks;
  }
}
