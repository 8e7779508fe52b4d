import type { ESTree } from "rolldown/utils";
import { definitionsIn, type Guard, type Mention, mentionsIn } from "./guards.ts";
import { isWithin, type Memory, type Read, type Write } from "./memory.ts";

type Node = ESTree.Node;

/** A guard behind which a cache is filled. */
export interface Miss extends Guard {
  readonly span: ESTree.Span;
  /** The reads by which its test looks in the cache. */
  readonly probes: readonly Read[];
  /** Whether it has no key, and so is passed once. */
  readonly isOnce: boolean;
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
export function asMiss(guard: Guard, memory: Memory, readsOf: (write: Write) => Read[]): Miss | undefined {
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

  /** The mentions in some code, each followed back to where its variable came from until `isEnd`. */
  function trace(nodes: readonly Node[], isEnd: (mention: Mention) => boolean): Mention[] {
    const queue = new Set(nodes);
    const found: Mention[] = [];
    for (const node of queue) {
      for (const mention of mentionsIn(node).filter((one) => !isEnd(one))) {
        found.push(mention);
        for (const { from } of earlier(nameOf(mention))) if (from) queue.add(from);
      }
    }
    return found;
  }

  const keys = trace(
    lookups.map(({ node }) => node),
    ({ root }) => !memory.locals.has(root.start),
  );
  const keyPaths = keys.map(({ path, isCalled }) => `${isCalled ? path.replace(/\.[^.]*$/, "") : path}.`);
  const isKey = ({ path }: Mention): boolean =>
    keyPaths.some((key) => `${path}.`.startsWith(key) || key.startsWith(`${path}.`));
  const isGiven = (mention: Mention): boolean => {
    const own = definitions.filter(({ name }) => name === nameOf(mention));
    // A parameter, or a variable of an outer function.
    return own.length === 0 || own.some(({ at, from }) => from === undefined && !isInside(at));
  };
  if (trace(body, (mention) => !isLive(mention) || isKey(mention)).some(isGiven)) return undefined;
  return { ...guard, span, probes, isOnce: !keys.some((key) => isLive(key) && isGiven(key)) };
}

function nameOf({ path }: Mention): string {
  return path.split(".")[0];
}
