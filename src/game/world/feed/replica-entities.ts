import type { WorldState } from "../state/world-state.ts";

/** Makes the changes to entities that a replica is told of, and keeps its index and filters in step. */
export class ReplicaEntities {
  readonly #state: WorldState<unknown>;

  constructor(state: WorldState<unknown>) {
    this.#state = state;
  }

  /** Brings an id into the extent. */
  reach(entity: number): void {
    const { memory } = this.#state;
    if (entity >= memory.extent) memory.resize(entity + 1);
  }

  setGeneration(entity: number, generation: number): void {
    const { memory, changes } = this.#state;
    const { indexStride } = memory.layout;
    const isChanging = ((memory.generations[entity] ^ generation) & 1) === 1;
    if (isChanging) memory.index[((entity >> 5) + 1) * indexStride - 1] ^= 1 << entity;
    memory.generations[entity] = generation;
    changes.recordDeparture(entity);
  }

  /** Gives an entity a component, or takes it away. Either way its fields become zero. */
  flipComponent(entity: number, id: number): void {
    const { memory, changes } = this.#state;
    const { indexStride, capacity, components } = memory.layout;
    memory.masks[(id >> 5) * capacity + entity] ^= 1 << id;
    memory.index[(entity >> 5) * indexStride + id] ^= 1 << entity;
    components[id].rows.zero(memory, memory.words, entity);
    changes.recordDeparture(entity);
  }

  /** An entity has left one part. It stays if it has components in another. */
  release(entity: number): void {
    const { masks, layout, blankGeneration } = this.#state.memory;
    for (let at = entity; at < masks.length; at += layout.capacity) if (masks[at] !== 0) return;
    this.setGeneration(entity, blankGeneration);
  }
}
