import { MAX_ROW_KEYS, type Shape } from "./shape.ts";

/** A search through a record's keys costs a small part of what indexing them does. */
const SEARCHES_BEFORE_INDEXING = 8;

/** Where a key is in a shape, or -1. It is most likely at `guess` or just after. Only senders need this. */
export function indexOfKey(shape: Shape, key: string, guess: number): number {
  const { keys } = shape;
  if (keys[guess] === key) return guess;
  if (keys[guess + 1] === key) return guess + 1;
  if (keys.length <= MAX_ROW_KEYS) return keys.indexOf(key);
  if (typeof shape.lookup === "number") {
    if (shape.lookup++ < SEARCHES_BEFORE_INDEXING) return keys.indexOf(key);
    const indices = new Map<string, number>();
    for (let index = 0; index < keys.length; index++) indices.set(keys[index], index);
    shape.lookup = indices;
  }
  return shape.lookup.get(key) ?? -1;
}
