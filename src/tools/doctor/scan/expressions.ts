import type { ESTree } from "rolldown/utils";
import { forbidden, READ_FORBIDDEN_GLOBALS } from "../../../game/realm/forbidden.ts";
import { construct, invoke, invokeMethod } from "./calls.ts";
import { constructParent, defineMember, makeClass, makeFunction } from "./functions.ts";
import { DEFERS, makePattern } from "./globals.ts";
import { copyMembers, expectAmong, itemsOf, keysOf, read } from "./members.ts";
import { evaluateAssignment, evaluateBinary, evaluateLogical, evaluateUnary } from "./operators.ts";
import { assignIn, bindPattern } from "./patterns.ts";
import type { Scope } from "./scope.ts";
import {
  ANY_ARGUMENTS,
  ANYTHING,
  choiceOf,
  FALLBACK,
  Global,
  isConstant,
  isPrimitive,
  isShared,
  type Key,
  NOTHING,
  Payload,
  SOME_SCALAR,
  truthOf,
  union,
  unionOf,
  type Values,
} from "./values.ts";
import type { Walk } from "./walk.ts";

/** Past this many, the items of an array that are mere data add nothing to what the scan knows. */
const MAX_DATA_ITEMS = 32;

/** Walks an expression, and gives what it might be. */
export function evaluate(walk: Walk, node: ESTree.Node, scope: Scope): Values {
  const values = walk.spend(evaluateByType(walk, node, scope));
  const sent = values.filter((value) => value instanceof Payload);
  if (sent.length > 0) walk.memory.sent.set(node, [...(walk.memory.sent.get(node) ?? []), ...sent]);
  return values;
}

function evaluateByType(walk: Walk, node: ESTree.Node, scope: Scope): Values {
  const of = (part: ESTree.Node): Values => evaluate(walk, part, scope);
  switch (node.type) {
    case "Identifier":
      return evaluateName(walk, node, node.name, scope);
    case "ThisExpression":
      return evaluateName(walk, node, "this", scope);
    case "Super":
      return scope.find("super")?.values ?? ANYTHING;
    case "Literal":
      if ("regex" in node) return makePattern(walk, [node.regex.flags]);
      return typeof node.value === "bigint" ? ANYTHING : [node.value];
    case "TemplateLiteral":
      node.expressions.forEach(of);
      return SOME_SCALAR;
    case "ArrayExpression":
      return [walk.make("list", evaluateItems(walk, node, scope))];
    case "ObjectExpression":
      return evaluateObject(walk, node, scope);
    case "ArrowFunctionExpression":
      return [makeFunction(walk, node, scope)];
    case "FunctionExpression": {
      const inner = scope.block();
      const made = [makeFunction(walk, node, inner)];
      if (node.id) inner.declare(node.id.name, made);
      return made;
    }
    case "ClassExpression":
      return [makeClass(walk, node, scope)];
    case "MemberExpression": {
      const objects = objectsOf(walk, node, scope);
      return read(walk, objects, keyOf(walk, node, scope, objects), node);
    }
    case "CallExpression":
      return evaluateCall(walk, node, node.callee, node.arguments, scope);
    case "TaggedTemplateExpression":
      return evaluateCall(walk, node, node.tag, [node.quasi, ...node.quasi.expressions], scope);
    case "NewExpression":
      return construct(walk, of(node.callee), node, evaluateArguments(walk, node.arguments, scope));
    case "AssignmentExpression":
      return evaluateAssignment(walk, node, scope);
    case "UpdateExpression":
      of(node.argument);
      bindPattern(walk, node.argument, SOME_SCALAR, scope, assignIn(walk, scope));
      return SOME_SCALAR;
    case "UnaryExpression":
      return evaluateUnary(walk, node, scope);
    case "BinaryExpression":
      return evaluateBinary(walk, node, scope);
    case "LogicalExpression":
      return evaluateLogical(walk, node, scope);
    case "ConditionalExpression": {
      const truth = truthOf(of(node.test));
      if (truth !== undefined) return of(truth ? node.consequent : node.alternate);
      const [first, second] = walk.memory.either([node.consequent, node.alternate], of);
      return choiceOf(first, second);
    }
    case "SequenceExpression":
      return node.expressions.map(of)[node.expressions.length - 1];
    case "ChainExpression":
      return of(node.expression);
    case "AwaitExpression":
      walk.report(node, forbidden("await", "await", DEFERS).message);
      return of(node.argument);
    case "YieldExpression": {
      const yielded = node.argument ? of(node.argument) : NOTHING;
      const { functionScope } = scope;
      functionScope.returned = union(
        functionScope.returned,
        node.delegate ? itemsOf(walk, yielded, node) : yielded,
      );
      return ANYTHING;
    }
    case "ImportExpression":
      walk.report(
        node,
        forbidden("import", "import()", "loads code during a tick. Use a static import.").message,
      );
      return ANYTHING;
    default:
      return ANYTHING;
  }
}

