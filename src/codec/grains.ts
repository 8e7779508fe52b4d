/** The grain of numbers that fit in a float32. Grains from 0 up are grids. */
export const FLOAT32 = -1;
/** The grain that fits every number. */
export const FLOAT64 = -2;

/** The most steps that one stream can have, beside 1. */
export const MAX_STEPS = 16;
/** Sums and differences of counts below this are exact. */
const MAX_UNITS = 0x1_0000_0000_0000;

/**
 * The units in which a stream counts differences. A grain is a grid (the multiples of a step) or
 * the last place of a float. Both ends work out a number's grain from its past, so it is not sent.
 */
export class Grains {
  /** The steps of the grids, coarsest first. The integers are always among them. */
  readonly steps: readonly number[];

  constructor(steps: Iterable<number> = []) {
    this.steps = [...new Set([1, ...steps])].sort((a, b) => b - a);
  }

  /** The coarsest grain that holds both numbers. */
  of(a: number, b: number): number {
    const { steps } = this;
    if (steps.length > 1 || Math.floor(a) === a) {
      for (let grid = 0; grid < steps.length; grid++) {
        if (isOnGrid(a, steps[grid]) && isOnGrid(b, steps[grid])) return grid;
      }
    }
    return Math.fround(a) === a && Math.fround(b) === b ? FLOAT32 : FLOAT64;
  }
}

/** The nearest whole number of steps. */
export function toUnits(value: number, step: number): number {
  return Math.floor(value / step + 0.5);
}

/** Divides where it can, since 3 / 10 is 0.3 and 3 * 0.1 is not. */
export function fromUnits(units: number, step: number): number {
  return step < 1 ? units / (1 / step) : units * step;
}

/** Whether a count of steps stands for exactly this number. */
export function isOnGrid(value: number, step: number): boolean {
  const units = toUnits(value, step);
  // The first test spares most numbers a division.
  if (Math.abs(units * step - value) * 8 > step) return false;
  return fromUnits(units, step) === value && Math.abs(units) < MAX_UNITS && !Object.is(value, -0);
}

/** The nearest multiple of `step`, or the value itself if it is too large to count in steps. */
export function roundToStep(value: number, step: number): number {
  const units = toUnits(value, step);
  return Math.abs(units) < MAX_UNITS ? fromUnits(units, step) : value;
}
