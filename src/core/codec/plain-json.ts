import { builtInOf } from "./kinds.ts";

/**
 * Any state as data that JSON can hold, in objects that nothing else holds. A Map becomes an object, a Set or a typed
 * array an array, and an instance its fields. A bigint, a Date (ISO 8601), NaN and the infinities become strings.
 */
export function plainJsonOf(value: unknown): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : String(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return value;
  const name = builtInOf(value);
  if (name === "Date") return (value as Date).toISOString();
  if (name !== "Map" && (name !== undefined || Array.isArray(value)))
    return Array.from(value as Iterable<unknown>, (item) => plainJsonOf(item));
  const entries = name === "Map" ? [...(value as Map<unknown, unknown>)] : Object.entries(value);
  return Object.fromEntries(
    entries.flatMap(([key, field]) => (field === undefined ? [] : [[String(key), plainJsonOf(field)]])),
  );
}
