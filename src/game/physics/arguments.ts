/* Checks on what game code passes in. A NaN or a typo must get a message here, not a panic in Rapier. */
import { TickworkError } from "../../core/errors.ts";
import { suggestName } from "../../core/simulation/nearest-name.ts";

/** The error for any misuse of physics. */
export function badPhysics(message: string): TickworkError<"bad-physics"> {
  return new TickworkError("bad-physics", message);
}

/** A number as Rapier will hold it. */
export function finite(value: unknown, name: string): number {
  const rounded = typeof value === "number" ? Math.fround(value) : Number.NaN;
  if (Number.isFinite(rounded)) return rounded;
  throw badPhysics(`\`${name}\` is ${String(value)}. It must be a finite number that fits a float32.`);
}

/** A finite number that is 0 or more. */
export function notNegative(value: unknown, name: string): number {
  const number = finite(value, name);
  if (number >= 0) return number;
  throw badPhysics(`\`${name}\` is ${value}. It must not be negative.`);
}

/** A finite number above 0. */
export function positive(value: unknown, name: string): number {
  const number = finite(value, name);
  if (number > 0) return number;
  throw badPhysics(`\`${name}\` is ${value}. It must be above 0.`);
}

/** The place of a value in a list of names. */
export function choose(value: unknown, known: readonly string[], what: string): number {
  const at = known.indexOf(value as string);
  if (at >= 0) return at;
  throw badPhysics(`\`${String(value)}\` is not ${what}. ${suggestName(String(value), known)}`);
}

/** Refuses an options object with a member that would be ignored. */
export function checkMembers(options: object, known: readonly string[], what: string): void {
  if (typeof options !== "object" || options === null)
    throw badPhysics(`The options of ${what} are ${String(options)}. They must be an object.`);
  for (const name in options) choose(name, known, `an option of ${what}`);
}
