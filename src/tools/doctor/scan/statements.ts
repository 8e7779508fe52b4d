import type { ESTree } from "rolldown/utils";
import { evaluate } from "./expressions.ts";
import { makeClass, makeFunction } from "./functions.ts";
import { expectAmong, itemsOf, keysOf, noteLook } from "./members.ts";
import { type Cell, meet } from "./memory.ts";
import { areEqual } from "./operators.ts";
import { assignIn, bindPattern, declareIn, namesIn } from "./patterns.ts";
import type { Scope } from "./scope.ts";
import { ANYTHING, NOTHING, SOME_SCALAR, Thing, truthOf, union, type Values } from "./values.ts";
import type { Walk } from "./walk.ts";

/** Walks statements in order: both sides of a branch, and each loop once. True if control never runs off the end. */
export function runBlock(walk: Walk, statements: readonly ESTree.Node[], scope: Scope): boolean {
  for (const statement of statements) {
    for (const name of namesDeclaredBy(statement)) homeOf(statement, scope).declare(name);
    if (statement.type === "FunctionDeclaration" && statement.id) {
      declareIn(scope)(statement.id, [makeFunction(walk, statement, scope)]);
    }
  }
  const { memory } = walk;
  const { time } = memory;
  const leaves = statements.some((statement) => run(walk, statement, scope));
  if (scope.signals) memory.signal(memory.overwrittenSince(time));
  return leaves;
}

/** The variables, functions and classes that a statement itself declares. */
export function namesDeclaredBy(statement: ESTree.Node): string[] {
  if (statement.type === "VariableDeclaration")
    return statement.declarations.flatMap(({ id }) => namesIn(id));
  return statement.type === "FunctionDeclaration" || statement.type === "ClassDeclaration"
    ? namesIn(statement.id)
    : [];
}

function run(walk: Walk, node: ESTree.Node | null, scope: Scope): boolean {
  const { memory } = walk;
  const { functionScope } = scope;
  switch (node?.type) {
    case "ExpressionStatement":
      evaluate(walk, node.expression, scope);
      return false;
    case "VariableDeclaration":
      for (const { id, init } of node.declarations)
        declare(walk, node, id, init ? evaluate(walk, init, scope) : NOTHING, scope);
      return false;
    case "ClassDeclaration":
      if (node.id) declareIn(scope)(node.id, [makeClass(walk, node, scope)]);
      return false;
    case "BlockStatement":
      return runBlock(walk, node.body, scope.block());
    case "ReturnStatement": {
      const returned = node.argument ? evaluate(walk, node.argument, scope) : NOTHING;
      functionScope.returned = union(functionScope.returned, returned);
      functionScope.atReturn = meet(functionScope.atReturn, memory.certain);
      scope.signals ||= node.argument !== null;
      return true;
    }
    case "ThrowStatement":
      evaluate(walk, node.argument, scope);
      return true;
    case "BreakStatement":
    case "ContinueStatement":
      functionScope.atJump = meet(functionScope.atJump, memory.certain);
      return true;
    case "IfStatement": {
      const truth = truthOf(evaluate(walk, node.test, scope));
      const ways =
        truth === undefined ? [node.consequent, node.alternate] : [truth ? node.consequent : node.alternate];
      return memory
        .either(ways, (way) => way !== null && runBlock(walk, [way], scope.block()))
        .every(Boolean);
    }
    case "SwitchStatement":
      memory.ask();
      joinJumps(walk, scope, () => runSwitch(walk, node, scope.block()));
      return false;
    case "TryStatement":
      runTry(walk, node, scope);
      return false;
    case "LabeledStatement":
      run(walk, node.body, scope);
      return false;
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
    case "ForInStatement":
    case "ForOfStatement": {
      const before = memory.certain;
      const writes = memory.writes.length;
      memory.asking(() => joinJumps(walk, scope, () => runLoop(walk, node, scope.block())));
      if (memory.certain === before || node.type === "DoWhileStatement") return false;
      // A loop that fills a buffer, or resets each object of a list, is taken to run: it reads as many as it wrote.
      const isSingle = (cell: Cell): boolean =>
        !(cell.holder instanceof Thing) ||
        (cell.key !== undefined &&
          memory.writes
            .slice(writes)
            .some(
              (one) => one.cell === cell && !memory.locals.has(one.path.site.start) && isPlain(one.path.site),
            ));
      memory.certain = new Map([...memory.certain].filter(([cell]) => before.has(cell) || !isSingle(cell)));
      return false;
    }
    default:
      return false;
  }
}

