import { mapKeysOf } from "../../core/codec/map-keys.ts";
import type { Shape } from "../../core/codec/shape.ts";

/** What a value of a shape's kind has for one of the shape's keys. For a Set, that is a list of its members. */
export function partOf(holder: unknown, shape: Shape, index: number): unknown {
  if (shape.tag === "Map") return (holder as Map<unknown, unknown>).get(mapKeysOf(shape)[index]);
  if (shape.isBuiltIn) return [...(holder as Iterable<unknown>)];
  const key = shape.keys[index];
  return Object.hasOwn(holder as object, key) ? (holder as Record<string, unknown>)[key] : undefined;
}
