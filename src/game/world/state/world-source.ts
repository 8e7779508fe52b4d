import { TickworkError } from "../../../core/errors.ts";
import type { StateSource } from "../../../core/simulation/simulation.ts";
import type { Layout } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";

/** A world's simulation or replica. */
export interface WorldSource<Core> extends StateSource<Core> {
  readonly memory: Memory;
}

/** The memory of a world's simulation or replica; `undefined` for a room's. */
export function worldMemoryOf(source: object): Memory | undefined {
  return (source as Partial<WorldSource<unknown>>).memory;
}

/** The memory behind a simulation or replica, which must have a layout equal to `layout`. */
export function memoryOf(source: StateSource<unknown>, layout: Layout): Memory {
  const memory = worldMemoryOf(source);
  if (memory?.layout.signature === layout.signature) return memory;
  throw new TickworkError(
    "other-schema",
    "The two worlds differ in schema or config. Load the same code in both.",
  );
}
