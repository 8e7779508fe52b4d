// A state as one line of a save. Plain data is its JSON. Any other is `TAGGED`, and then JSON in which each array
// starts with a tag: "" and then the elements of a true array, or that of a shape and then its keys and values in turn.
import { assembleBuiltIn, kindOf } from "./built-in-nodes.ts";
import type { KindTable } from "./kind-table.ts";
import { MARK } from "./kinds.ts";
import { setField, toJson } from "./plain.ts";
import { Shape } from "./shape.ts";
import { countOf, type Item, isNode, type Tree } from "./tree.ts";
import { copyOf } from "./tree-copy.ts";

const TAGGED = "~";

/** `value` is the data in the tree, if that is at hand. */
export function toSavedText(tree: Tree, label: string, value?: unknown): string {
  const [item] = tree.root.items;
  if (isPlain(item)) return toJson(value ?? copyOf(tree), label);
  return TAGGED + toJson(tagged(item, tree.numbers, 0), label);
}

/** The line for a list of a number and the data that `toSavedText` gave this text for. */
export function withNumber(number: number, text: string): string {
  return text[0] === TAGGED ? `${TAGGED}["",${number},${text.slice(1)}]` : `[${number},${text}]`;
}

/** An instance of a class that `kinds` lacks becomes a plain object, and its class's name is added to `unknown`. */
export function fromSavedText(text: string, kinds: KindTable, unknown: Set<string>): unknown {
  const revive = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (!Array.isArray(value))
      return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, revive(field)]));
    const [tag, ...parts] = value.map(revive) as [string, ...unknown[]];
    if (tag === "") return parts;
    const keys = parts.filter((_, at) => at % 2 === 0) as string[];
    const values = parts.filter((_, at) => at % 2 === 1);
    if (tag[0] !== MARK) {
      const shape = new Shape(keys, undefined, kindOf(tag, kinds.date.prototype));
      if (!shape.isBuiltIn) throw new TypeError(`No kind of value is called ${tag}.`);
      return assembleBuiltIn(shape, values);
    }
    const fields = Object.fromEntries(keys.map((key, at) => [key, values[at]]));
    const name = tag.slice(1);
    if (Object.hasOwn(kinds.classes, name))
      return Object.setPrototypeOf(fields, kinds.classes[name].prototype);
    unknown.add(name);
    return fields;
  };
  return text[0] === TAGGED ? revive(JSON.parse(text.slice(1))) : JSON.parse(text);
}

function isPlain(item: Item): boolean {
  if (!isNode(item) || item.resting !== undefined) return true;
  return !item.shape?.tag && (item.isFlat || item.items.every(isPlain));
}

function tagged(item: Item, numbers: Float64Array, firstCell: number): unknown {
  if (!isNode(item)) return typeof item === "number" ? numbers[firstCell] : item;
  if (item.resting !== undefined) return ["", ...item.resting];
  let cell = firstCell;
  const values = item.items.map((inner) => {
    cell += countOf(inner);
    return tagged(inner, numbers, cell - countOf(inner));
  });
  if (item.shape === undefined) return ["", ...values];
  const { tag, keys } = item.shape;
  if (tag !== "") return [tag, ...keys.flatMap((key, at) => [key, values[at]])];
  const fields = {};
  for (const [at, key] of keys.entries()) setField(fields, key, values[at]);
  return fields;
}
