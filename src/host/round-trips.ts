/** As many as `#heldBits` has bits. */
const SAMPLES = 32;
/** The median is of this many samples, or of this long if that holds more. */
const MEDIAN = { samples: 5, ms: 1000 };
/** Two answers came together if the time between them is under this share of that between their pings. */
const BUNCHED_SHARE = 0.25;

/** A link's latest round trips. They are kept as bare numbers, since objects would take five times the memory. */
export class RoundTrips {
  /** For each, newest first: when the answer came, and how long it took. */
  #samples: number[] = [];
  /** Which of them a stall held up, from the lowest bit. */
  #heldBits = 0;

  get worstMs(): number {
    let worstMs = 0;
    for (let at = 1; at < this.#samples.length; at += 2) worstMs = Math.max(worstMs, this.#samples[at]);
    return worstMs;
  }

  get leastMs(): number {
    let leastMs = Infinity;
    for (let at = 1; at < this.#samples.length; at += 2) leastMs = Math.min(leastMs, this.#samples[at]);
    return leastMs;
  }

  /** Returns the median, since a stall makes a sample say nothing about the path. */
  add(sentAtMs: number, nowMs: number): number {
    const earlier = this.#samples;
    // The answers that a stall held up arrive together. However many they are, only the newest counts.
    const wasHeld =
      earlier.length > 0 && nowMs - earlier[0] < BUNCHED_SHARE * (sentAtMs - (earlier[0] - earlier[1]));
    this.#heldBits = (this.#heldBits | Number(wasHeld)) << 1;
    const samples = [nowMs, nowMs - sentAtMs].concat(earlier.slice(0, 2 * SAMPLES - 2));
    this.#samples = samples;
    const sorted: number[] = [];
    for (let at = 0; at < samples.length; at += 2) {
      if (sorted.length >= MEDIAN.samples && nowMs - samples[at] >= MEDIAN.ms) break;
      if ((this.#heldBits >> (at / 2)) & 1) continue;
      let place = sorted.length;
      for (; place > 0 && sorted[place - 1] > samples[at + 1]; place--) sorted[place] = sorted[place - 1];
      sorted[place] = samples[at + 1];
    }
    return sorted[(sorted.length - 1) >> 1];
  }
}
