import { type Kind, MAX_ROW_KEYS, Shape, type ShapeCode } from "./shape.ts";

const MAX_SHAPES = 128;
const MAX_SIGNATURE_CHARS = 1024;
const MAX_BUSY_SHAPES = 128;

type Compile = (shape: Shape) => ShapeCode | undefined;

/** Gives objects with the same keys the same `Shape`, within a fixed amount of memory, and speeds up the busy ones. */
export class ShapeTable {
  /** How many shapes have been given code. */
  compiledCount = 0;
  readonly #shapes = new Map<string, Shape>();
  readonly #busy = new Set<Shape>();
  #compile: Compile | undefined;

  of(keys: readonly string[], kind?: Kind): Shape {
    const shape = new Shape(keys, this.#noteBusy, kind);
    if (!isRow(shape)) return shape;
    const known = this.#shapes.get(shape.signature);
    if (known !== undefined) return known;
    if (this.#shapes.size >= MAX_SHAPES + this.#busy.size) {
      for (const [signature, other] of this.#shapes)
        if (!this.#busy.has(other)) this.#shapes.delete(signature);
    }
    this.#shapes.set(shape.signature, shape);
    return shape;
  }

  /** Gives busy shapes code of their own, now and from now on. */
  compileWith(compile: Compile): void {
    if (this.#compile !== undefined) return;
    this.#compile = compile;
    for (const shape of this.#busy) this.#giveCode(shape);
  }

  readonly #noteBusy = (shape: Shape): void => {
    if (!isRow(shape) || this.#busy.size >= MAX_BUSY_SHAPES) return;
    shape.isBusiest = this.#busy.size === 0;
    this.#busy.add(shape);
    this.#giveCode(shape);
  };

  #giveCode(shape: Shape): void {
    shape.code = this.#compile?.(shape);
    if (shape.code !== undefined) this.compiledCount++;
  }
}

/** Whether a shape is small enough to keep in a table. */
export function isRow(shape: Shape): boolean {
  return shape.keys.length <= MAX_ROW_KEYS && shape.signature.length <= MAX_SIGNATURE_CHARS;
}
