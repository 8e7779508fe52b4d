import type { ESTree } from "rolldown/utils";
import type { Path } from "./memory.ts";
import { namesIn } from "./patterns.ts";

type Node = ESTree.Node;

/** A test, and the code that runs only if it comes out one way. */
export interface Guard {
  readonly test: Node;
  readonly body: readonly Node[];
  /** What runs if it comes out the other way. */
  readonly otherwise?: Node | null;
  /** Whether the tested value is also the result, as in `table ??= build()`. */
  readonly givesValue?: boolean;
  /** The function that it is in. */
  readonly home: Node;
}

/** A variable and the members that are named after it, such as `state.level`. */
export interface Mention {
  readonly root: Node;
  /** All of it, but for a method that is called. */
  readonly node: Node;
  readonly path: string;
  readonly isCalled: boolean;
}

/** The guards that code is behind, in its own function and in those that called it. */
export function guardsOf(modules: Node, path: Path | undefined): Guard[] {
  if (!path) return [];
  const nodes = ancestorsOf(modules, path.site);
  const homeAt = Math.max(
    0,
    nodes.findLastIndex(({ type }) => type.includes("Function")),
  );
  const own = nodes.slice(homeAt).flatMap((node, at, all) => guardsIn(node, all[at + 1]));
  return [...own.map((guard) => ({ ...guard, home: nodes[homeAt] })), ...guardsOf(modules, path.caller)];
}

function guardsIn(node: Node, child: Node | undefined): Omit<Guard, "home">[] {
  if (!child) return [];
  switch (node.type) {
    case "IfStatement":
    case "ConditionalExpression": {
      const otherwise = child === node.consequent ? node.alternate : node.consequent;
      return child === node.test ? [] : [{ test: node.test, body: [child], otherwise }];
    }
    case "WhileStatement":
    case "ForStatement":
      return node.test && child === node.body ? [{ test: node.test, body: [child] }] : [];
    case "LogicalExpression":
      return child === node.right
        ? [{ test: node.left, body: [child], givesValue: node.operator !== "&&" }]
        : [];
    case "AssignmentExpression":
      return ["??=", "||="].includes(node.operator)
        ? [{ test: node.left, body: [node], givesValue: true }]
        : [];
    case "BlockStatement":
      return node.body.flatMap((earlier, at): Omit<Guard, "home">[] => {
        if (node.body[at + 1] === child && earlier.type === "VariableDeclaration")
          return putBack(earlier.declarations[0], child);
        return earlier.end <= child.start && earlier.type === "IfStatement" && leaves(earlier.consequent)
          ? [{ test: earlier.test, body: node.body.slice(at + 1), otherwise: earlier.consequent }]
          : [];
      });
    default:
      return [];
  }
}

/** In `const value = memo.get(key) ?? make(key); memo.set(key, value)`, the write changes nothing unless the test failed. */
function putBack({ id, init }: ESTree.VariableDeclarator, next: Node): Omit<Guard, "home">[] {
  if (init?.type !== "LogicalExpression" || next.type !== "ExpressionStatement") return [];
  const put = next.expression;
  const value =
    put.type === "CallExpression"
      ? put.arguments[1]
      : "right" in put && put.operator === "="
        ? put.right
        : undefined;
  const isSame = value?.type === "Identifier" && id.type === "Identifier" && value.name === id.name;
  return isSame ? [{ test: init.left, body: [init.right, next], givesValue: true }] : [];
}

function leaves(node: Node | undefined): boolean {
  return node?.type === "BlockStatement"
    ? leaves(node.body.at(-1))
    : /^(?:Return|Continue)/.test(`${node?.type}`);
}

/** The nodes that hold a place, from the outermost to the one at that place. */
export function ancestorsOf(node: Node, site: ESTree.Span): Node[] {
  const child = childrenOf(node).find(({ start, end }) => start <= site.start && end >= site.end);
  return child ? [node, ...ancestorsOf(child, site)] : [node];
}

export function mentionsIn(node: Node, isCalled = false): Mention[] {
  if (node.type === "Identifier") return [{ root: node, node, path: node.name, isCalled: false }];
  if (node.type === "ThisExpression") return [{ root: node, node, path: "this", isCalled: false }];
  if (node.type === "MemberExpression" && !node.computed) {
    const inner = mentionsIn(node.object);
    const isChain = inner.length === 1 && /^(?:Identifier|This|Member)/.test(node.object.type);
    return isChain
      ? [
          {
            root: inner[0].root,
            node: isCalled ? node.object : node,
            path: `${inner[0].path}.${node.property.name}`,
            isCalled,
          },
        ]
      : inner;
  }
  if (node.type === "Property" && !node.computed) return mentionsIn(node.value);
  return childrenOf(node).flatMap((child) =>
    mentionsIn(child, node.type === "CallExpression" && child === node.callee),
  );
}

export function nameOf({ path }: Mention): string {
  return path.split(".")[0];
}

/** A node and all within it, looking only into those that `isOpen`. */
export function nodesIn(node: Node, isOpen: (node: Node) => boolean = () => true): Node[] {
  return [node, ...(isOpen(node) ? childrenOf(node).flatMap((child) => nodesIn(child, isOpen)) : [])];
}

/** Whether a loop has no way out but its test. */
export function runsToEnd(body: Node): boolean {
  const has = (type: string, closed: RegExp): boolean =>
    nodesIn(body, (node) => !closed.test(node.type)).some((node) => node.type === type);
  return !has("ReturnStatement", /Function/) && !has("BreakStatement", /Function|Switch|While|^For/);
}

/** Each variable that some code declares or assigns, with the expression that it comes from. A parameter has none. */
export function definitionsIn(node: Node): { name: string; at: Node; from?: Node | null }[] {
  const define = (pattern: Node | null, from?: Node | null) =>
    namesIn(pattern).map((name) => ({ name, at: node, from }));
  const inner = childrenOf(node).flatMap(definitionsIn);
  if (node.type === "VariableDeclarator") return [...define(node.id, node.init), ...inner];
  if (node.type === "AssignmentExpression") return [...define(node.left, node.right), ...inner];
  if (node.type === "ForOfStatement" || node.type === "ForInStatement") {
    const { left, right } = node;
    return [...define(left.type === "VariableDeclaration" ? left.declarations[0].id : left, right), ...inner];
  }
  if (node.type === "FunctionDeclaration") inner.push(...define(node.id, node.body));
  return "params" in node && Array.isArray(node.params)
    ? [...node.params.flatMap((one) => define(one)), ...inner]
    : inner;
}

function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((value): value is Node => typeof value?.type === "string");
}
