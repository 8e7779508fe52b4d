const GOLDEN = 0x9e3779b1 | 0;
const SPREAD = 0x85ebca77 | 0;
const SCATTER = 0xc2b2ae3d | 0;
const NAN_HIGH_WORD = 0x7ff80000;

/**
 * A streaming 32-bit hash that is equal on every engine and allocates nothing once made. Each step
 * is a bijection, so a change to any one word always changes the result. It finds accidents, such
 * as a desync; it does not resist an attacker.
 */
export class Hasher {
  readonly #float = new Float64Array(1);
  readonly #floatWords = new Int32Array(this.#float.buffer);
  /** In a typed array because browsers box integers of more than 31 bits in fields. */
  protected readonly state = Int32Array.of(GOLDEN);

  /** Starts again. */
  reset(): this {
    this.state[0] = GOLDEN;
    return this;
  }

  /** Adds the low 32 bits of an integer. */
  word(value: number): this {
    this.state[0] = mix(this.state[0], value);
    return this;
  }

  /** Adds a number by its bits, so 0 and -0 differ. All NaNs are one, since engines disagree on theirs. */
  number(value: number): this {
    if (Number.isNaN(value)) return this.word(0).word(NAN_HIGH_WORD);
    this.#float[0] = value;
    this.state[0] = mix(mix(this.state[0], this.#floatWords[0]), this.#floatWords[1]);
    return this;
  }

  /** Adds a string's length and its UTF-16 code units. */
  string(text: string): this {
    let state = mix(this.state[0], text.length);
    let at = 1;
    for (; at < text.length; at += 2)
      state = mix(state, text.charCodeAt(at - 1) | (text.charCodeAt(at) << 16));
    this.state[0] = at === text.length ? mix(state, text.charCodeAt(at - 1)) : state;
    return this;
  }

  /** The hash of everything added so far, unsigned. More may be added afterwards. */
  digest(): number {
    let hash = this.state[0];
    hash = Math.imul(hash ^ (hash >>> 15), SPREAD);
    hash = Math.imul(hash ^ (hash >>> 13), SCATTER);
    return (hash ^ (hash >>> 16)) >>> 0;
  }
}

function mix(state: number, word: number): number {
  const sum = (state + Math.imul(word, SPREAD)) | 0;
  return Math.imul((sum << 13) | (sum >>> 19), GOLDEN);
}
