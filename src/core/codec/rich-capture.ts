import { stirred } from "./built-in-nodes.ts";
import { tryReadRun } from "./fast-path-run.ts";
import { indexOfKey } from "./key-index.ts";
import { type KindTable, textOfKey } from "./kind-table.ts";
import { MARK } from "./kinds.ts";
import { mapKeysOf } from "./map-keys.ts";
import { mend, needsMending } from "./mending.ts";
import { patternFrom } from "./node-draft.ts";
import { MIN_RESTING_LENGTH, withoutNegativeZeros } from "./resting-list.ts";
import { type Kind, type Progress, Shape } from "./shape.ts";
import type { ShapeTable } from "./shape-table.ts";
import { type Item, isNode, TreeNode, type TypedArray } from "./tree.ts";

/** Thrown up a walk, which tracks no path: `checkPlain` then finds the place. */
export const NOT_PLAIN: unique symbol = Symbol();
export const NOTHING_HELD: readonly unknown[] = [];
const NO_KEYS = new TreeNode(new Shape([]), [], 0);

/** The walk that a `RichCapture` is part of. */
export interface Walk {
  readonly shapes: ShapeTable;
  readonly progress: Progress;
  readonly maxDepth: number;
  readonly isAdopting: boolean;
  /** When adopting: the value to hold for the node that the walk last returned. */
  made: unknown;
  item(value: unknown, old: Item | undefined, held: unknown, depth: number): Item;
  /** The node of a long list, if it is at rest. */
  tryResting(source: ArrayLike<unknown>, old: TreeNode | undefined, isHeld: boolean): TreeNode | undefined;
  /** Notes in a long list's node what will show that it has come to rest. */
  watch(source: ArrayLike<unknown>, node: TreeNode, old: TreeNode | undefined): void;
  /** Makes room for the numbers of a list, or throws that it is too large. */
  reserve(length: number): void;
  finish(node: TreeNode, firstCell: number, bytesBefore: number, kept: unknown): TreeNode;
}

/** Keeps a value that the tree holds in step with the copy that was made of one of its parts. False if it cannot. */
type Mend = (index: number, made: unknown) => boolean;

/**
 * The part of a walk that takes apart what is not plain data. A Map and an instance are keyed nodes, as an object
 * is. Any other kind is a node with one item: a list of its members, a Date's time, or a bigint's digits.
 */
export class RichCapture {
  readonly #boxShapes = new Map<string, Shape>();

  constructor(
    private readonly walk: Walk,
    private readonly kinds: KindTable,
  ) {}

  /** `held` and `pattern` are as for `Walk.item`. */
  node(value: object | bigint, pattern: Item | undefined, held: unknown, depth: number): TreeNode {
    const kind = this.kinds.of(value);
    if (kind === undefined) throw NOT_PLAIN;
    const { tag } = kind;
    const old = isNode(pattern) && pattern.shape?.tag === tag ? pattern : NO_KEYS;
    const wasHeld = old === NO_KEYS ? undefined : held;
    if (typeof value === "bigint") return this.#box(kind, `${value}`, old, undefined, depth, value);
    if (ArrayBuffer.isView(value)) {
      if (depth >= this.walk.maxDepth) throw NOT_PLAIN;
      if (!tag.startsWith("Big")) return this.#typed(kind, value as TypedArray, old, wasHeld);
      return this.#box(kind, Array.from(value as BigInt64Array, String), old, undefined, depth);
    }
    if (tag[0] === MARK) return this.#instance(kind, value, old, wasHeld, depth);
    if (Object.keys(value).length > 0) throw NOT_PLAIN;
    if (tag === "Map") return this.#map(kind, value as Map<unknown, unknown>, old, wasHeld, depth);
    if (tag === "Date") return this.#box(kind, (value as Date).getTime(), old, undefined, depth);
    return this.#set(kind, value as Set<unknown>, old, wasHeld, depth);
  }

