import { BitReader } from "../../../core/codec/bit-reader.ts";
import { ByteReader, malformed } from "../../../core/codec/byte-reader.ts";
import { TickworkError } from "../../../core/errors.ts";
import type { Replica } from "../../../core/simulation/simulation.ts";
import type { Memory } from "../memory/memory.ts";
import { PlayerSlots } from "../state/player-slots.ts";
import { readLayout } from "../state/shape-format.ts";
import type { WorldSource } from "../state/world-source.ts";
import { type WorldCore, WorldState } from "../state/world-state.ts";
import { FeedChain } from "./feed-chain.ts";
import { partsOf, readFormat, SNAPSHOT } from "./feed-format.ts";
import { ReplicaEntities } from "./replica-entities.ts";
import { SceneReader } from "./scene/scene-reader.ts";

type PartReader = FeedChain | SceneReader;

/**
 * The generation of the ids that a client cannot see. Its prediction reuses them, and with a count of lives
 * this far on, a `ref` to an entity that is not sent does not resolve to a predicted one.
 */
const UNSEEN_GENERATION = 8_200_000;

/** A client's copy of a world. Snapshots carry the schema, so it needs no game code. */
export class WorldReplica<Core = WorldCore> implements Replica<Core>, WorldSource<Core> {
  #world: { readonly state: WorldState<Core>; readonly slots: PlayerSlots } | undefined;
  /** Absent until a snapshot, and again after bytes that could not be read. */
  #chains: readonly PartReader[] | undefined;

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
    const chains = this.#chains;
    this.#chains = undefined;
    this.#chains = update[0] === SNAPSHOT ? this.#applySnapshot(update) : this.#applyDelta(chains, update);
  }

  #applySnapshot(snapshot: Uint8Array): readonly PartReader[] {
    const bytes = new ByteReader(snapshot.subarray(1));
    const layout = readLayout(bytes, this.#world?.state.memory.layout);
    const format = readFormat(bytes);
    const state =
      layout === this.#world?.state.memory.layout ? this.#world.state : new WorldState<Core>(layout);
    state.memory.blankGeneration = format.isPartial ? UNSEEN_GENERATION : 0;
    state.clear();
    const chains = partsOf(layout, format).map((part, at) =>
      at === 1 && format.hasInterest ? new SceneReader(state.memory, part) : new FeedChain(state, part),
    );
    readParts(state, chains, new BitReader(bytes.rest()), "readSnapshot");
    if (state !== this.#world?.state) this.#world = { state, slots: new PlayerSlots(state.memory) };
    return chains;
  }

  #applyDelta(chains: readonly PartReader[] | undefined, delta: Uint8Array): readonly PartReader[] {
    const bits = new BitReader(delta);
    if (bits.bits(1) !== 0) throw malformed("it is not an update of a world");
    if (chains === undefined) throw malformed("a delta has no snapshot to follow");
    readParts(this.#loaded(), chains, bits, "read");
    return chains;
  }

  #loaded(): WorldState<Core> {
    if (this.#world === undefined)
      throw new TickworkError("no-state", "A replica has no state before its first snapshot.");
    return this.#world.state;
  }
}

function readParts(
  state: WorldState<unknown>,
  chains: readonly PartReader[],
  bits: BitReader,
  method: "read" | "readSnapshot",
): void {
  const entities = new ReplicaEntities(state);
  let entityEnd = 0;
  for (const chain of chains) {
    chain[method](bits, entities);
    bits.align();
    entityEnd = Math.max(entityEnd, chain.entityEnd);
  }
  bits.end();
  // The extent shows in the hash, so it too must follow from what is sent.
  state.memory.resize(entityEnd);
}
