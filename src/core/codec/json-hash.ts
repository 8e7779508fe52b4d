// Apart from plain-hash.ts, since every client loads this and only some need the rest.
import { Hasher } from "../math/hash.ts";

// What each kind of value starts with, and what ends an object.
const NUMBER = 1;
const STRING = 2;
const ARRAY = 3;
const OBJECT = 4;
const END = 5;
const TRUE = 6;
const FALSE = 7;
const NULL = 8;
const NONE = 9;
const BUILT_IN = 10;

/** The name and the parts of a value that is of a built-in kind. */
type Open = (value: unknown) => unknown[] | undefined;

/** 32 unsigned bits that are equal for equal data, key order included, on every engine. */
export function hashJson(value: unknown, open?: Open): number {
  const hasher = new Hasher();
  addToHash(hasher, value, open);
  return hasher.digest();
}

function addToHash(hasher: Hasher, value: unknown, open: Open | undefined): void {
  if (typeof value === "number") {
    hasher.word(NUMBER).number(value + 0);
  } else if (typeof value === "string") {
    hasher.word(STRING).string(value);
  } else if (typeof value === "boolean") {
    hasher.word(value ? TRUE : FALSE);
  } else if (value === undefined || value === null) {
    hasher.word(value === null ? NULL : NONE);
  } else if (Array.isArray(value)) {
    hasher.word(ARRAY).word(value.length);
    for (let index = 0; index < value.length; index++) addToHash(hasher, value[index], open);
  } else {
    const parts = open?.(value);
    if (parts) {
      addToHash(hasher.word(BUILT_IN), parts, open);
      return;
    }
    hasher.word(OBJECT);
    for (const key of Object.keys(value)) {
      const field = (value as Record<string, unknown>)[key];
      if (field !== undefined) addToHash(hasher.string(key), field, open);
    }
    hasher.word(END);
  }
}
