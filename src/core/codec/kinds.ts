// The built-in kinds of value that state may hold beside plain data.

/** Classes whose instances may be state, by the names under which they are saved and sent. */
export type Classes = Readonly<Record<string, abstract new (...args: never) => object>>;

/** The names of the built-in kinds, which are their tags in a tree, and the tag of a list at rest. */
export const BUILT_IN =
  /^(Map|Set|Date|BigInt|Resting|((Big)?(Ui|I)nt(8|16|32|64)|Uint8Clamped|Float(32|64))Array)$/;

/** Leads the tag of a class, and the text of a Map's key that is not a string. */
export const MARK = "#";

/** The name of a value's built-in kind, if it is of one. */
export function builtInOf(value: unknown): string | undefined {
  if (value?.constructor === Object) return undefined;
  const name = Object.prototype.toString.call(value).slice(8, -1);
  return BUILT_IN.test(name) ? name : undefined;
}

/** What a value of a built-in kind holds: a Map's pairs, a Date's time, a bigint's digits, or else its members. */
export function partsOf(value: unknown): unknown[] {
  if (typeof value === "bigint") return [`${value}`];
  return Symbol.iterator in (value as object) ? [...(value as Iterable<unknown>)] : [Number(value)];
}

/** A value of the kind that `BUILT_IN` names, from a list of its pairs or members, its time or its digits. Anything else throws. */
export function builtIn(name: string, content: unknown): unknown {
  if (name === "BigInt") return BigInt(content as string);
  // A typed array would take a number for a length to allocate.
  if (name !== "Date" && !(Symbol.iterator in (content as object))) throw new TypeError(name);
  return new (Reflect.get(globalThis, name))(content);
}

/** The key of a Map that `textOfKey` gave this text for. */
export function keyOfText(text: string): unknown {
  if (text[0] !== MARK) return text;
  return text.endsWith("n") ? BigInt(text.slice(1, -1)) : JSON.parse(text.slice(1));
}
