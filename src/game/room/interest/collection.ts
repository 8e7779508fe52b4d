import { resized } from "../../../core/codec/column.ts";
import { builtInOf } from "../../../core/codec/kinds.ts";
import { mapKeysOf } from "../../../core/codec/map-keys.ts";
import { setField } from "../../../core/codec/plain.ts";
import { isPlainObject, mapStep, pathStep } from "../../../core/codec/plain-rules.ts";
import { KeyPairing } from "../../../core/codec/rows/key-pairing.ts";
import type { Shape } from "../../../core/codec/shape.ts";
import type { TreeNode } from "../../../core/codec/tree.ts";
import { TickworkError } from "../../../core/errors.ts";
import { listBits } from "../../../core/math/id-sets.ts";
import { InterestGrid } from "../../interest/interest-grid.ts";
import { Table } from "../crowd/table.ts";
import type { InterestRules } from "./interest-rules.ts";
import { describeMisplaced, readPlace } from "./place.ts";

type Fields = Readonly<Record<string, unknown>>;

/** The key of an array's item that has no `id`, for as long as it is the same object. */
class Anonymous {
  constructor(private readonly serial: number) {}

  valueOf(): number {
    return this.serial;
  }
}

/** One of the arrays, records or Maps that `interest` filters, as of the last update. */
export class Collection {
  /** `null` while the state has that in its place. */
  kind: "array" | "record" | "map" | null = null;
  things: readonly unknown[] = [];
  /** What tells each thing from the others, from one update to the next. */
  keys: readonly unknown[] = [];
  /** About the first thing with no proper position, if there is one. */
  fault: TickworkError | undefined;
  readonly #axes: InterestRules["axes"];
  readonly #grid: InterestGrid;
  readonly #pairing = new KeyPairing();
  /** Where each thing of the update before is now, or -1. Absent if all are where they were. */
  #successors: Int32Array | undefined;
  #places = new Float64Array(0);
  #found = new Int32Array(0);
  readonly #spareIndices: number[] = [];
  #serial = 0;
  #shape: Shape | undefined;
  #shown: unknown;

  constructor(
    readonly name: string,
    { axes, radius }: InterestRules,
  ) {
    this.#axes = axes;
    this.#grid = new InterestGrid(radius);
  }

  /** Whether `refresh` takes a value. */
  static accepts(value: unknown): boolean {
    return (
      value === null ||
      Array.isArray(value) ||
      builtInOf(value) === "Map" ||
      (typeof value === "object" && isPlainObject(value))
    );
  }

  /** `node` is the value's, in the tree that holds it. */
  refresh(value: unknown, node: TreeNode | undefined): void {
    const oldKeys = this.keys;
    this.#list(value, node);
    const { things, keys } = this;
    this.#successors = undefined;
    if (keys !== oldKeys && !this.#pairing.pair(keys, oldKeys)) {
      const { sources } = this.#pairing;
      const successors = new Int32Array(oldKeys.length).fill(-1);
      for (let at = 0; at < keys.length; at++) if (sources[at] >= 0) successors[sources[at]] = at;
      this.#successors = successors;
    }
    this.#places = resized(this.#places, 2 * things.length);
    this.fault = undefined;
    for (let at = 0; at < things.length; at++)
      if (!readPlace(things[at], this.#axes, this.#places, 2 * at)) this.fault ??= this.#misplaced(at);
    this.#grid.fill(this.#places, things.length);
    const words = (things.length + 31) >> 5;
    if (this.#found.length !== words) this.#found = new Int32Array(words);
  }

  /** The indices of the things in sight of a point, ascending. `seen` is what this gave in the update before. */
  inSightOf(x: number, y: number, seen: readonly number[]): number[] {
    const found = this.#found.fill(0);
    const successors = this.#successors;
    const kept = successors ? seen.map((at) => successors[at]).filter((at) => at >= 0) : seen;
    this.#grid.mark(x, y, kept, found);
    return this.#spareIndices.slice(0, listBits(found, 0, found.length - 1, this.#spareIndices, 0));
  }

  /** Takes the things from the collection itself, or from a copy of it. */
  show(value: unknown): void {
    if (value === this.#shown) return;
    this.#shown = value;
    if (this.kind === "map") this.things = [...(value as Map<unknown, unknown>).values()];
    else if (this.kind === "record") this.things = this.keys.map((key) => (value as Fields)[key as string]);
    else this.things = (value as unknown[] | null) ?? [];
  }

  /** Some of the things, in a new collection of this kind. */
  pick(indices: readonly number[]): unknown {
    const { kind, keys, things } = this;
    if (kind === null) return null;
    if (kind === "array") return indices.map((at) => things[at]);
    if (kind === "map")
      return new Map(indices.map((at) => [mapKeysOf(this.#shape as Shape)[at], things[at]]));
    const record = {};
    for (const at of indices) setField(record, keys[at] as string, things[at]);
    return record;
  }

  tableOf(indices: readonly number[]): Table | null {
    if (this.kind === null) return null;
    const keys = new Array<unknown>(indices.length);
    const values = new Array<unknown>(indices.length);
    for (let index = 0; index < indices.length; index++) {
      keys[index] = this.keys[indices[index]];
      values[index] = this.things[indices[index]];
    }
    return new Table(this.#shape, keys, values);
  }

  #list(value: unknown, node: TreeNode | undefined): void {
    this.#shape = Array.isArray(value) ? undefined : node?.shape;
    this.#shown = undefined;
    if (value === null) {
      this.kind = null;
      this.keys = [];
    } else if (Array.isArray(value)) {
      this.kind = "array";
      this.keys = this.#keysOfItems(value, node as TreeNode);
    } else {
      this.kind = builtInOf(value) === "Map" ? "map" : "record";
      this.keys = (this.#shape as Shape).keys;
    }
    this.show(value);
  }

  /** The old keys themselves, if they are still right. */
  #keysOfItems(items: readonly unknown[], node: TreeNode): readonly unknown[] {
    const oldKeys = this.keys;
    const { sources } = node;
    // Later moves count from here.
    node.sources = undefined;
    let keys = items.length === oldKeys.length ? undefined : ([] as unknown[]);
    for (let at = 0; at < items.length; at++) {
      let key = (items[at] as Fields | null)?.id;
      if (typeof key !== "number" && typeof key !== "string") {
        const source = sources === undefined ? at : (sources[at] ?? -1);
        key = source < 0 ? undefined : oldKeys[source];
        if (!(key instanceof Anonymous)) key = new Anonymous(this.#serial++);
      }
      if (keys === undefined && key !== oldKeys[at]) keys = oldKeys.slice(0, at);
      keys?.push(key);
    }
    return keys ?? oldKeys;
  }

  #misplaced(at: number): TickworkError {
    const step =
      this.kind === "map"
        ? mapStep(mapKeysOf(this.#shape as Shape)[at])
        : pathStep(this.#shape?.keys[at] ?? at);
    return new TickworkError(
      "bad-view",
      `state${pathStep(this.name)}${step} ${describeMisplaced(this.things[at], this.#axes)}, so \`interest\` sends it to nobody. ` +
        "Give it two numbers for `interest.position`, or null while it is nowhere.",
    );
  }
}
