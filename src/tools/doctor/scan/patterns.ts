import type { ESTree } from "rolldown/utils";
import { evaluate, keyOf } from "./expressions.ts";
import { mentionsIn, nameOf } from "./guards.ts";
import { copyMembers, itemsOf, read, write } from "./members.ts";
import type { Binding, Scope } from "./scope.ts";
import { isDefined, SOME_SCALAR, Thing, union, type Values } from "./values.ts";
import type { Walk } from "./walk.ts";
import { noteWrite } from "./writes.ts";

/** Takes each name that a pattern binds, with what it might be bound to. */
export type Bind = (name: ESTree.Span & { readonly name: string }, values: Values) => void;

/** Binds by declaring. A variable that can be assigned again never decides a branch. */
export function declareIn(scope: Scope, isMutable = false): Bind {
  return ({ name }, values) => {
    const binding = scope.declare(name);
    binding.values = union(binding.values, values, isMutable ? SOME_SCALAR : []);
    if (scope.shared) claim(name, values, scope);
  };
}

/** Binds by assigning. */
export function assignIn(walk: Walk, scope: Scope): Bind {
  return (target, values) => {
    const { name } = target;
    const binding = scope.find(name);
    if (!binding) return;
    if (binding.shared) claim(name, values, scope);
    else scope.signals = true;
    const isNoted = binding.shared && walk.phase !== "load" && !walk.isGuess;
    const kept = isNoted
      ? noteWrite(walk, target, walk.memory.cell(binding), { kind: "overwrite", name }, values)
      : values;
    binding.values = union(binding.values, kept, SOME_SCALAR);
  };
}

/** Walks a declaration's or an assignment's left side. */
export function bindPattern(walk: Walk, node: ESTree.Node, values: Values, scope: Scope, bind: Bind): void {
  const descend = (part: ESTree.Node, partValues: Values): void =>
    bindPattern(walk, part, partValues, scope, bind);
  if (node.type === "Identifier") {
    bind(node, values);
  } else if (node.type === "MemberExpression") {
    const kind = isMark(node, values, scope) ? "put" : "overwrite";
    write(walk, evaluate(walk, node.object, scope), keyOf(walk, node, scope), values, node, kind);
  } else if (node.type === "AssignmentPattern") {
    const given = values.filter((value) => value !== undefined);
    descend(node.left, isDefined(values) ? values : union(given, evaluate(walk, node.right, scope)));
  } else if (node.type === "ArrayPattern") {
    node.elements.forEach((element, at) => {
      if (element?.type === "RestElement")
        descend(element.argument, [walk.make("list", itemsOf(walk, values, node))]);
      else if (element) descend(element, read(walk, values, String(at), element));
    });
  } else if (node.type === "ObjectPattern") {
    for (const property of node.properties) {
      if (property.type === "RestElement") {
        const rest = walk.make("object");
        copyMembers(walk, rest, values, property);
        descend(property.argument, [rest]);
      } else {
        descend(property.value, read(walk, values, keyOf(walk, property, scope), property));
      }
    }
  }
}

/** `seen[cell] = true` means something only if the others were cleared. With a counter for its key, it is the clearing. */
function isMark({ computed, property }: ESTree.MemberExpression, values: Values, scope: Scope): boolean {
  if (!computed || values.length !== 1 || (values[0] !== 1 && values[0] !== true)) return false;
  const keys = mentionsIn(property).map((mention) => scope.find(nameOf(mention)));
  const counts = (key?: Binding): boolean =>
    !key?.shared && !!key?.values.some((one) => typeof one === "number");
  return keys.some((key) => key && !key.shared) && !keys.some(counts);
}

/** The names that a declaration's left side binds. */
export function namesIn(node: ESTree.Node | null): string[] {
  if (node?.type === "Identifier") return [node.name];
  if (node?.type === "AssignmentPattern") return namesIn(node.left);
  if (node?.type === "RestElement") return namesIn(node.argument);
  if (node?.type === "Property") return namesIn(node.value);
  if (node?.type === "ArrayPattern") return node.elements.flatMap(namesIn);
  return node?.type === "ObjectPattern" ? node.properties.flatMap(namesIn) : [];
}

/** Names shared objects after the top-level variable that holds them. */
function claim(name: string, values: Values, scope: Scope): void {
  if (scope.parent) return;
  for (const value of values) if (value instanceof Thing && value.shared) value.owner ??= name;
}
