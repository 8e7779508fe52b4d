import { isTyped } from "../../core/codec/fast-path.ts";
import { mapKeysOf } from "../../core/codec/map-keys.ts";
import { RESTING_INTEGERS } from "../../core/codec/resting-list.ts";
import type { Shape } from "../../core/codec/shape.ts";
import { isNode, type TreeNode, type TypedArray } from "../../core/codec/tree.ts";

/** Making a list's literal costs as much as 32 copies of it, and of this many elements more. */
const LITERAL_ELEMENTS = 8192;
/** A longer literal would hold up its tick. */
const MAX_LITERAL_LENGTH = 2 ** 18;
/** V8 keeps a shorter typed array with no buffer, until it is asked for one. */
const MAX_UNBUFFERED_BYTES = 64;

/** Gives an equal list of small integers, whose copies cost less. */
export type LiteralOf = (integers: readonly number[]) => readonly number[];

/** V8's copies of an array literal share its elements until they are written to. Only for servers, as it generates code. */
export const literalOf: LiteralOf = (integers) => new Function(`return [${integers}]`)();

/**
 * Swaps each array and typed array within `holder` for a copy. `board[-1] = x` gives an array a property that is no
 * part of the state, and copying is far cheaper than looking for one. Throws if a holder is frozen.
 */
export function renewLists(node: TreeNode, holder: unknown, literal: LiteralOf | undefined): void {
  const { shape, items, held } = node;
  let holdsLists = false;
  for (let index = 0; held !== undefined && index < items.length; index++) {
    const item = items[index];
    if (!isNode(item)) continue;
    const isList =
      item.shape === undefined ||
      (item.shape.isBuiltIn && (item.resting !== undefined || isTyped(item.shape)));
    if (isList) {
      if (item.shape === undefined) held[index] = [...(held[index] as unknown[])];
      else if (item.resting !== undefined) held[index] = copyAtRest(item, literal);
      else held[index] = renewedTyped(item.shape, held[index] as TypedArray);
      if (shape === undefined) (holder as unknown[])[index] = held[index];
      else if (!shape.isBuiltIn) (holder as Record<string, unknown>)[shape.keys[index]] = held[index];
      else if (shape.tag === "Map")
        (holder as Map<unknown, unknown>).set(mapKeysOf(shape)[index], held[index]);
    }
    if (item.mayHoldLists) renewLists(item, held[index], literal);
    holdsLists ||= isList || item.mayHoldLists;
  }
  if (shape?.tag === "Set") {
    // Its list of members is not the game's, and counts only for the lists within it.
    holdsLists = (items[0] as TreeNode).mayHoldLists;
    if (holdsLists) refill(holder as Set<unknown>, held?.[0] as unknown[]);
  }
  node.mayHoldLists = holdsLists;
}

function renewedTyped({ prototype }: Shape, list: TypedArray): TypedArray {
  const Typed = prototype?.constructor as new (from: unknown) => TypedArray;
  return new Typed(list.byteLength > MAX_UNBUFFERED_BYTES ? list.buffer : list);
}

function copyAtRest(node: TreeNode, literal: LiteralOf | undefined): number[] {
  const values = node.resting as readonly number[];
  const isDue = ++node.steadyWalks === 32 + ((LITERAL_ELEMENTS / values.length) | 0);
  if (isDue && literal && node.shape === RESTING_INTEGERS && values.length <= MAX_LITERAL_LENGTH)
    node.resting = literal(values);
  return values.slice();
}

function refill(set: Set<unknown>, members: readonly unknown[]): void {
  set.clear();
  for (const member of members) set.add(member);
}
