import { MAX_ROW_KEYS, Shape, type ShapeCode } from "./shape.ts";

const MAX_SHAPES = 128;
const MAX_SIGNATURE_CHARS = 1024;
const MAX_SPECIALISED_SHAPES = 128;
/** Fresh code runs slowly until it is optimised, so it only pays for a shape that stays in use. */
const USES_BEFORE_SPECIALISING = 2000;

/** Gives objects with the same keys the same `Shape`, within a fixed amount of memory. */
export class ShapeTable {
  /** Gives a shape in heavy use code of its own. Left unset where code may not be generated. */
  specialise: ((shape: Shape) => ShapeCode | undefined) | undefined;
  /** How many shapes have been given code. */
  specialisedCount = 0;
  readonly #shapes = new Map<string, Shape>();

  of(keys: readonly string[]): Shape {
    const shape = new Shape(keys);
    if (!isRow(shape)) return shape;
    const known = this.#shapes.get(shape.signature);
    if (known !== undefined) return known;
    if (this.#shapes.size >= MAX_SHAPES + this.specialisedCount) {
      for (const [signature, { code }] of this.#shapes) if (!code) this.#shapes.delete(signature);
    }
    this.#shapes.set(shape.signature, shape);
    return shape;
  }

  countUse(shape: Shape): void {
    if (this.specialise === undefined || shape.uses > USES_BEFORE_SPECIALISING) return;
    if (shape.uses++ < USES_BEFORE_SPECIALISING) return;
    if (!isRow(shape) || this.specialisedCount >= MAX_SPECIALISED_SHAPES) return;
    this.specialisedCount++;
    shape.code = this.specialise(shape);
  }
}

/** Whether a shape is small enough to keep in a table. */
export function isRow(shape: Shape): boolean {
  return shape.keys.length <= MAX_ROW_KEYS && shape.signature.length <= MAX_SIGNATURE_CHARS;
}
