import type { ESTree } from "rolldown/utils";
import {
  ancestorsOf,
  definitionsIn,
  type Guard,
  type Mention,
  mentionsIn,
  nameOf,
  nodesIn,
} from "./guards.ts";
import { isWithin, type Memory, type Read, type Write } from "./memory.ts";
import type { Payload } from "./values.ts";

type Node = ESTree.Node;

/** A guard behind which a cache is filled. */
export interface Miss extends Guard {
  readonly span: ESTree.Span;
  /** The reads by which its test looks in the cache. */
  readonly probes: readonly Read[];
  /** Whether it has no key, and so is passed once. */
  readonly isOnce: boolean;
  /** Whether a player may send any key. */
  readonly isOpen: boolean;
}

/** A part of a test that looks in a cache. */
interface Lookup {
  readonly node: Node;
  readonly probes: Read[];
}

/**
 * Takes a guard for a cache's miss if its test asks whether something is there, the code behind it puts that there,
 * and all that this code takes from the game is the key. Then every room would put in the same.
 */
export function asMiss(
  guard: Guard,
  memory: Memory,
  modules: Node,
  readsOf: (write: Write) => Read[],
): Miss | undefined {
  const { test, body, otherwise, home } = guard;
  const span = { start: body[0].start, end: body[body.length - 1].end };
  const isInside = ({ start }: ESTree.Span): boolean => start >= span.start && start < span.end;
  const filled = memory.writes.filter((write) => isWithin(write, span));
  const reads = filled.flatMap(readsOf);
  const definitions = definitionsIn(home);
  const isLive = ({ root }: Mention): boolean => memory.live.has(root.start);
  const earlier = (name: string) => definitions.filter((one) => one.name === name && !isInside(one.at));

  function probesIn(node: Node, seen: readonly Node[] = []): Read[] {
    if (seen.includes(node) || !/^(?:Identifier|Member|Call|Chain|Assignment)/.test(node.type)) return [];
    const sources = node.type === "Identifier" && memory.locals.has(node.start) ? earlier(node.name) : [];
    return [
      ...reads.filter((read) => isWithin(read, node)),
      ...sources.flatMap(({ from }) => (from ? probesIn(from, [...seen, node]) : [])),
    ];
  }

  function lookupsIn(node: Node): Lookup[] {
    if (node.type === "LogicalExpression") return [...lookupsIn(node.left), ...lookupsIn(node.right)];
    if (node.type === "UnaryExpression") return lookupsIn(node.argument);
    if (node.type !== "BinaryExpression") return [{ node, probes: probesIn(node) }];
    if (node.operator === "in") return [{ node, probes: reads.filter((read) => isWithin(read, node)) }];
    const sides = [node.left, node.right].map((side) =>
      side.type === "UnaryExpression" ? side.argument : side,
    );
    // `score > best` keeps a record, where `n >= table.length` and `memo[n] < 0` ask what is there.
    const asks = (probe: Read, other: Node): boolean =>
      /^[=!]=/.test(node.operator) ||
      (/^[<>]=?$/.test(node.operator) && (probe.kind === "whole" || !mentionsIn(other).some(isLive)));
    return [
      { node, probes: sides.flatMap((side, at) => probesIn(side).filter((one) => asks(one, sides[1 - at]))) },
    ];
  }

  const lookups = lookupsIn(test).filter(({ probes }) => probes.length > 0);
  const probes = lookups.flatMap((lookup) => lookup.probes);
  const isProbed = ({ cell }: Write): boolean => probes.some((probe) => probe.cell === cell);
  if (probes.length === 0) return undefined;
  if (otherwise && memory.writes.some((write) => isWithin(write, otherwise) && isProbed(write)))
    return undefined;
  // What is only ever tested is no cache, but a note that something has happened.
  if (!guard.givesValue && reads.every((read) => isWithin(read, test))) return undefined;

  // Scratch space that was set outside is an input too, as in `current = state`.
  const isHandedIn = ({ cell, phase }: Write): boolean =>
    phase === "play" &&
    !filled.some((write) => write.cell.holder === cell.holder) &&
    !cell.reads.some((read) => isWithin(read, test)) &&
    cell.reads.some((read) => read.certain.has(cell) && isWithin(read, span));
  if (memory.writes.some(isHandedIn)) return undefined;

  /** The mentions in some code, each followed back to where its variable came from until `isEnd`. */
  function trace(
    nodes: readonly Node[],
    isEnd: (mention: Mention) => boolean,
    mentionsOf = mentionsIn,
  ): Mention[] {
    const queue = new Set(nodes);
    const found: Mention[] = [];
    for (const node of queue) {
      for (const mention of (nodes.includes(node) ? mentionsIn : mentionsOf)(node).filter(
        (one) => !isEnd(one),
      )) {
        found.push(mention);
        for (const { from } of earlier(nameOf(mention))) if (from) queue.add(from);
      }
    }
    return found;
  }

  const lookedUp = lookups.map(({ node }) => node);
  const isModules = ({ root }: Mention): boolean => !memory.locals.has(root.start);
  const keys = trace(lookedUp, isModules, exactMentionsIn);
  const keyPaths = keys.map((key) => `${ownerOf(key)}.`);
  const isInKey = (path: string): boolean => keyPaths.some((key) => `${path}.`.startsWith(key));
  const hasKey = (path: string): boolean =>
    isInKey(path) || keyPaths.some((key) => key.startsWith(`${path}.`));
  const isKey = (mention: Mention): boolean =>
    isInKey(mention.path) || (hasKey(mention.path) && pathsUsed(mention, home, modules).every(hasKey));
  const isGiven = (mention: Mention): boolean => {
    const own = definitions.filter(({ name }) => name === nameOf(mention));
    // A parameter, or a variable of an outer function.
    return own.length === 0 || own.some(({ at, from }) => from === undefined && !isInside(at));
  };

  // The result may go into state, if it goes there on a hit as well.
  const onHit = otherwise ? outputsIn(otherwise).filter(isLive) : [];
  const onMiss = body.flatMap(outputsIn).filter(({ path }) => onHit.some((hit) => hit.path === path));
  const isResult = ({ root, path }: Mention): boolean =>
    onMiss.some((one) => one.root === root || (one.path === path && (one.setAt ?? Infinity) <= root.start));
  if (onHit.some((hit) => isGiven(hit) && !onMiss.some(({ path }) => path === hit.path))) return undefined;
  if (trace(body, (one) => !isLive(one) || isKey(one) || isResult(one)).some(isGiven)) return undefined;
  return {
    ...guard,
    span,
    probes,
    isOnce: !trace(lookedUp, isModules).some((key) => isLive(key) && isGiven(key)),
    isOpen: keys.some(({ node }) => memory.sent.get(node)?.some(isUnchecked)),
  };
}

