/** What stands for no handle. Rapier's own are never negative, and its first is 0. */
export const NONE = -1;

/**
 * Which entity has which of Rapier's bodies, colliders or joints. A handle is a slot and a count of
 * the slot's reuses, packed as the bits of a float. Rapier looks only at the slot, so a stale handle
 * would reach another body: here the whole of it must match.
 */
export class Handles {
  /** By entity. */
  readonly of: Float64Array<ArrayBuffer>;
  readonly #slotOf: Int32Array;
  readonly #entityInSlot: number[] = [];
  readonly #probe = new Float64Array(1);
  readonly #probeSlot = new Int32Array(this.#probe.buffer);

  constructor(capacity: number) {
    this.of = new Float64Array(capacity).fill(NONE);
    this.#slotOf = new Int32Array(this.of.buffer);
  }

  has(entity: number): boolean {
    return this.of[entity] >= 0;
  }

  bind(entity: number, handle: number): void {
    this.of[entity] = handle;
    const slot = this.#slotOf[2 * entity];
    while (this.#entityInSlot.length < slot) this.#entityInSlot.push(0);
    this.#entityInSlot[slot] = entity;
  }

  unbind(entity: number): void {
    this.of[entity] = NONE;
  }

  /** The entity that has this very handle, or `NONE`. */
  entityOf(handle: number): number {
    this.#probe[0] = handle;
    const entity = this.#entityInSlot[this.#probeSlot[0]];
    return entity !== undefined && this.of[entity] === handle ? entity : NONE;
  }

  /** The handles of the first `count` entities. */
  bytes(count: number): Uint8Array {
    return new Uint8Array(this.of.buffer, 0, count * Float64Array.BYTES_PER_ELEMENT);
  }

  /** Takes on what `bytes` gave. Entities beyond this world's capacity had none, or it could not have been migrated. */
  load(bytes: Uint8Array): void {
    const kept = bytes.subarray(0, this.of.byteLength);
    const count = kept.length / Float64Array.BYTES_PER_ELEMENT;
    this.bytes(count).set(kept);
    this.of.fill(NONE, count);
    for (let entity = 0; entity < count; entity++) if (this.has(entity)) this.bind(entity, this.of[entity]);
  }
}
