/** The unit of numbers that fit in a float32. Units from 0 up are grids. */
export const FLOAT32 = -1;
/** The unit that fits every number. */
export const FLOAT64 = -2;

/** The most steps that one stream can have, beside 1. */
export const MAX_STEPS = 16;
/** Sums and differences of counts below this are exact. */
const MAX_UNITS = 0x1_0000_0000_0000;

/**
 * The units in which a stream counts differences. A unit is a grid (the multiples of a step) or
 * the last place of a float. Both ends work out a number's unit from its past, so it is not sent.
 */
export class Quantizer {
  /** Coarsest first. The integers are always among them. */
  readonly grids: readonly Grid[];

  constructor(steps: Iterable<number> = []) {
    this.grids = [...new Set([1, ...steps])].sort((a, b) => b - a).map((step) => new Grid(step));
  }

  /** The coarsest unit that holds both numbers. */
  of(a: number, b: number): number {
    const { grids } = this;
    if (grids.length > 1 || Math.floor(a) === a) {
      for (let index = 0; index < grids.length; index++) {
        if (grids[index].holds(a) && grids[index].holds(b)) return index;
      }
    }
    return Math.fround(a) === a && Math.fround(b) === b ? FLOAT32 : FLOAT64;
  }
}

/** The multiples of a step. */
export class Grid {
  readonly step: number = 1;
  readonly #inverse: number = 1;
  /** 3 / 10 is 0.3, and 3 * 0.1 is not. Division is slow, so it is kept for steps where that can happen. */
  readonly #divides: boolean;

  constructor(step: number) {
    this.step = step;
    this.#inverse = 1 / step;
    this.#divides = step < 1 && Math.fround(step) !== step;
  }

  /** The nearest whole number of steps. */
  toUnits(value: number): number {
    return Math.floor(value * this.#inverse + 0.5);
  }

  fromUnits(units: number): number {
    return this.#divides ? units / this.#inverse : units * this.step;
  }

  /** Whether a count of steps stands for exactly this number. */
  holds(value: number): boolean {
    const units = this.toUnits(value);
    return this.fromUnits(units) === value && Math.abs(units) < MAX_UNITS && !Object.is(value, -0);
  }

  /** The nearest multiple, or the value itself if it is too large to count in steps. */
  round(value: number): number {
    const units = this.toUnits(value);
    return Math.abs(units) < MAX_UNITS ? this.fromUnits(units) : value;
  }
}
