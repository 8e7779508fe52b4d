import type { ESTree } from "rolldown/utils";

/** What becomes of an expression's value. */
export type Use =
  /** It is tested, compared or turned into a primitive, so nothing can be written through it. */
  | "inspected"
  /** It may be kept, passed on or written through. */
  | "kept"
  | "called"
  /** It is given a value that may be an object. */
  | "assigned"
  /** It is given a primitive, or deleted. */
  | "changed";

const LOGICAL_ASSIGNMENTS = ["??=", "||=", "&&="];

/** Whether an assignment may give its target's old value, as `??=` does. */
export function isLogicalAssignment(node: ESTree.AssignmentExpression): boolean {
  return LOGICAL_ASSIGNMENTS.includes(node.operator);
}

/** The use of the child in a node's `field`, given the use of the node. In doubt it is `"kept"`. */
export function childUse(node: ESTree.Node, field: string, use: Use): Use {
  if (field === "test" || field === "discriminant" || field === "update") return "inspected";
  switch (node.type) {
    case "ExpressionStatement":
    case "BinaryExpression":
      return "inspected";
    case "TemplateLiteral":
      return use === "called" ? "kept" : "inspected";
    case "UnaryExpression":
      return node.operator === "delete" ? "changed" : "inspected";
    case "UpdateExpression":
      return "changed";
    case "MemberExpression":
      return field === "property" || use === "inspected" ? "inspected" : "kept";
    case "ChainExpression":
    case "ParenthesizedExpression":
      return use;
    case "LogicalExpression":
    case "ConditionalExpression":
    case "SequenceExpression":
      return use === "inspected" ? use : "kept";
    case "AssignmentExpression":
      if (node.operator !== "=" && !isLogicalAssignment(node))
        return field === "left" ? "changed" : "inspected";
      if (field === "right") return "kept";
      if (node.operator !== "=" || node.left.type !== "MemberExpression") return "assigned";
      return isPrimitive(node.right) ? "changed" : "assigned";
    case "CallExpression":
    case "NewExpression":
      return field === "callee" ? "called" : "kept";
    // This also marks the template, whose values go to the tag as they are.
    case "TaggedTemplateExpression":
      return "called";
    case "ForInStatement":
    case "ForOfStatement":
      return field === "left" ? "assigned" : "kept";
    case "AssignmentPattern":
      return field === "left" ? use : "kept";
    case "ArrayPattern":
    case "ObjectPattern":
    case "RestElement":
      return use;
    case "Property":
      return field === "key" ? "inspected" : use;
    default:
      return "kept";
  }
}

/** Whether a key is the author's own word or a number, whatever players send. */
export function isFixedKey(key: ESTree.Node): boolean {
  // A generated cursor's entity. With a guard its accessors would be too long for V8 to inline them always.
  if (key.type === "MemberExpression" && key.object.type === "ThisExpression" && !key.computed)
    return key.property.name === "$entity";
  if (key.type === "BinaryExpression" && key.operator === "+")
    return isFixedKey(key.left) && isFixedKey(key.right);
  return key.type !== "TemplateLiteral" && isPrimitive(key);
}

function isPrimitive(node: ESTree.Node): boolean {
  if (node.type === "Literal") return !("regex" in node);
  return ["BinaryExpression", "UnaryExpression", "UpdateExpression", "TemplateLiteral"].includes(node.type);
}
