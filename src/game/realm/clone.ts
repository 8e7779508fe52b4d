import { setField } from "../../core/codec/plain.ts";
import { isPlainObject } from "../../core/codec/plain-rules.ts";

/** `structuredClone`, which also takes the proxies in which a `ReadTracker` lends a join's data. */
export function clone(...args: Parameters<typeof structuredClone>): unknown {
  try {
    return structuredClone(...args);
  } catch {
    // Nothing else tells a proxy from its object.
    return structuredClone(withoutProxies(args[0], new Map()), args[1]);
  }
}

function withoutProxies(value: unknown, copies: Map<object, object>): unknown {
  if (typeof value !== "object" || value === null || !(Array.isArray(value) || isPlainObject(value)))
    return value;
  const known = copies.get(value);
  if (known) return known;
  const copy = Array.isArray(value) ? [] : {};
  copies.set(value, copy);
  for (const [key, part] of Object.entries(value)) setField(copy, key, withoutProxies(part, copies));
  return copy;
}
