/*
 * A reference is 32 bits, so that a uint32 field holds it. From the low end: two bits that say how
 * wide the id is, the id in 8, 12, 16 or 20 bits, and a count of the id's lives in the rest. Low ids
 * are reused most, and so count furthest. The count skips 0, so a zeroed field refers to nothing.
 * Nothing depends on `maxEntities`, so references outlive a change to it.
 */

/** The reference to one life of an id. */
export function packRef(entity: number, generation: number): number {
  const widthCode = Math.max(0, (27 - Math.clz32(entity)) >> 2);
  const lifeShift = 10 + 4 * widthCode;
  const life = ((generation >>> 1) % (-1 >>> lifeShift)) + 1;
  return ((life << lifeShift) | (entity << 2) | widthCode) >>> 0;
}

/** The id that a reference was made for. */
export function entityOfRef(ref: number): number {
  return (ref >>> 2) & ((1 << (8 + 4 * (ref & 3))) - 1);
}
