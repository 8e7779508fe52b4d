import { builtInOf, partsOf } from "../../core/codec/kinds.ts";
import { isPlainObject } from "../../core/codec/plain-rules.ts";

/** Whether two values are equal: arrays, plain objects and the built-in kinds of state by their contents, anything else by identity. */
export function sameData(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => sameData(item, b[index]));
  }
  const name = builtInOf(a);
  if (name !== undefined) {
    // A world changes its memory in place, so two views of it always look the same.
    const isShared = ArrayBuffer.isView(a) && ArrayBuffer.isView(b) && a.buffer === b.buffer;
    return name === builtInOf(b) && !isShared && sameData(partsOf(a), partsOf(b));
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  const [keys, otherKeys] = [Object.keys(a), Object.keys(b)];
  return sameData(keys, otherKeys) && keys.every((key) => sameData(a[key], b[key]));
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && isPlainObject(value);
}
