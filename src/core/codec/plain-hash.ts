// Apart from plain.ts, since every client loads this and only those that predict need the rest.
import { Hasher } from "../math/hash.ts";
import { builtInOf, partsOf } from "./kinds.ts";

const HASH_TAGS = { number: 1, string: 2, array: 3, object: 4, end: 5, true: 6, false: 7, null: 8, none: 9 };

/** 32 unsigned bits that are equal for equal data, key order included, on every engine. An instance counts as a plain object, which is what some clients have. */
export function hashPlain(value: unknown): number {
  const hasher = new Hasher();
  addToHash(hasher, value);
  return hasher.digest();
}

function addToHash(hasher: Hasher, value: unknown): void {
  if (typeof value === "number") {
    hasher.word(HASH_TAGS.number).number(value + 0);
  } else if (typeof value === "string") {
    hasher.word(HASH_TAGS.string).string(value);
  } else if (typeof value === "boolean") {
    hasher.word(value ? HASH_TAGS.true : HASH_TAGS.false);
  } else if (value === undefined || value === null) {
    hasher.word(value === null ? HASH_TAGS.null : HASH_TAGS.none);
  } else if (Array.isArray(value)) {
    hasher.word(HASH_TAGS.array).word(value.length);
    for (let index = 0; index < value.length; index++) addToHash(hasher, value[index]);
  } else if (builtInOf(value) !== undefined) {
    addToHash(hasher.string(builtInOf(value) as string), partsOf(value));
  } else {
    hasher.word(HASH_TAGS.object);
    for (const key of Object.keys(value)) {
      const field = (value as Record<string, unknown>)[key];
      if (field !== undefined) addToHash(hasher.string(key), field);
    }
    hasher.word(HASH_TAGS.end);
  }
}
