import { hashJson } from "./json-hash.ts";
import { builtInOf, partsOf } from "./kinds.ts";

/** As `hashJson`, for any state. An instance counts as a plain object, which is what some clients have. */
export function hashPlain(value: unknown): number {
  return hashJson(value, openBuiltIn);
}

function openBuiltIn(value: unknown): unknown[] | undefined {
  const name = builtInOf(value);
  return name === undefined ? undefined : [name, partsOf(value)];
}
