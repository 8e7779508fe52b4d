/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} unit
 * @property {number} ours
 * @property {number} peer What ours is measured against: a peer's figure, a floor or a fixed budget.
 * @property {number} ratio
 * @property {number | null} target `null` for a row that only informs.
 * @property {"at least" | "at most"} bound How the ratio must compare with the target.
 * @property {boolean} met
 */

/**
 * A row whose ratio is how many times less ours costs than the peer. It must be at least `target`.
 * @returns {Row}
 */
export function timesBetter(name, unit, ours, peer, target = null) {
  const ratio = peer / ours;
  return {
    name,
    unit,
    ours,
    peer,
    ratio,
    target,
    bound: "at least",
    met: target === null || ratio >= target,
  };
}

/**
 * A row whose ratio is how many times more ours costs than a floor or a budget. It must be at most `target`.
 * @returns {Row}
 */
export function within(name, unit, ours, floor, target = 1) {
  const ratio = ours / floor;
  return {
    name,
    unit,
    ours,
    peer: floor,
    ratio,
    target,
    bound: "at most",
    met: target === null || ratio <= target,
  };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** How long one call takes, in microseconds. */
export function elapsedUs(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) * 1000;
}

/**
 * The median microseconds a call of each function, by name. They take turns in batches of about a
 * millisecond, so that a change in the machine's load falls on all of them alike.
 * @param {Record<string, () => void>} contenders
 * @returns {Record<string, number>}
 */
export function interleave(contenders, { warmUpMs = 100, rounds = 31, batchMs = 1 } = {}) {
  const timed = Object.entries(contenders).map(([name, work]) => {
    let calls = 0;
    for (const end = performance.now() + warmUpMs; calls === 0 || performance.now() < end; calls++) work();
    return { name, work, batch: Math.ceil((calls * batchMs) / warmUpMs), samples: [] };
  });
  for (let round = 0; round < rounds; round++) {
    for (const { work, batch, samples } of timed) {
      const batchUs = elapsedUs(() => {
        for (let call = 0; call < batch; call++) work();
      });
      samples.push(batchUs / batch);
    }
  }
  return Object.fromEntries(timed.map(({ name, samples }) => [name, median(samples)]));
}

/** The bytes of heap and of buffers that are still in use after a full collection. */
export function liveBytes() {
  // Buffers that one collection finds dead are only counted as freed after the next.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Draws from 0 up to 1, the same for the same seed. */
export function seededRandom(seed) {
  const state = Int32Array.of(seed);
  return () => {
    state[0] += 0x9e3779b9;
    const mixed = Math.imul(state[0] ^ (state[0] >>> 16), 0x7feb352d);
    const spread = Math.imul(mixed ^ (mixed >>> 15), 0x846ca68b);
    return ((spread ^ (spread >>> 16)) >>> 0) / 2 ** 32;
  };
}
