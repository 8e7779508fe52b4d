/*
 * A delta is a 0 bit, and an update as `feed-chain.ts` lays it out. A snapshot is the byte SNAPSHOT,
 * the layout's signature as a string, and then the bits of an update from nothing, with motion.
 */
import { BitWriter } from "../codec/bit-writer.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import type { FeedUpdate, StateFeed } from "../simulation/simulation.ts";
import { FeedChain } from "./feed-chain.ts";
import type { WorldState } from "./world-state.ts";

/** The first byte of a snapshot. No delta starts with a 1 bit. */
export const SNAPSHOT = 0x81;

const NO_FAULTS: ReadonlyMap<string, unknown> = new Map();

/** Sends a world's state. Every viewer sees all of it, so they share one chain. */
export class WorldFeed implements StateFeed {
  readonly #state: WorldState<unknown>;
  readonly #chain: FeedChain;
  readonly #writer = new BitWriter();

  constructor(state: WorldState<unknown>) {
    this.#state = state;
    this.#chain = new FeedChain(state);
  }

  advance(): FeedUpdate {
    this.#writer.bits(0, 1);
    this.#chain.write(this.#writer);
    const delta = this.#writer.take();
    let snapshot: Uint8Array | undefined;
    return {
      delta: () => delta,
      snapshot: () => {
        snapshot ??= this.#writeSnapshot();
        return snapshot;
      },
      faults: NO_FAULTS,
    };
  }

  #writeSnapshot(): Uint8Array {
    const bits = new BitWriter();
    new FeedChain(this.#state).write(bits);
    this.#chain.writeMotion(bits);
    return new ByteWriter()
      .byte(SNAPSHOT)
      .string(this.#state.memory.layout.signature)
      .raw(bits.take())
      .take();
  }
}
