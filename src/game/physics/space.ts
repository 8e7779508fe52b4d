import type { SimulationType } from "../world/schema/schema.ts";
import { badPhysics, finite } from "./arguments.ts";
import type { Rotation, Vector } from "./rapier.ts";
import { DIMENSIONS } from "./schema.ts";

const KEYS = ["x", "y", "z", "w"];

/** One kind of value, as game code and Rapier have it and as a run of numbers. One of width 1 is a plain number. */
export class Quantity<Value> {
  constructor(
    readonly width: number,
    /** The numbers that stand for no value. */
    readonly rest: readonly number[] = new Array(width).fill(0),
  ) {}

  /** The value whose numbers start at `at`. */
  from(numbers: ArrayLike<number>, at = 0): Value {
    const x = numbers[at];
    if (this.width === 1) return x as Value;
    const y = numbers[at + 1];
    if (this.width === 2) return { x, y } as Value;
    const z = numbers[at + 2];
    return (this.width === 3 ? { x, y, z } : { x, y, z, w: numbers[at + 3] }) as Value;
  }

  /** The numbers of a value from Rapier. */
  split(value: unknown): number[] {
    if (this.width === 1) return [value as number];
    const { x, y, z, w } = value as Rotation;
    return this.width === 2 ? [x, y] : this.width === 3 ? [x, y, z] : [x, y, z, w];
  }

  /** The numbers of a value from game code. A quaternion is made a unit. */
  read(value: unknown, name: string): number[] {
    if (this.width === 1) return [finite(value, name)];
    if (typeof value !== "object" || value === null) {
      const wanted = KEYS.slice(0, this.width).join(", ");
      throw badPhysics(`\`${name}\` is ${String(value)}. It must be an object such as \`{ ${wanted} }\`.`);
    }
    const numbers = this.split(value);
    for (let at = 0; at < numbers.length; at++) {
      if (typeof numbers[at] !== "number" || !Number.isFinite(Math.fround(numbers[at])))
        finite(numbers[at], `${name}.${KEYS[at]}`);
    }
    return this.width === 4 ? unit(numbers, name) : numbers;
  }

  /** As `read`, for a value that may be left out. */
  readOptional(value: unknown, name: string): readonly number[] {
    return value === undefined ? this.rest : this.read(value, name);
  }

  /** A value from game code, fit for Rapier. */
  check(value: unknown, name: string): Value {
    return this.from(this.read(value, name));
  }

  /** A plain copy of a value from Rapier. */
  copy(value: Value): Value {
    return this.from(this.split(value));
  }
}

/** All that differs between two dimensions and three. */
export class Space {
  readonly axes: number;
  readonly vector: Quantity<Vector>;
  readonly rotation: Quantity<Rotation>;
  readonly spin: Quantity<Vector>;

  constructor(readonly type: SimulationType) {
    const { axes, rotationWidth, spinWidth } = DIMENSIONS[type];
    this.axes = axes;
    this.vector = new Quantity(axes);
    this.rotation = new Quantity(rotationWidth, rotationWidth === 4 ? [0, 0, 0, 1] : [0]);
    this.spin = new Quantity(spinWidth);
  }
}

/** A direction or a quaternion, at length 1. */
export function unit(numbers: readonly number[], name: string): number[] {
  const length = Math.sqrt(numbers.reduce((sum, number) => sum + number * number, 0));
  if (length === 0) throw badPhysics(`\`${name}\` is all zeros, so it points nowhere. Give it a length.`);
  return numbers.map((number) => number / length);
}
