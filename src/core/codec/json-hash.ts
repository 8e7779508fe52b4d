// Apart from plain-hash.ts, since every client loads this and only some need the rest.
import { Hasher } from "../math/hash.ts";

const HASH_TAGS = {
  number: 1,
  string: 2,
  array: 3,
  object: 4,
  end: 5,
  true: 6,
  false: 7,
  null: 8,
  none: 9,
  builtIn: 10,
};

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
    hasher.word(HASH_TAGS.number).number(value + 0);
  } else if (typeof value === "string") {
    hasher.word(HASH_TAGS.string).string(value);
  } else if (typeof value === "boolean") {
    hasher.word(value ? HASH_TAGS.true : HASH_TAGS.false);
  } else if (value === undefined || value === null) {
    hasher.word(value === null ? HASH_TAGS.null : HASH_TAGS.none);
  } else if (Array.isArray(value)) {
    hasher.word(HASH_TAGS.array).word(value.length);
    for (let index = 0; index < value.length; index++) addToHash(hasher, value[index], open);
  } else {
    const parts = open?.(value);
    if (parts) {
      addToHash(hasher.word(HASH_TAGS.builtIn), parts, open);
      return;
    }
    hasher.word(HASH_TAGS.object);
    for (const key of Object.keys(value)) {
      const field = (value as Record<string, unknown>)[key];
      if (field !== undefined) addToHash(hasher.string(key), field, open);
    }
    hasher.word(HASH_TAGS.end);
  }
}
