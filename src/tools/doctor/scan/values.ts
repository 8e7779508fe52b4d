import type { ESTree } from "rolldown/utils";
import type { Scope } from "./scope.ts";

/** A primitive, other than null or undefined, whose value is not known. */
export const SCALAR = Symbol("scalar");
/** Anything at all: a part of the state, or what a package returned. */
export const UNKNOWN = Symbol("unknown");
/** The state's side of `state.hero ?? DEFAULT`, or a part of it. Unlike `UNKNOWN`, it casts no doubt on the other side. */
export const FALLBACK = Symbol("fallback");

/** A member's name, or `undefined` for one that is worked out as the game runs. */
export type Key = string | undefined;

export type Constant = string | number | boolean | null | undefined;
export type Value = Constant | typeof SCALAR | typeof UNKNOWN | typeof FALLBACK | Thing | Global | Payload;
/** All that an expression might be. */
export type Values = readonly Value[];

export const SOME_SCALAR: Values = [SCALAR];
export const ANYTHING: Values = [UNKNOWN];
export const NOTHING: Values = [undefined];
/** The arguments of a callback that code we cannot see will call. */
export const ANY_ARGUMENTS: readonly Values[] = [ANYTHING, ANYTHING, ANYTHING, ANYTHING];

/** One call, or one `new`. */
export interface Call {
  readonly site: ESTree.Span;
  readonly self: Values;
  readonly args: readonly Values[];
}

/**
 * - `object`: made by the author's code, so its members are known.
 * - `list`, `map`: a built-in collection.
 * - `data`: parsed or cloned data of any shape.
 * - `foreign`: made by a package.
 */
export type ThingKind = "object" | "list" | "map" | "data" | "foreign";

/** An object or a function. Nothing is ever removed from one: a write adds to what a member might be. */
export class Thing {
  readonly members = new Map<string, Values>();
  readonly getters = new Map<string, Values>();
  /** What it holds under keys that are not known. */
  elements: Values = [];
  prototype: Values = [];
  /** The module-level variable through which it is reached. */
  owner: string | undefined;
  invoke: ((call: Call) => Values) | undefined;
  /** Where a function is written, and the variables that it sees. */
  source: ESTree.Span | undefined;
  closure: Scope | undefined;
  /** Runs a class's constructor on `call.self`. */
  construct: ((call: Call) => void) | undefined;

  constructor(
    readonly kind: ThingKind,
    /** Made as the modules loaded, and so shared by every tick and every room. */
    readonly shared: boolean,
  ) {}
}

/** A global, or a member of one, such as `Date.now`. */
export class Global {
  constructor(readonly path: string) {}
}

/** What a player sent, or a part of it, with what the game's code was seen to expect of it. */
export class Payload {
  readonly fields = new Map<string, Payload>();
  /** Constants that it is compared with, or looked up among. */
  readonly constants = new Set<Constant>();
  /** What its `typeof` is compared with. */
  readonly types = new Set<string>();
  /** Its items, if it is used as an array. */
  item: Payload | undefined;
  /** Whether it is compared with a bound. */
  isRanged = false;

  constructor(readonly depth = 0) {}
}

export function union(...all: readonly Values[]): Values {
  return unionOf(all);
}

export function unionOf(all: readonly Values[]): Values {
  if (all.length === 1) return all[0];
  const merged = new Set<Value>();
  for (const values of all) for (const value of values) merged.add(value);
  return [...merged];
}

/** The union of what each value leads to. */
export function each(values: Values, step: (value: Value) => Values): Values {
  return unionOf(values.map(step));
}

export function isConstant(value: Value): value is Constant {
  return value === null || (typeof value !== "object" && typeof value !== "symbol");
}

export function isPrimitive(value: Value): boolean {
  return value === SCALAR || isConstant(value);
}

export function isCallable(value: Value): boolean {
  return value instanceof Global || (value instanceof Thing && value.invoke !== undefined);
}

/** Whether it is certainly truthy or certainly falsy, if either. */
export function truthOf(values: Values): boolean | undefined {
  const truths = new Set(
    values.map((value) => (isConstant(value) ? Boolean(value) : isCertainObject(value) || undefined)),
  );
  return truths.size === 1 ? [...truths][0] : undefined;
}

/** Whether it is certainly neither null nor undefined. */
export function isDefined(values: Values): boolean {
  return (
    values.length > 0 &&
    values.every((value) => (isConstant(value) ? value != null : value === SCALAR || isCertainObject(value)))
  );
}

export function isCertainObject(value: Value): boolean {
  return value instanceof Thing && value.kind !== "foreign" && value.kind !== "data";
}

/** For a place that may be written later: its constants no longer decide a branch. */
export function loosen(values: Values): Values {
  return values.some(isConstant) ? union(values, SOME_SCALAR) : values;
}

/** Whether it is not always the same object. A variable is taken to hold a scalar too, which says nothing. */
export function isChoice(values: Values): boolean {
  return values.length > (values.includes(SCALAR) ? 2 : 1);
}

/** Whether it outlives a tick without being state. */
export function isShared(value: Value): boolean {
  return value instanceof Global || (value instanceof Thing && value.shared);
}

/** An object and all the objects within it, looking only into those that `isOpen`. */
export function partsOf(whole: Thing, isOpen: (part: Thing) => boolean = () => true): Set<Thing> {
  const parts = new Set([whole]);
  for (const part of parts) {
    for (const values of isOpen(part) ? [part.elements, ...part.members.values()] : [])
      for (const value of values) if (value instanceof Thing) parts.add(value);
  }
  return parts;
}

/** What a choice between two values might be. */
export function choiceOf(first: Values, second: Values): Values {
  const both = union(first, second);
  const isConstantObject = (value: Value): boolean => value instanceof Thing && value.shared && !value.invoke;
  const fallsBack = [first, second].some((side) => side.some(isConstantObject) && !side.includes(UNKNOWN));
  return fallsBack ? both.map((value) => (value === UNKNOWN ? FALLBACK : value)) : both;
}
