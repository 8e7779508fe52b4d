import { TickworkError } from "../../core/errors.ts";

/** Checks that one of a room's functions returned something, and not a promise of it. */
export function checkReturned(result: unknown, name: string, fix: string): unknown {
  if (result === undefined) throw new TickworkError("no-return", `\`${name}\` returned nothing. ${fix}`);
  if (result instanceof Promise) {
    // Otherwise a later rejection would end the process.
    result.catch(() => {});
    throw new TickworkError(
      "not-plain",
      `\`${name}\` returned a Promise. Game code cannot wait: return the result.`,
    );
  }
  return result;
}
