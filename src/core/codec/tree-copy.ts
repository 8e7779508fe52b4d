// Apart from tree.ts, which every client loads.
import { assemble, type Tree, type TreeNode } from "./tree.ts";

/** The data in a tree, as arrays and objects that nothing else holds. */
export function copyOf({ root, numbers }: Tree): unknown {
  return (copyNode(root, numbers, 0) as unknown[])[0];
}

/** The data in a node, in arrays and objects that nothing else holds. */
export function copyNode(node: TreeNode, numbers: Float64Array, cell: number): unknown {
  return assemble(node, numbers, cell, copyNode);
}
