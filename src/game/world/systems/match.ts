import {
  type EndOptions,
  endEffect,
  type KickOptions,
  kickEffect,
  reportEffect,
} from "../../../core/simulation/effect.ts";
import type { Emitted } from "../../../core/simulation/frame.ts";
import { plainOf } from "./signal.ts";

/** A world's way out to the server. Inject it into a system. Nothing happens unless the tick succeeds. */
export class Match {
  readonly #send: (effect: Emitted) => void;

  constructor(send: (effect: Emitted) => void) {
    this.#send = send;
  }

  /** Calls the server's `onReport` with a copy like a signal's, once the tick is durable. */
  report(data: unknown): void {
    this.#send(reportEffect(data, plainOf));
  }

  /** Ends the room after this tick, and calls `onMatchEnd` with a copy like a signal's. Pages get only `announce`. */
  end(result?: unknown, options?: EndOptions): void {
    this.#send(endEffect(result, options, plainOf));
  }

  /** Removes the player in a slot. Systems see it leave. */
  kick(slot: number, options?: KickOptions): void {
    this.#send(kickEffect(slot, options));
  }
}
