// How nodes of the built-in kinds become values. A page loads this only if its room needs it.

import { malformed } from "./byte-reader.ts";
import type { Arrangement } from "./column.ts";
import { BUILT_IN, builtIn } from "./kinds.ts";
import { mapKeysOf } from "./map-keys.ts";
import { type Builder, type Kind, Shape } from "./shape.ts";
import { NUMBER, type NumberList, TreeNode } from "./tree.ts";

const BUILDER: Builder = {
  build: (node, values) => node.resting?.slice() ?? assembleBuiltIn(node.shape as Shape, values),
};

/** The shape of a list at rest. */
export const RESTING: Shape = new Shape([], undefined, kindOf("Resting"));

export function kindOf(tag: string, prototype?: object): Kind {
  return { tag, prototype, builder: BUILT_IN.test(tag) ? BUILDER : undefined };
}

/** A value of a built-in kind, given those of its node's items. */
export function assembleBuiltIn(shape: Shape, values: readonly unknown[]): unknown {
  const { tag, prototype } = shape;
  try {
    if (tag === "Map") {
      const map = new Map();
      const keys = mapKeysOf(shape);
      for (let index = 0; index < keys.length; index++) map.set(keys[index], values[index]);
      return map;
    }
    const created = builtIn(tag, values[0]);
    // Game code has a `Date` of its own.
    return tag === "Date" && prototype ? Object.setPrototypeOf(created, prototype) : created;
  } catch {
    throw malformed("a value is not of its kind");
  }
}

/** The node that a list at rest would have if its numbers were in cells. */
export function stirred({ length }: NumberList): TreeNode {
  const node = new TreeNode(undefined, new Array(length).fill(NUMBER), length);
  node.isFlat = true;
  return node;
}

/** Keeps some cells. If the numbers of a list at rest are given, `from` counts in those, and the cells are new. */
export function keepCells(arrangement: Arrangement, from: number, count: number, resting?: NumberList): void {
  if (resting === undefined) arrangement.keep(from, count);
  else for (let at = from; at < from + count; at++) arrangement.add(resting[at]);
}
