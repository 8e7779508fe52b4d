import { TickworkError } from "../../../core/errors.ts";

const MUTATORS = ["sort", "reverse", "push", "pop", "shift", "unshift", "splice", "fill", "copyWithin"];

/** Own members, since an array with any other prototype loses the compiler's fast `for…of`, `map` and the like. */
const GUARDS = Object.fromEntries(MUTATORS.map((name) => [name, { value: refuseChange }]));

/**
 * A filter's list of ids, as game code is handed it. While loops are reading one it is left alone, and the list
 * moves to another. A frozen array would have to be made anew for each change, so this one only has no mutators.
 */
export class IdList {
  readonly ids: number[] = Object.defineProperties([], GUARDS);
  readers = 0;

  /** Makes it `length` long, with the head and the tail of `old`, which may be its own ids. */
  carryOver(old: readonly number[], headLength: number, tailLength: number, length: number): void {
    const { ids } = this;
    const shift = length - old.length;
    if (ids === old && shift <= 0) {
      if (shift < 0) Array.prototype.splice.call(ids, length - tailLength, -shift);
      return;
    }
    if (length < ids.length) ids.length = length;
    // Raising `length` would mark the array as one with holes, and every loop over it would check for them.
    while (ids.length < length) Array.prototype.push.call(ids, 0);
    for (let at = length - 1; at >= length - tailLength; at--) ids[at] = old[at - shift];
    if (ids !== old) for (let at = 0; at < headLength; at++) ids[at] = old[at];
  }
}

/** Throws what game code gets for changing a filter's list. */
export function refuseChange(): never {
  throw new TickworkError(
    "read-only",
    "A filter's `entities` may not be changed. Sort, shuffle or add to a copy: `[...filter.entities]`.",
  );
}