function isUnchecked({ fields, constants, isRanged }: Payload): boolean {
  return fields.size === 0 && !isRanged && ![...constants].some((one) => one && one !== true);
}

/** Without what is rounded, since a key such as `Math.round(x)` does not tell `x`. */
function exactMentionsIn(node: Node): Mention[] {
  const rounded = nodesIn(node).filter((one) =>
    one.type === "CallExpression"
      ? /^Math\.(?:round|floor|ceil|trunc|sign)$|\.toFixed$/.test(mentionsIn(one.callee)[0]?.path ?? "")
      : one.type === "BinaryExpression" && one.operator === "%",
  );
  return mentionsIn(node).filter(
    ({ root }) => !rounded.some(({ start, end }) => root.start >= start && root.end <= end),
  );
}

/** What some code assigns, or calls for its effect. `setAt` is where a plain assignment to it ends. */
function outputsIn(code: Node): (Mention & { setAt?: number })[] {
  return nodesIn(code).flatMap((node) => {
    if (node.type === "UpdateExpression") return mentionsIn(node.argument);
    if (node.type === "ExpressionStatement" && node.expression.type === "CallExpression")
      return mentionsIn(node.expression.callee, true).filter(({ isCalled }) => isCalled);
    if (node.type !== "AssignmentExpression") return [];
    const targets = mentionsIn(node.left);
    return node.operator === "=" && targets.length === 1 ? [{ ...targets[0], setAt: node.end }] : targets;
  });
}

/** What a function of the module's takes from an object that it is handed, as paths of the caller's. */
function pathsUsed({ node, path }: Mention, home: Node, modules: Node): string[] {
  const call = ancestorsOf(home, node).at(-2);
  if (call?.type !== "CallExpression" || call.callee.type !== "Identifier" || !("body" in modules)) return [];
  const { name } = call.callee;
  const [callee] = (modules.body as Node[])
    .flatMap((one): Node[] => (one.type === "VariableDeclaration" ? one.declarations : [one]))
    .flatMap((one) => ("id" in one && one.id?.type === "Identifier" && one.id.name === name ? [one] : []))
    .map((one) => (one.type === "VariableDeclarator" ? one.init : one));
  if (callee?.type !== "FunctionDeclaration" && callee?.type !== "ArrowFunctionExpression") return [];
  const param = callee.params[call.arguments.indexOf(node as ESTree.Argument)];
  if (param?.type !== "Identifier" || !callee.body) return [];
  const uses = mentionsIn(callee.body).filter((one) => nameOf(one) === param.name);
  return uses.map((one) => path + ownerOf(one).slice(param.name.length));
}

/** Its path, but for a method that is called. */
function ownerOf({ path, isCalled }: Mention): string {
  return isCalled ? path.replace(/\.[^.]*$/, "") : path;
}
