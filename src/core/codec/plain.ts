import { checkPlain, pathStep } from "./plain-rules.ts";

type Fields = Record<string, unknown>;

const MAX_SHOWN_CHARS = 80;

/** Sets an own property, even one named `__proto__`. */
export function setField(target: object, key: string, value: unknown): void {
  if (key !== "__proto__") (target as Fields)[key] = value;
  else Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
}

/** A deep copy of data that is known to be plain. Undefined properties are left out, and -0 becomes 0. */
export function copyPlain<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return (value === 0 ? 0 : value) as Value;
  if (Array.isArray(value)) return value.map(copyPlain) as Value;
  const copy = {};
  for (const key of Object.keys(value)) {
    const field = (value as Fields)[key];
    if (field !== undefined) setField(copy, key, copyPlain(field));
  }
  return copy as Value;
}

/**
 * JSON that `JSON.parse` turns back into the same data: infinities are written as `1e999`.
 * Anything that is not plain data throws `"not-plain"` or `"too-deep"`, with a path that starts at `label`.
 */
export function toJson(value: unknown, label: string): string {
  checkPlain(value, label);
  const json = JSON.stringify(value);
  // JSON.stringify is several times faster, but writes an infinity as null.
  return json.includes("null") && hasInfinity(value) ? writeJson(value) : json;
}

/** The first place where `a` ("here") and `b` ("there") differ, with both values. Key order counts. */
export function describeDifference(a: unknown, b: unknown, label: string): string | undefined {
  const difference = findDifference(a, b);
  return difference === undefined ? undefined : label + difference;
}

function hasInfinity(value: unknown): boolean {
  if (typeof value === "number") return !Number.isFinite(value);
  return typeof value === "object" && value !== null && Object.values(value).some(hasInfinity);
}

function writeJson(value: unknown): string {
  if (typeof value === "number" && !Number.isFinite(value)) return value > 0 ? "1e999" : "-1e999";
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(writeJson).join(",")}]`;
  return `{${keysOf(value).map((key) => `${JSON.stringify(key)}:${writeJson((value as Fields)[key])}`)}}`;
}

function findDifference(a: unknown, b: unknown): string | undefined {
  if (a === b) return undefined;
  const comparable = typeof a === "object" && typeof b === "object" && a !== null && b !== null;
  if (!comparable || Array.isArray(a) !== Array.isArray(b)) return ` is ${show(a)} here and ${show(b)} there`;
  const aKeys = Array.isArray(a) ? [...a.keys()] : keysOf(a);
  const bKeys = Array.isArray(b) ? [...b.keys()] : keysOf(b);
  for (const key of [...aKeys, ...bKeys.filter((key) => ownField(a, key) === undefined)]) {
    const difference = findDifference(ownField(a, key), ownField(b, key));
    if (difference !== undefined) return pathStep(key) + difference;
  }
  const moved = aKeys.findIndex((key, index) => key !== bKeys[index]);
  if (moved < 0) return undefined;
  return ` has its keys in another order: ${show(aKeys.slice(moved))} here and ${show(bKeys.slice(moved))} there`;
}

function keysOf(value: object): string[] {
  return Object.keys(value).filter((key) => (value as Fields)[key] !== undefined);
}

function ownField(value: object, key: string | number): unknown {
  return Object.hasOwn(value, key) ? (value as Fields)[key] : undefined;
}

function show(value: unknown): string {
  if (value === undefined) return "absent";
  const text = typeof value === "number" ? String(value) : writeJson(value);
  return text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}...` : text;
}
