import { TickworkError } from "../core/errors.ts";

/** For use within a tick, where what is thrown stops that room and no other. */
export function assert(holds: boolean, invariant: string): asserts holds {
  if (holds) return;
  throw new TickworkError(
    "broken-invariant",
    `It should always hold that ${invariant}. This is a bug in Tickwork, not in the game: please report it.`,
  );
}
