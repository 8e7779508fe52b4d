import { setField } from "../codec/plain.ts";

type Fields = Record<string, unknown>;

/**
 * A deep copy of plain data that takes each part that is unchanged from `earlier`, an earlier such
 * copy, and never changes it. `finish` is given each array and object that is new.
 */
export function sharedCopy(value: unknown, earlier: unknown, finish?: (created: object) => void): unknown {
  if (typeof value !== "object" || value === null) return value;
  const copy = Array.isArray(value)
    ? copyList(value, Array.isArray(earlier) ? earlier : undefined, finish)
    : copyObject(value as Fields, isFields(earlier) ? earlier : undefined, finish);
  if (copy !== earlier) finish?.(copy);
  return copy;
}

function copyList(
  list: unknown[],
  earlier: unknown[] | undefined,
  finish?: (created: object) => void,
): object {
  const copy = list.map((element, index) => sharedCopy(element, earlier?.[index], finish));
  const unchanged =
    earlier?.length === copy.length && copy.every((element, index) => element === earlier[index]);
  return unchanged ? earlier : copy;
}

function copyObject(fields: Fields, earlier: Fields | undefined, finish?: (created: object) => void): object {
  const earlierKeys = earlier === undefined ? [] : Object.keys(earlier);
  // Not made by spreading, since V8 gives each such object a hidden class of its own once it is frozen.
  let copy: Fields | undefined;
  let length = 0;
  for (const key in fields) {
    const isInPlace = length < earlierKeys.length && key === earlierKeys[length];
    const earlierField = earlier && (isInPlace || Object.hasOwn(earlier, key)) ? earlier[key] : undefined;
    const field = sharedCopy(fields[key], earlierField, finish);
    if (!isInPlace || field !== earlierField) copy ??= firstFields(earlier, earlierKeys, length);
    if (copy !== undefined) setField(copy, key, field);
    length++;
  }
  if (earlier !== undefined && copy === undefined && length === earlierKeys.length) return earlier;
  return copy ?? firstFields(earlier, earlierKeys, length);
}

function firstFields(fields: Fields | undefined, keys: readonly string[], length: number): Fields {
  const copy = {};
  for (let index = 0; index < length; index++) setField(copy, keys[index], fields?.[keys[index]]);
  return copy;
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
