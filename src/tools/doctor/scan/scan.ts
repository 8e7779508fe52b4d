import type { ESTree } from "rolldown/utils";
import type { Outline } from "../outline.ts";
import type { Problem } from "../verdict.ts";
import { construct, invokeMethod } from "./calls.ts";
import { findLeftovers } from "./leftovers.ts";
import { itemsOf, read } from "./members.ts";
import { Scope } from "./scope.ts";
import { namesDeclaredBy, runBlock } from "./statements.ts";
import {
  ANYTHING,
  type Call,
  isPrimitive,
  Payload,
  SOME_SCALAR,
  Thing,
  unionOf,
  type Values,
} from "./values.ts";
import { Walk } from "./walk.ts";
import { noteHandedOver, noteStored } from "./writes.ts";

const MAX_INJECTED = 32;

/** What the scan learned. */
export interface Scan {
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** What a room's code expects of the `data` of its inputs and events. */
  readonly payload: Payload;
  /** Whether the game has scratch space or caches in its modules. */
  readonly writesToModules: boolean;
  /** Where one of the game's own functions is, such as `tick`. */
  placeOf(member: string): string | undefined;
}

/**
 * Finds forbidden globals, and what ticks remember in their modules, in all that a tick can reach, run or not.
 *
 * It is an abstract interpreter. It walks the modules as they load, then `init`, then the code of a tick, and
 * follows each call with what its arguments might be. So it knows a function by value, under any name, and an
 * object by when it was made. It notes a write only if every object that might be written was made at load,
 * and reports it unless it is to scratch space or a cache. It does not read packages.
 */
export function scan(outline: Outline): Scan {
  const walk = new Walk();
  const payload = new Payload();
  const warnings: Problem[] = [];
  let games: Values = [];
  try {
    games = read(walk, [load(walk, outline)], "default", outline.modules);
    walkGame(walk, games, outline.modules, payload);
  } catch (error) {
    // Out of work or out of stack. What was found stands.
    if (!(error instanceof RangeError)) throw error;
    warnings.push({
      message:
        "The code was too tangled to scan to the end, so branches that no script reaches may be unchecked.",
    });
  }
  const findings = [...walk.findings.values(), ...findLeftovers(walk.memory, outline.modules)].sort(
    (a, b) => a.offset - b.offset,
  );
  return {
    problems: findings.map(({ message, offset }) => ({ message, place: outline.placeAt(offset) })),
    warnings,
    payload,
    writesToModules: walk.memory.writes.length > 0,
    placeOf(member) {
      const found = games.flatMap((game) => (game instanceof Thing && game.members.get(member)) || []);
      const source = found.find((one) => one instanceof Thing)?.source;
      return source && outline.placeAt(source.start);
    },
  };
}

function walkGame(walk: Walk, games: Values, site: ESTree.Span, payload: Payload): void {
  const callMember = (self: Values, name: string, args: readonly Values[]): Values => {
    const holders = self.filter((holder) => !read(walk, [holder], name, site).every(isPrimitive));
    walk.memory.begin();
    return invokeMethod(walk, name, { site, self: holders, args });
  };

  walk.run("init", () => callMember(games, "init", [ANYTHING]));

  walk.run("play", () => {
    noteStored(walk, callMember(games, "tick", [ANYTHING, inputsOf(walk, payload), contextOf(walk)]));
    for (const name of ["view", "history", "migrate", "visible", "listing", "mayFollow"])
      callMember(games, name, [ANYTHING, ANYTHING, ANYTHING]);
    callMember(read(walk, games, "interest", site), "center", [ANYTHING, SOME_SCALAR]);
    walk.memory.begin();
    callMember(systemsOf(walk, games, site), "update", [SOME_SCALAR]);
  });
}

/** Walks the author's modules as they load, and gives the entry's exports. */
function load(walk: Walk, outline: Outline): Thing {
  const scope = new Scope(undefined, true);
  const exports = walk.make("object");
  scope.declare("exports", [exports]);
  const walked: ESTree.Node[] = [];
  for (const statement of outline.modules.body) {
    const names = namesDeclaredBy(statement);
    const author = outline.authorOf(statement);
    if (author === "package") {
      for (const name of names) scope.declare(name, [Object.assign(walk.make("foreign"), { owner: name })]);
    } else if (author === "bundler" && names[0]?.startsWith("__")) {
      // The bundler's helpers are known by name, like globals.
      for (const name of names) scope.declare(name, [walk.global(name.replace(/\$\d+$/, ""))]);
    } else {
      walked.push(statement);
    }
  }
  walk.run("load", () => runBlock(walk, walked, scope));
  return exports;
}

function inputsOf(walk: Walk, payload: Payload): Values {
  const input = walk.make("object");
  for (const name of ["kind", "id", "from", "reason"]) input.members.set(name, ANYTHING);
  input.members.set("data", [payload]);
  return [walk.make("list", [input])];
}

/** Enough of `ctx` for `shuffle(deck, ctx.random)` to be seen to pass a function. */
function contextOf(walk: Walk): Values {
  const context = walk.make("object");
  const method = walk.make("object");
  method.invoke = ({ site, args }: Call) => {
    noteHandedOver(walk, site, unionOf(args));
    return SOME_SCALAR;
  };
  for (const name of ["tick", "dt", "time"]) context.members.set(name, SOME_SCALAR);
  for (const name of ["random", "emit", "emitTo"]) context.members.set(name, [method]);
  return [context];
}

/** Each replica constructs a world's systems, so their constructors are held to the rules of a tick. */
function systemsOf(walk: Walk, games: Values, site: ESTree.Span): Values {
  const classes = itemsOf(walk, read(walk, games, "systems", site), site).filter(
    (made) => made instanceof Thing,
  );
  return construct(walk, classes, site, Array(MAX_INJECTED).fill(ANYTHING));
}
