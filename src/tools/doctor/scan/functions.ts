import type { ESTree } from "rolldown/utils";
import { callUnseen } from "./calls.ts";
import { evaluate, keyOf } from "./expressions.ts";
import { read, store } from "./members.ts";
import { meet, type Overwritten } from "./memory.ts";
import { bindPattern, declareIn } from "./patterns.ts";
import { Scope } from "./scope.ts";
import { runBlock } from "./statements.ts";
import {
  ANYTHING,
  type Call,
  isPrimitive,
  NOTHING,
  SCALAR,
  Thing,
  union,
  unionOf,
  type Values,
} from "./values.ts";
import type { Walk } from "./walk.ts";

type FunctionNode = ESTree.Function | ESTree.ArrowFunctionExpression;

const MAX_RECURSION = 2;

/** A function that is walked whenever it is called. */
export function makeFunction(walk: Walk, node: FunctionNode, outer: Scope): Thing {
  const { memory } = walk;
  const made = Object.assign(walk.make("object"), { source: node, closure: outer });
  const results = new Map<string, { values: Values; certain: Overwritten }>();
  const isArrow = node.type === "ArrowFunctionExpression";
  made.invoke = ({ site, self, args: exact }) => {
    const args = exact.map((values) => values.map((value) => (typeof value === "number" ? SCALAR : value)));
    const given = isArrow ? args : [self, ...args];
    const key = walk.keyOf(given);
    // At load each call is walked anew, so that two constants from one factory stay two objects.
    const known = walk.phase === "load" ? undefined : results.get(key);
    if (known && meet(known.certain, memory.certain).size === known.certain.size) return known.values;

    const usage = walk.usageOf(node);
    if (usage.active >= MAX_RECURSION || !usage.admit(given, walk)) {
      if (usage.overwrites.size > 0) memory.overwrite(usage.overwrites);
      return known?.values ?? callUnseen(walk, { site, self, args: given }, "author");
    }
    usage.active++;
    const { certain, calls, time } = memory;
    const writes = memory.writes.length;
    results.set(key, { values: ANYTHING, certain });
    const scope = new Scope(outer, walk.phase === "load", true);
    if (!isArrow) {
      scope.declare("this", self);
      scope.declare("arguments", ANYTHING);
    }
    memory.calls = { site, caller: calls };
    const result = walk.descend(() => runFunction(walk, node, scope, { site, self, args }));
    memory.calls = calls;
    scope.isOver = true;
    usage.active--;
    for (const cell of memory.overwrittenSince(time)) usage.overwrites.add(cell);
    // A write is judged by the way that leads to it, so each is walked.
    if (memory.time === time && memory.writes.length === writes)
      results.set(key, { values: result, certain });
    else results.delete(key);
    return result;
  };
  return made;
}

function runFunction(walk: Walk, node: FunctionNode, scope: Scope, { args }: Call): Values {
  node.params.forEach((param, at) => {
    if (param.type === "RestElement") {
      bindPattern(
        walk,
        param.argument,
        [walk.make("list", unionOf(args.slice(at)))],
        scope,
        declareIn(scope),
      );
      return;
    }
    const given = args[at] ?? NOTHING;
    // An author who passes an argument means it, whatever it turns out to be.
    const isPassed = param.type === "AssignmentPattern" && !given.every(isPrimitive);
    bindPattern(walk, isPassed ? param.left : param, given, scope, declareIn(scope));
  });
  if (!node.body) return NOTHING;
  if (node.body.type !== "BlockStatement") return evaluate(walk, node.body, scope);
  const leaves = runBlock(walk, node.body.body, scope);
  if (!leaves) scope.returned = union(scope.returned, NOTHING);
  const { memory } = walk;
  memory.certain = leaves ? (scope.atReturn ?? memory.certain) : meet(scope.atReturn, memory.certain);
  return node.generator ? [walk.make("list", scope.returned)] : scope.returned;
}

/** A class, with its static parts run. */
export function makeClass(walk: Walk, node: ESTree.Class, outer: Scope): Thing {
  const made = walk.make("object");
  const prototype = walk.make("object");
  const parents = node.superClass ? evaluate(walk, node.superClass, outer) : [];
  made.prototype = parents;
  made.owner = made.shared ? node.id?.name : undefined;
  store(made, "prototype", [prototype]);
  store(prototype, "constructor", [made]);
  prototype.prototype = read(walk, parents, "prototype", node);

  const inner = outer.block();
  if (node.id) inner.declare(node.id.name, [made]);
  const scopeFor = (self: Values, home: Thing): Scope => {
    const scope = new Scope(inner, walk.phase === "load", true);
    scope.declare("this", self);
    scope.declare("super", home.prototype);
    scope.declare("super()", parents);
    return scope;
  };
  const staticScope = scopeFor([made], made);
  const methodScope = scopeFor([prototype], prototype);

  let initialise: Thing | undefined;
  for (const member of node.body.body) {
    if (member.type !== "MethodDefinition") continue;
    const scope = member.static ? staticScope : methodScope;
    const method = makeFunction(walk, member.value, scope);
    if (member.kind === "constructor") initialise = method;
    else defineMember(member.static ? made : prototype, keyOf(walk, member, scope), member.kind, [method]);
  }

  const fields = node.body.body.flatMap((member) => (member.type === "PropertyDefinition" ? [member] : []));
  const setField = (field: ESTree.PropertyDefinition, scope: Scope, self: Values): void => {
    const values = field.value ? evaluate(walk, field.value, scope) : NOTHING;
    for (const target of self) if (target instanceof Thing) store(target, keyOf(walk, field, scope), values);
  };
  made.construct = (call) => {
    const usage = walk.usageOf(node);
    if (usage.active >= MAX_RECURSION) return;
    usage.active++;
    const scope = scopeFor(call.self, prototype);
    for (const field of fields) if (!field.static) setField(field, scope, call.self);
    if (initialise) initialise.invoke?.(call);
    else constructParent(walk, parents, call);
    usage.active--;
  };

  for (const member of node.body.body) {
    if (member.type === "StaticBlock") runBlock(walk, member.body, staticScope.block());
    else if (member.type === "PropertyDefinition" && member.static) setField(member, staticScope, [made]);
  }
  return made;
}

/** Walks `super(...args)`. */
export function constructParent(walk: Walk, parents: Values, call: Call): void {
  for (const parent of parents) {
    if (parent instanceof Thing && parent.kind === "object") (parent.construct ?? parent.invoke)?.(call);
    else callUnseen(walk, call);
  }
}

/** Puts a method, a getter or a plain value on an object. A setter counts as the write that runs it. */
export function defineMember(holder: Thing, key: string | undefined, kind: string, values: Values): void {
  if (kind === "set") return;
  if (key === undefined) store(holder, key, values);
  else (kind === "get" ? holder.getters : holder.members).set(key, values);
}
