import { BitReader } from "../codec/bit-reader.ts";
import { ByteReader, malformed } from "../codec/byte-reader.ts";
import { TickworkError } from "../errors.ts";
import type { Replica } from "../simulation/simulation.ts";
import { FeedChain } from "./feed-chain.ts";
import type { Memory } from "./memory.ts";
import { PlayerSlots } from "./player-slots.ts";
import { readLayout } from "./shape-format.ts";
import { SNAPSHOT } from "./world-feed.ts";
import type { WorldSource } from "./world-source.ts";
import { type WorldCore, WorldState } from "./world-state.ts";

/** A client's copy of a world. Snapshots carry the schema, so it needs no game code. */
export class WorldReplica<Core = WorldCore> implements Replica<Core>, WorldSource<Core> {
  #world: { readonly state: WorldState<Core>; readonly slots: PlayerSlots } | undefined;
  /** Absent until a snapshot, and again after bytes that could not be read. */
  #chain: FeedChain | undefined;

  /** The same `Core` from one update to the next, until a snapshot brings another schema. */
  get state(): Core {
    return this.#loaded().core;
  }

  get memory(): Memory {
    return this.#loaded().memory;
  }

  hash(): number {
    return this.#loaded().hash();
  }

  /** The slot that a player holds. */
  slotOf(id: string): number | undefined {
    return this.#world?.slots.slotOf(id);
  }

  apply(update: Uint8Array): void {
    const chain = this.#chain;
    this.#chain = undefined;
    this.#chain = update[0] === SNAPSHOT ? this.#applySnapshot(update) : applyDelta(chain, update);
  }

  #applySnapshot(snapshot: Uint8Array): FeedChain {
    const bytes = new ByteReader(snapshot.subarray(1));
    const layout = readLayout(bytes, this.#world?.state.memory.layout);
    const state =
      layout === this.#world?.state.memory.layout ? this.#world.state : new WorldState<Core>(layout);
    state.memory.clear();
    state.reindex();
    const chain = new FeedChain(state);
    const bits = new BitReader(bytes.rest());
    chain.read(bits);
    chain.readMotion(bits);
    bits.end();
    if (state !== this.#world?.state) this.#world = { state, slots: new PlayerSlots(state.memory) };
    return chain;
  }

  #loaded(): WorldState<Core> {
    if (this.#world === undefined)
      throw new TickworkError("no-state", "A replica has no state before its first snapshot.");
    return this.#world.state;
  }
}

function applyDelta(chain: FeedChain | undefined, delta: Uint8Array): FeedChain {
  const bits = new BitReader(delta);
  if (bits.bits(1) !== 0) throw malformed("it is not an update of a world");
  if (chain === undefined) throw malformed("a delta has no snapshot to follow");
  chain.read(bits);
  bits.end();
  return chain;
}