  #instance(kind: Kind, source: object, old: TreeNode, held: unknown, depth: number): TreeNode {
    const fields = source as Record<string, unknown>;
    const allKeys = Object.keys(source);
    const keys = allKeys.filter((key) => fields[key] !== undefined);
    const oldShape = old.shape as Shape;
    const shape =
      old !== NO_KEYS && areSame(keys, oldShape.keys) ? oldShape : this.walk.shapes.of(keys, kind);
    shape.countUse();
    const isKept = source === held && keys.length === allKeys.length;
    const values = keys.map((key) => fields[key]);
    return this.#keyed(shape, values, old, held, depth, isKept ? source : undefined, (index, made) =>
      mend(source, keys[index], made),
    );
  }

  #map(kind: Kind, source: Map<unknown, unknown>, old: TreeNode, held: unknown, depth: number): TreeNode {
    const keys = [...source.keys()];
    let shape = old.shape as Shape;
    if (old === NO_KEYS || !areSame(keys, mapKeysOf(shape))) {
      shape = this.walk.shapes.of(textsOf(keys, shape), kind);
      shape.mapKeys = keys;
    }
    const kept = source === held ? source : undefined;
    return this.#keyed(shape, [...source.values()], old, held, depth, kept, (index, made) =>
      Boolean(source.set(keys[index], made)),
    );
  }

  #set(kind: Kind, source: Set<unknown>, old: TreeNode, held: unknown, depth: number): TreeNode {
    const members = [...source];
    // The list passes for the one that was held, so that the members which were are kept.
    if (held !== undefined && old.held !== undefined) old.held[0] = members;
    const node = this.#box(kind, members, old, held, depth, source === held ? source : undefined);
    if (this.walk.made === source && node !== old) this.walk.made = new Set(node.held?.[0] as unknown[]);
    return node;
  }

  #box(kind: Kind, content: unknown, old: TreeNode, held: unknown, depth: number, kept?: unknown): TreeNode {
    const isPrimitive = typeof kept === "bigint";
    return this.#keyed(this.#boxShape(kind), [content], old, held, depth, kept, () => isPrimitive);
  }

  #boxShape(kind: Kind): Shape {
    const shape = this.#boxShapes.get(kind.tag) ?? new Shape([""], undefined, kind);
    this.#boxShapes.set(kind.tag, shape);
    return shape;
  }

  /** The tree holds the typed array itself, and nothing for the list within it. */
  #typed(kind: Kind, source: TypedArray, old: TreeNode, held: unknown): TreeNode {
    const { walk } = this;
    const { count: firstCell, bytes: bytesBefore } = walk.progress;
    const oldList = old.items[0] as TreeNode | undefined;
    const list = walk.tryResting(source, oldList, false) ?? this.#cells(source, oldList);
    if (list.resting !== undefined) walk.finish(list, firstCell, bytesBefore, source);
    const node = list === oldList ? old : new TreeNode(this.#boxShape(kind), [list], list.count);
    node.mayHoldLists = false;
    const isKept = !walk.isAdopting || (source === held && list === oldList && list.resting !== undefined);
    return walk.finish(node, firstCell, bytesBefore, isKept ? source : withoutNegativeZeros(source));
  }

  #cells(source: TypedArray, old: TreeNode | undefined): TreeNode {
    const { walk } = this;
    const { length } = source;
    walk.reserve(length);
    const { numbers, count, bytes } = walk.progress;
    for (let index = 0; index < length; index++) {
      if (Number.isNaN(source[index])) throw NOT_PLAIN;
      numbers[count + index] = source[index] + 0;
    }
    walk.progress.count += length;
    const isAlike = old !== undefined && old.resting === undefined && old.count === length;
    // A view's node may be in other chains too, so it cannot take this list's checksum.
    const mayStay = isAlike && (walk.isAdopting || length < MIN_RESTING_LENGTH);
    const node = mayStay ? old : isAlike ? new TreeNode(undefined, old.items, length) : stirred(source);
    node.isFlat = true;
    walk.watch(source, node, old);
    return walk.finish(node, count, bytes, source);
  }

  /** `values` are those of the keys of `shape`. */
  #keyed(
    shape: Shape,
    values: readonly unknown[],
    old: TreeNode,
    held: unknown,
    depth: number,
    source: unknown,
    mendAt: Mend,
  ): TreeNode {
    const { walk } = this;
    const { progress, isAdopting } = walk;
    const { count: firstCell, bytes: bytesBefore } = progress;
    const oldShape = old.shape as Shape;
    const oldHeld = held === undefined ? undefined : old.held;
    const runHeld = isAdopting ? (oldHeld ?? NOTHING_HELD) : undefined;
    let index = shape === oldShape ? tryReadRun(values, 0, old.items, runHeld, 0, progress) : 0;
    if (shape === oldShape && index === values.length)
      return walk.finish(old, firstCell, bytesBefore, source);
    const items = old.items.slice(0, index);
    const parts = oldHeld?.slice(0, index) ?? [];
    let kept = source;
    let isAsItWas = shape === oldShape;
    for (let next = index; index < values.length; ) {
      const from = indexOfKey(oldShape, shape.keys[index], next);
      let length = 1;
      while (
        from >= 0 &&
        index + length < values.length &&
        shape.keys[index + length] === oldShape.keys[from + length]
      )
        length++;
      if (from >= 0) next = from + length;
      // These keys follow each other as they did. A run must end with them, or it could take an object twice.
      const span = values.slice(index, index + length);
      for (let offset = 0; offset < length; offset++, index++) {
        const run = from < 0 ? 0 : tryReadRun(span, offset, old.items, runHeld, from + offset, progress);
        for (const end = offset + run; offset < end; offset++, index++) {
          items[index] = old.items[from + offset];
          parts[index] = oldHeld?.[from + offset];
        }
        if (offset === length) break;
        const value = span[offset];
        // A new entry is likely to resemble the one before it.
        const pattern = from >= 0 ? old.items[from + offset] : patternFrom(items.at(-1));
        const wasHeld = from >= 0 ? oldHeld?.[from + offset] : undefined;
        const item = walk.item(value, pattern, wasHeld, depth);
        const made = isNode(item) ? walk.made : undefined;
        if (isAdopting && kept !== undefined && needsMending(value, made) && !mendAt(index, made ?? 0))
          kept = undefined;
        isAsItWas &&= item === pattern && made === wasHeld;
        items[index] = item;
        parts[index] = made;
      }
    }
    if (isAsItWas) return walk.finish(old, firstCell, bytesBefore, kept);
    const node = new TreeNode(shape, items, progress.count - firstCell);
    node.isFlat = !items.some(isNode);
    if (isAdopting && !node.isFlat) node.held = parts;
    return walk.finish(node, firstCell, bytesBefore, kept);
  }
}

function areSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

/** The texts of a Map's keys. Those that follow as they did in `old` are not worked out again. */
function textsOf(keys: readonly unknown[], old: Shape): string[] {
  const oldKeys = old.isBuiltIn ? mapKeysOf(old) : [];
  let next = 0;
  return keys.map((key) => {
    if (next < oldKeys.length && oldKeys[next] === key) return old.keys[next++];
    const text = textOfKey(key);
    if (text === undefined) throw NOT_PLAIN;
    next = indexOfKey(old, text, next) + 1 || next;
    return text;
  });
}