/** As in `scratch.x`, and not `nodes[at].x`. */
function isPlain(site: ESTree.Span): boolean {
  const node = site as ESTree.Node;
  return node.type === "MemberExpression" && node.object.type === "Identifier";
}

function joinJumps({ memory }: Walk, { functionScope }: Scope, body: () => void): void {
  const outer = functionScope.atJump;
  functionScope.atJump = undefined;
  body();
  memory.certain = meet(functionScope.atJump, memory.certain);
  functionScope.atJump = outer;
}

function homeOf(statement: ESTree.Node, scope: Scope): Scope {
  return statement.type === "VariableDeclaration" && statement.kind === "var" ? scope.functionScope : scope;
}

function declare(
  walk: Walk,
  node: ESTree.VariableDeclaration,
  id: ESTree.Node,
  values: Values,
  scope: Scope,
): void {
  bindPattern(walk, id, values, scope, declareIn(homeOf(node, scope), node.kind !== "const"));
}

type Loop =
  | ESTree.ForStatement
  | ESTree.WhileStatement
  | ESTree.DoWhileStatement
  | ESTree.ForInStatement
  | ESTree.ForOfStatement;

function runLoop(walk: Walk, node: Loop, scope: Scope): void {
  if (node.type === "ForInStatement" || node.type === "ForOfStatement") {
    const source = evaluate(walk, node.right, scope);
    if (node.type === "ForInStatement") noteLook(walk, source, node.right, "whole");
    const items =
      node.type === "ForOfStatement" ? itemsOf(walk, source, node.right) : union(keysOf(source), SOME_SCALAR);
    if (node.left.type === "VariableDeclaration")
      declare(walk, node.left, node.left.declarations[0].id, items, scope);
    else bindPattern(walk, node.left, items, scope, assignIn(walk, scope));
    runBlock(walk, [node.body], scope.block());
    return;
  }
  if (node.type === "ForStatement" && node.init) {
    if (node.init.type === "VariableDeclaration") run(walk, node.init, scope);
    else evaluate(walk, node.init, scope);
  }
  if (node.test) evaluate(walk, node.test, scope);
  runBlock(walk, [node.body], scope.block());
  if (node.type === "ForStatement" && node.update) evaluate(walk, node.update, scope);
}

function runSwitch(walk: Walk, node: ESTree.SwitchStatement, scope: Scope): void {
  const subject = evaluate(walk, node.discriminant, scope);
  const before = walk.memory.certain;
  let fallsThrough = false;
  for (const { test, consequent } of node.cases) {
    walk.memory.certain = before;
    const label = test ? evaluate(walk, test, scope) : ANYTHING;
    expectAmong(subject, label);
    if (fallsThrough || areEqual(subject, label) !== false) fallsThrough = !runBlock(walk, consequent, scope);
  }
  if (node.cases.every(({ test }) => test)) walk.memory.certain = before;
}

function runTry(walk: Walk, node: ESTree.TryStatement, scope: Scope): void {
  run(walk, node.block, scope);
  if (node.handler) {
    const caught = scope.block();
    if (node.handler.param) bindPattern(walk, node.handler.param, ANYTHING, caught, declareIn(caught));
    const { body } = node.handler;
    walk.memory.maybe(() => run(walk, body, caught));
  }
  run(walk, node.finalizer, scope);
}
