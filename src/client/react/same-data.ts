import { isPlainObject } from "../../core/codec/plain-rules.ts";

/** Whether two values are equal: arrays and plain objects by their contents, anything else by identity. */
export function sameData(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => sameData(item, b[index]));
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  const [keys, otherKeys] = [Object.keys(a), Object.keys(b)];
  return sameData(keys, otherKeys) && keys.every((key) => sameData(a[key], b[key]));
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && isPlainObject(value);
}