type Keyed = { readonly computed: boolean } & (
  | { readonly key: ESTree.Node }
  | { readonly property: ESTree.Node }
);

/** The name of a member or a property, if it is known. `tables` is what it is looked up in. */
export function keyOf(walk: Walk, node: Keyed, scope: Scope, tables: Values = []): Key {
  const key = "key" in node ? node.key : node.property;
  if (!node.computed && key.type === "Identifier") return key.name;
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  const values = evaluate(walk, key, scope);
  if (values.length === 1 && isConstant(values[0])) return String(values[0]);
  expectAmong(values, keysOf(tables));
  return undefined;
}

function evaluateName(walk: Walk, node: ESTree.Span, name: string, scope: Scope): Values {
  const binding = scope.find(name);
  if (!binding) return name === "undefined" || name === "this" ? NOTHING : [walk.global(name)];
  const { memory } = walk;
  const { values } = binding;
  if (binding.shared) memory.read(binding, undefined, node);
  else {
    const isFixed = values.some(isShared) && values.every((value) => isShared(value) || isPrimitive(value));
    memory.locals.add(node.start);
    if (!isFixed) memory.live.add(node.start);
    if (values.includes(FALLBACK)) memory.fallbacks.add(node.start);
  }
  return values;
}

/** The object of a member expression. `globalThis.process?.env` is a test for a host, which finds none. */
function objectsOf(walk: Walk, node: ESTree.MemberExpression, scope: Scope): Values {
  const objects = evaluate(walk, node.object, scope);
  if (!node.optional || node.object.type === "Identifier") return objects;
  const isAbsent = (value: unknown): boolean =>
    value instanceof Global && READ_FORBIDDEN_GLOBALS.includes(value.path);
  return objects.map((value) => (isAbsent(value) ? undefined : value));
}

function evaluateCall(
  walk: Walk,
  site: ESTree.Span,
  callee: ESTree.Node,
  argumentNodes: readonly ESTree.Node[],
  scope: Scope,
): Values {
  const valuesOf = (name: string): Values => scope.find(name)?.values ?? ANYTHING;
  if (callee.type === "MemberExpression" && callee.object.type !== "Super") {
    const self = objectsOf(walk, callee, scope);
    const key = keyOf(walk, callee, scope, self);
    return invokeMethod(walk, key, { site, self, args: evaluateArguments(walk, argumentNodes, scope) });
  }
  const callees = callee.type === "Super" ? valuesOf("super()") : evaluate(walk, callee, scope);
  const self = callee.type === "Super" || callee.type === "MemberExpression" ? valuesOf("this") : NOTHING;
  const call = { site, self, args: evaluateArguments(walk, argumentNodes, scope) };
  if (callee.type !== "Super") return invoke(walk, callees, call);
  constructParent(walk, callees, call);
  return NOTHING;
}

function evaluateArguments(walk: Walk, nodes: readonly ESTree.Node[], scope: Scope): Values[] {
  const values = nodes.map((node) => evaluateItem(walk, node, scope));
  const spreadAt = nodes.findIndex((node) => node.type === "SpreadElement");
  if (spreadAt === -1) return values;
  // From a spread on, any of them might land in any place.
  const rest = union(...values.slice(spreadAt), SOME_SCALAR);
  return [...values.slice(0, spreadAt), ...ANY_ARGUMENTS.map(() => rest)];
}

function evaluateItem(walk: Walk, node: ESTree.Node, scope: Scope): Values {
  if (node.type !== "SpreadElement") return evaluate(walk, node, scope);
  return itemsOf(walk, evaluate(walk, node.argument, scope), node);
}

function evaluateItems(walk: Walk, node: ESTree.ArrayExpression, scope: Scope): Values {
  const telling = node.elements.filter((item, at) => at < MAX_DATA_ITEMS || !isData(item));
  return unionOf(telling.map((item) => (item ? evaluateItem(walk, item, scope) : NOTHING)));
}

function isData(node: ESTree.Node | null): boolean {
  if (node?.type === "ArrayExpression") return node.elements.every(isData);
  if (node?.type === "ObjectExpression") return node.properties.every(isData);
  if (node?.type === "Property") return !node.computed && isData(node.value);
  return node?.type === "UnaryExpression" ? isData(node.argument) : node === null || node.type === "Literal";
}

function evaluateObject(walk: Walk, node: ESTree.ObjectExpression, scope: Scope): Values {
  const object = walk.make("object");
  for (const property of node.properties) {
    if (property.type === "SpreadElement")
      copyMembers(walk, object, evaluate(walk, property.argument, scope), property);
    else
      defineMember(
        object,
        keyOf(walk, property, scope),
        property.kind,
        evaluate(walk, property.value, scope),
      );
  }
  return [object];
}
