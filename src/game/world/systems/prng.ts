import { TickworkError } from "../../../core/errors.ts";
import type { KeyedRandom } from "../../../core/math/keyed-random.ts";

const DRAW_OUTCOMES = 0x20_0000_0000_0000;

/**
 * Random numbers that are the same on every machine. Each is a function of the world's seed, the tick
 * and how many came before it in that tick, so a rollback or a restore draws the same ones again.
 */
export class PRNG {
  readonly #source: { readonly random: KeyedRandom };

  /** Made by the world: inject it. */
  constructor(source: { readonly random: KeyedRandom }) {
    this.#source = source;
  }

  /**
   * A number in [0, 1).
   * @example const isCritical = random.getFloat() < 0.1;
   */
  getFloat(): number {
    return this.#source.random.next();
  }

  /**
   * An integer from `from` up to, but not including, `to`; each is equally likely.
   * @example const card = random.getRandomInt(0, 52);
   */
  getRandomInt(from: number, to: number): number {
    return this.#between(Math.ceil(from), Math.ceil(to), "getRandomInt", from, to);
  }

  /**
   * An integer from `from` to `to`, both included; each is equally likely.
   * @example const die = random.getRandomIntInclusive(1, 6);
   */
  getRandomIntInclusive(from: number, to: number): number {
    return this.#between(Math.ceil(from), Math.floor(to) + 1, "getRandomIntInclusive", from, to);
  }

  #between(first: number, end: number, method: string, from: number, to: number): number {
    const count = end - first;
    if (!(count >= 1 && count <= DRAW_OUTCOMES)) {
      const cause = count > 1 ? "holds more than 2^53 integers" : "holds no integer";
      throw new TickworkError("bad-range", `The range of ${method}(${from}, ${to}) ${cause}.`);
    }
    // Draws past the last whole share would favour some results, so they are drawn again.
    const share = Math.floor(DRAW_OUTCOMES / count);
    for (;;) {
      const offset = Math.floor((this.getFloat() * DRAW_OUTCOMES) / share);
      if (offset < count) return first + offset;
    }
  }
}
