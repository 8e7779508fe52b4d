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
  let copy: Fields | undefined;
  let unchanged = earlier !== undefined;
  let length = 0;
  for (const key in fields) {
    const isInPlace = key === earlierKeys[length++];
    const earlierField = earlier && (isInPlace || Object.hasOwn(earlier, key)) ? earlier[key] : undefined;
    const field = sharedCopy(fields[key], earlierField, finish);
    unchanged &&= isInPlace && field === earlierField;
    if (typeof field === "object" && field !== null) {
      copy ??= { ...fields };
      copy[key] = field;
    }
  }
  if (earlier !== undefined && unchanged && length === earlierKeys.length) return earlier;
  return copy ?? { ...fields };
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
