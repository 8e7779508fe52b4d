import type { ESTree } from "rolldown/utils";
import { evaluate, keyOf } from "./expressions.ts";
import { expectAmong, keysOf, noteLook, write } from "./members.ts";
import { assignIn, bindPattern } from "./patterns.ts";
import type { Scope } from "./scope.ts";
import {
  choiceOf,
  isCertainObject,
  isConstant,
  isDefined,
  isShared,
  NOTHING,
  Payload,
  SOME_SCALAR,
  Thing,
  truthOf,
  union,
  type Values,
} from "./values.ts";
import type { Walk } from "./walk.ts";

/** Whether two values are certainly equal or certainly not, if either. */
export function areEqual(left: Values, right: Values, isLoose = false): boolean | undefined {
  if (right.length !== 1 || !isConstant(right[0])) return undefined;
  const [constant] = right;
  if (constant == null && isDefined(left)) return false;
  if (left.length !== 1 || !isConstant(left[0])) return undefined;
  if (isLoose && typeof left[0] !== typeof constant)
    return (left[0] == null && constant == null) || undefined;
  return left[0] === constant;
}

export function evaluateBinary(
  walk: Walk,
  node: ESTree.BinaryExpression | ESTree.PrivateInExpression,
  scope: Scope,
): Values {
  const { operator } = node;
  const tested =
    node.left.type === "UnaryExpression" && node.left.operator === "typeof" ? node.left.argument : undefined;
  const operand = evaluate(walk, tested ?? node.left, scope);
  const left = tested ? typeOf(operand) : operand;
  const right = evaluate(walk, node.right, scope);
  if (operator === "in") {
    expectAmong(left, keysOf(right));
    noteLook(walk, right, node, "presence");
  }
  if (/^[<>]=?$/.test(operator))
    for (const value of union(left, right)) if (value instanceof Payload) value.isRanged = true;
  if (!/^[=!]=/.test(operator)) return SOME_SCALAR;

  expectAmong(left, right);
  expectAmong(right, left);
  for (const value of tested ? operand : []) if (value instanceof Payload) value.types.add(String(right[0]));
  const equal = areEqual(left, right, operator.length === 2);
  return equal === undefined ? SOME_SCALAR : [equal === operator.startsWith("=")];
}

export function evaluateUnary(walk: Walk, node: ESTree.UnaryExpression, scope: Scope): Values {
  if (node.operator === "delete") {
    const target = node.argument.type === "ChainExpression" ? node.argument.expression : node.argument;
    if (target.type === "MemberExpression")
      write(
        walk,
        evaluate(walk, target.object, scope),
        keyOf(walk, target, scope),
        NOTHING,
        target,
        "remove",
      );
    return SOME_SCALAR;
  }
  const operand = evaluate(walk, node.argument, scope);
  if (node.operator === "void") return NOTHING;
  if (node.operator === "typeof") return typeOf(operand);
  const truth = node.operator === "!" ? truthOf(operand) : undefined;
  return truth === undefined ? SOME_SCALAR : [!truth];
}

/** `&&`, `||` and `??`, whose right side is walked only if it might run. */
export function evaluateLogical(walk: Walk, node: ESTree.LogicalExpression, scope: Scope): Values {
  const left = evaluate(walk, node.left, scope);
  const truth = truthOf(left);
  if (node.operator === "??" ? isDefined(left) : truth === (node.operator === "||")) return left;
  const right = walk.memory.maybe(() => evaluate(walk, node.right, scope));
  if (node.operator === "&&") return truth ? right : union(right, SOME_SCALAR, NOTHING);
  return choiceOf(
    left.filter((value) => (node.operator === "??" ? value != null : !isConstant(value) || Boolean(value))),
    right,
  );
}

export function evaluateAssignment(walk: Walk, node: ESTree.AssignmentExpression, scope: Scope): Values {
  const assign = (values: Values): Values => {
    bindPattern(walk, node.left, values, scope, assignIn(walk, scope));
    return values;
  };
  if (node.operator === "=") return assign(evaluate(walk, node.right, scope));
  evaluate(walk, node.left, scope);
  if (!["??=", "||=", "&&="].includes(node.operator)) {
    evaluate(walk, node.right, scope);
    return assign(SOME_SCALAR);
  }
  const right = walk.memory.maybe(() => assign(evaluate(walk, node.right, scope)));
  const left = evaluate(walk, node.left, scope);
  // A shared cell holds a copy of what it was given.
  return left.some(isShared) ? left : choiceOf(left, right);
}

function typeOf(values: Values): Values {
  if (values.length !== 1) return SOME_SCALAR;
  const [value] = values;
  if (isConstant(value)) return [typeof value];
  return value instanceof Thing && value.invoke && isCertainObject(value) ? ["function"] : SOME_SCALAR;
}
