import { Hasher } from "./hash.ts";

/** Odd numbers with well-spread bits: the lanes' multiplier, and where they start. */
const GOLDEN = 0x9e3779b1 | 0;
const SPREAD = 0x85ebca77 | 0;
const SCATTER = 0xc2b2ae3d | 0;
const STRIPE_WORDS = 16;

/** A `Hasher` that also takes whole arrays. It stands apart, since a page that follows a room has no use for it. */
export class WordHasher extends Hasher {
  /** Adds `source[start]` up to, but not including, `source[end]`. The result depends on how data is split into calls. */
  words(source: Int32Array, start = 0, end: number = source.length): this {
    // Four lanes, so that the multiplications overlap.
    let a = this.word(end - start).state[0];
    let b = GOLDEN;
    let c = SPREAD;
    let d = SCATTER;
    let at = start;
    for (; at <= end - STRIPE_WORDS; at += STRIPE_WORDS) {
      a = mixLane(a, source[at], source[at + 1], source[at + 2], source[at + 3]);
      b = mixLane(b, source[at + 4], source[at + 5], source[at + 6], source[at + 7]);
      c = mixLane(c, source[at + 8], source[at + 9], source[at + 10], source[at + 11]);
      d = mixLane(d, source[at + 12], source[at + 13], source[at + 14], source[at + 15]);
    }
    this.state[0] = a;
    for (; at < end; at++) this.word(source[at]);
    return this.word(b).word(c).word(d);
  }
}

function mixLane(lane: number, first: number, second: number, third: number, fourth: number): number {
  return mixQuickly(mixQuickly(mixQuickly(mixQuickly(lane, first), second), third), fourth);
}

function mixQuickly(lane: number, word: number): number {
  const product = Math.imul(lane ^ word, GOLDEN);
  return product ^ (product >>> 15);
}
