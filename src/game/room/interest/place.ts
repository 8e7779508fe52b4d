import type { InterestRules } from "./interest-rules.ts";

type Fields = Readonly<Record<string, unknown>>;

/**
 * Writes the x and y of a thing at `places[at]`, or NaN if it is nowhere. Returns false unless it has a position,
 * or has `null` in the place of one.
 */
export function readPlace(
  thing: unknown,
  axes: InterestRules["axes"],
  places: Float64Array,
  at: number,
): boolean {
  const xPath = axes[0];
  const yPath = axes[1];
  // A load for each axis, as one that only ever sees one key is fast.
  let x = thing;
  for (let step = 0; step < xPath.length && x !== null; step++) x = (x as Fields | undefined)?.[xPath[step]];
  let y = thing;
  for (let step = 0; step < yPath.length && y !== null; step++) y = (y as Fields | undefined)?.[yPath[step]];
  if (typeof x === "number" && typeof y === "number") {
    places[at] = x;
    places[at + 1] = y;
    return !Number.isNaN(x) && !Number.isNaN(y);
  }
  places[at] = places[at + 1] = Number.NaN;
  return x === null || y === null;
}

/** What is wrong with a thing that `readPlace` refused, to follow its name. */
export function describeMisplaced(thing: unknown, axes: InterestRules["axes"]): string {
  if (typeof thing !== "object" || thing instanceof Promise) return `is ${describe(thing)}`;
  const values = axes.map((path) => path.reduce<unknown>((held, key) => (held as Fields)?.[key], thing));
  const axis = typeof values[0] === "number" && !Number.isNaN(values[0]) ? 1 : 0;
  const name = `\`${axes[axis].join(".")}\``;
  return values[axis] === undefined ? `has no ${name}` : `has ${describe(values[axis])} for ${name}`;
}

function describe(value: unknown): string {
  if (value instanceof Promise) return "a Promise";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}
