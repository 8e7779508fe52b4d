import { WordHasher } from "../math/word-hasher.ts";
import { areEqualFrom } from "./resting-list.ts";
import { type Item, isNode, type Tree } from "./tree.ts";

/** Whether two trees hold the same data. */
export function areTreesEqual(a: Tree, b: Tree): boolean {
  if (a.root.count !== b.root.count) return false;
  for (let cell = 0; cell < a.root.count; cell++) if (a.numbers[cell] !== b.numbers[cell]) return false;
  return isSameStructure(a.root, b.root);
}

/** Whether two items are equal but for their numbers. */
export function isSameStructure(a: Item | undefined, b: Item | undefined): boolean {
  if (a === b) return true;
  if (!isNode(a) || !isNode(b) || a.items.length !== b.items.length) return false;
  if (a.shape !== b.shape && a.shape?.signature !== b.shape?.signature) return false;
  if (a.resting !== undefined && b.resting !== undefined && a.resting !== b.resting)
    return a.resting.length === b.resting.length && areEqualFrom(0, a.resting, b.resting);
  return a.items === b.items || a.items.every((item, index) => isSameStructure(item, b.items[index]));
}

/** A hash that is equal for trees that hold the same data, so that few need comparing in full. */
export function fingerprintOf({ root, numbers }: Tree): number {
  const hasher = new WordHasher().words(new Int32Array(numbers.buffer, numbers.byteOffset, root.count * 2));
  addStructure(hasher, root);
  return hasher.digest();
}

function addStructure(hasher: WordHasher, item: Item): void {
  if (typeof item === "number") return;
  if (!isNode(item)) {
    hasher.string(String(item));
    return;
  }
  hasher.word(item.items.length);
  if (item.shape !== undefined) hasher.string(item.shape.signature);
  for (const inner of item.items) addStructure(hasher, inner);
}
