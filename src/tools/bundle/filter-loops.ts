import { type ESTree, Visitor } from "rolldown/utils";

/** The text that goes around the two parts of a loop. */
export interface LoopRewrite {
  readonly iterable: readonly [before: string, after: string];
  readonly body: readonly [before: string, after: string];
}

/**
 * Finds each `for (const entity of this.name)` in a system that may have had `name` injected, and so is likely a filter's.
 * The loop is kept, to go over `Runs` and close them, and gains an indexed loop within that has no call in it.
 * A wrong guess costs time and nothing else.
 */
export function findFilterLoops(program: ESTree.Program, code: string): Map<ESTree.Node, LoopRewrite> {
  const rewrites = new Map<ESTree.Node, LoopRewrite>();
  if (!code.includes("ECSSystem")) return rewrites;
  const systems = new Set<string>();
  const classes = new Map<string, ESTree.Statement>();
  for (const statement of program.body) {
    const name = nameOfClass(statement);
    if (name !== undefined) classes.set(name, statement);
    if (statement.type !== "ExpressionStatement") continue;
    // As `ECSSystem()(Name)`, or as `Name = __decorate([ECSSystem()], Name)`.
    const call = assignedValue(statement.expression);
    const last = call.type === "CallExpression" ? call.arguments.at(-1) : undefined;
    if (last?.type === "Identifier" && code.slice(call.start, last.start).includes("ECSSystem"))
      systems.add(last.name);
  }
  for (const [name, statement] of classes) {
    if (!systems.has(name)) continue;
    for (const [loop, rewrite] of loopsIn({ ...program, body: [statement] })) rewrites.set(loop, rewrite);
  }
  return rewrites;
}

function nameOfClass(statement: ESTree.Statement): string | undefined {
  if (statement.type === "ClassDeclaration") return statement.id?.name;
  if (statement.type !== "VariableDeclaration") return undefined;
  const [{ id, init }] = statement.declarations;
  return id.type === "Identifier" && init && assignedValue(init).type === "ClassExpression"
    ? id.name
    : undefined;
}

function assignedValue(node: ESTree.Expression): ESTree.Expression {
  return node.type === "AssignmentExpression" ? assignedValue(node.right) : node;
}

function loopsIn(system: ESTree.Program): [ESTree.Node, LoopRewrite][] {
  const loops: ESTree.ForOfStatement[] = [];
  /** A `continue` that names its loop would leave the inner one. */
  const labelled = new Set<ESTree.Node>();
  /** The fields that are given something other than a variable's value, and so not by injection. */
  const made = new Set<string | undefined>([undefined]);
  new Visitor({
    ForOfStatement: (loop) => void loops.push(loop),
    LabeledStatement: ({ body }) => void labelled.add(body),
    AssignmentExpression({ left, right }) {
      if (right.type !== "Identifier") made.add(fieldOf(left));
    },
    PropertyDefinition({ key, value }) {
      if (value && (key.type === "Identifier" || key.type === "PrivateIdentifier")) made.add(key.name);
    },
  }).visit(system);
  return loops.flatMap((loop) => {
    const { left } = loop;
    if (loop.await || labelled.has(loop) || made.has(fieldOf(loop.right))) return [];
    if (left.type !== "VariableDeclaration" || (left.kind !== "const" && left.kind !== "let")) return [];
    const [{ id }] = left.declarations;
    return id.type === "Identifier" ? [[loop, rewriteFor(left.kind, id.name)]] : [];
  });
}

function fieldOf(node: ESTree.Node): string | undefined {
  if (node.type !== "MemberExpression" || node.computed) return undefined;
  return node.object.type === "ThisExpression" ? node.property.name : undefined;
}

/** The author's variable holds the run at first, and is then hidden by one of the same name. */
function rewriteFor(kind: string, name: string): LoopRewrite {
  const [run, ids, at] = ["__tickworkRun", "__tickworkIds", "__tickworkAt"];
  const head = `for(let ${run}=${name},${ids}=${run}.ids,${at}=${run}.at;${at}<${run}.end||!(${run}.isSpent=true);)`;
  return {
    iterable: ["__tickworkRuns(", ")"],
    body: [`${head}{${kind} ${name}=${ids}[${at}];${run}.at=${at}=${at}+1|0;`, "}"],
  };
}
