import { keyOfText } from "./kinds.ts";
import type { Shape } from "./shape.ts";

/** The keys of a Map, which the `keys` of its shape stand for. */
export function mapKeysOf(shape: Shape): readonly unknown[] {
  shape.mapKeys ??= shape.keys.map(keyOfText);
  return shape.mapKeys;
}
