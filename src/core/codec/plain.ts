import { builtIn, builtInOf } from "./kinds.ts";
import { plainJsonOf } from "./plain-json.ts";
import { checkPlain, childrenOf } from "./plain-rules.ts";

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

/** A deep copy of anything that state may hold, with its classes. */
export function copyState<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyState) as Value;
  const name = builtInOf(value);
  const copy =
    name === undefined
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, copyState(field)]))
      : builtIn(
          name,
          name === "Map" || name === "Set" ? copyState([...(value as unknown as Set<unknown>)]) : value,
        );
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(value));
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
  if (!comparable || kindOf(a) !== kindOf(b) || (kindOf(a) === "Date" && Number(a) !== Number(b)))
    return ` is ${show(a)} here and ${show(b)} there`;
  const [here, there] = [a, b].map(
    (value) => new Map(Array.from(childrenOf(value), ([step, ...rest]) => [step, rest])),
  );
  for (const step of new Set([...here.keys(), ...there.keys()])) {
    const difference = findDifference(here.get(step)?.[0], there.get(step)?.[0]);
    if (difference !== undefined) return step + difference;
  }
  const [aKeys, bKeys] = [here, there].map((children) => Array.from(children.values(), ([, key]) => key));
  const moved = aKeys.findIndex((key, index) => key !== bKeys[index]);
  if (moved < 0) return undefined;
  return ` has its keys in another order: ${show(aKeys.slice(moved))} here and ${show(bKeys.slice(moved))} there`;
}

function kindOf(value: object): string | undefined {
  return Array.isArray(value) ? "Array" : builtInOf(value);
}

function keysOf(value: object): string[] {
  return Object.keys(value).filter((key) => (value as Fields)[key] !== undefined);
}

function show(value: unknown): string {
  if (value === undefined) return "absent";
  const name = builtInOf(value);
  const json = typeof value === "number" ? String(value) : JSON.stringify(plainJsonOf(value));
  const text = typeof value === "bigint" ? `${value}n` : name === undefined ? json : `${name} ${json}`;
  return text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}...` : text;
}
