import type { Emitted } from "../../simulation/frame.ts";
import { type KickOptions, kickOrder, outputOrder } from "../../simulation/order.ts";
import { plainOf } from "./signal.ts";

/** A world's way out to the server. Inject it into a system. Nothing happens unless the tick succeeds. */
export class Match {
  readonly #send: (order: Emitted) => void;

  constructor(send: (order: Emitted) => void) {
    this.#send = send;
  }

  /** Calls the server's `onReport` with a copy like a signal's, once the tick is durable. */
  report(data: unknown): void {
    this.#send(outputOrder("report", data, plainOf));
  }

  /** Ends the room after this tick, and calls `onMatchEnd` with a copy like a signal's. */
  end(result?: unknown): void {
    this.#send(outputOrder("end", result, plainOf));
  }

  /** Removes the player in a slot. Systems see it leave. */
  kick(slot: number, options?: KickOptions): void {
    this.#send(kickOrder(slot, options));
  }
}
