/* Sets of ids, as words of 32 bits and as ascending lists. */

/** The position of the lowest set bit. */
export function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

/** Writes the ids in the words from `first` to `last` into `ids`, from `start`. Returns where they end. */
export function listBits(
  words: ArrayLike<number>,
  first: number,
  last: number,
  ids: number[],
  start: number,
): number {
  let at = start;
  for (let word = first; word <= last; word++) {
    const base = word << 5;
    const all = words[word];
    if (all === -1) for (let bit = 0; bit < 32; bit++) ids[at++] = base + bit;
    else for (let bits = all; bits !== 0; bits &= bits - 1) ids[at++] = base + lowestBit(bits);
  }
  return at;
}

/** How many of some ascending ids are below `limit`. */
export function countBelow(sorted: readonly number[], limit: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many bits are set. */
export function countBits(bits: number): number {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
