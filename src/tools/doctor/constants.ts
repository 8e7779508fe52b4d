import { builtInOf, partsOf } from "../../core/codec/kinds.ts";
import { childrenOf } from "../../core/codec/plain-rules.ts";
import type { Realm } from "../../game/realm/realm.ts";
import type { GameUnderTest } from "./game-under-test.ts";
import { authorsName } from "./scan/walk.ts";
import type { SyncTest } from "./sync-test.ts";
import type { Problem } from "./verdict.ts";

/** One object or array that a module-level variable leads to, and what it held when it was noted. */
interface Noted {
  readonly object: object;
  readonly variable: string;
  readonly keys: readonly string[];
  readonly values: readonly unknown[];
}

/**
 * Watches a room's module-level data for a tick that puts some into state and then changes it there. The scan
 * cannot see that, as the write goes through `state`; and the sync test misses it if it always writes the same value.
 */
export class Constants {
  readonly #subject: GameUnderTest;
  readonly #noted: Noted[];

  constructor(subject: GameUnderTest, realm: Realm) {
    this.#subject = subject;
    this.#noted = note(subject.variablesIn(realm));
  }

  /** If any has changed, plays the game again to find whether it was in state at the time. */
  check(syncTest: SyncTest): Problem | undefined {
    const changed = new Set(this.#noted.filter(hasChanged).map(({ variable }) => variable));
    if (changed.size === 0) return undefined;
    const realm = this.#subject.openRealm();
    const suspects = note(this.#subject.variablesIn(realm)).filter(({ variable }) => changed.has(variable));
    let problem: Problem | undefined;
    const game = this.#subject.openWithTick(realm, (room, state, inputs, ctx) => {
      const next = room.tick(state, inputs, ctx);
      problem ??= this.#findInState(next, suspects.filter(hasChanged), ctx.tick);
      return next;
    });
    syncTest.replay(game, syncTest.frames.length);
    return problem;
  }

  #findInState(state: unknown, changed: readonly Noted[], tick: number): Problem | undefined {
    const variables = new Map(changed.map(({ object, variable }) => [object, variable]));
    if (variables.size === 0) return undefined;
    for (const [object, path] of objectsIn(state, "state", new Set())) {
      const variable = variables.get(object);
      if (variable === undefined) continue;
      const name = authorsName(variable);
      return {
        message: `Tick ${tick} puts the module-level constant \`${name}\` into state, at ${path}, and changes it, for every room and every later use. Put a copy into state: structuredClone(${name}).`,
        place: this.#subject.outline.placeOfVariable(variable),
      };
    }
    return undefined;
  }
}

function note(variables: Record<string, unknown>): Noted[] {
  const seen = new Set<object>();
  return Object.entries(variables).flatMap(([variable, root]) =>
    [...objectsIn(root, "", seen)].map(([object]) => ({
      object,
      variable,
      keys: Array.isArray(object) || builtInOf(object) ? [] : Object.keys(object),
      values: valuesOf(object),
    })),
  );
}

function hasChanged({ object, keys, values }: Noted): boolean {
  const now = valuesOf(object);
  if (now.length !== values.length || now.some((value, at) => !Object.is(value, values[at]))) return true;
  return keys.length > 0 && Object.keys(object).some((key, at) => key !== keys[at]);
}

function valuesOf(object: object): unknown[] {
  const name = builtInOf(object);
  if (name === undefined) return Object.values(object);
  return name === "Map" ? partsOf(object).flat() : partsOf(object);
}

/** The objects in a value, nearest first, with their paths. */
function* objectsIn(root: unknown, rootPath: string, seen: Set<object>): Generator<[object, string]> {
  const queue: [unknown, string][] = [[root, rootPath]];
  for (const [value, path] of queue) {
    if (typeof value !== "object" || value === null || seen.has(value)) continue;
    seen.add(value);
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    if (!isList && hasGetter(value)) continue;
    yield [value, path];
    if (isList && !(Array.isArray(value) && value.some((item) => typeof item === "object"))) continue;
    for (const [step, item] of childrenOf(value))
      if (typeof item === "object") queue.push([item, path + step]);
  }
}

/** Reading such an object would run the game's code. */
function hasGetter(object: object): boolean {
  return Object.keys(object).some((key) => Object.getOwnPropertyDescriptor(object, key)?.get !== undefined);
}
