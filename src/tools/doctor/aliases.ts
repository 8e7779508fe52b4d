import { builtInOf } from "../../core/codec/kinds.ts";
import { setField } from "../../core/codec/plain.ts";
import { mapStep, pathStep } from "../../core/codec/plain-rules.ts";
import type { TypedArray } from "../../core/codec/tree.ts";
import type { Frame } from "../../core/simulation/frame.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import type { Realm } from "../../game/realm/realm.ts";
import type { Room } from "../../game/room/contract.ts";
import type { GameUnderTest } from "./game-under-test.ts";
import { outcomeOf, type SyncTest } from "./sync-test.ts";
import type { Problem } from "./verdict.ts";

/** A place in a state: a key within the object at another place. The state itself has neither. */
interface Place {
  readonly holder?: Place;
  readonly key?: unknown;
  readonly isInMap?: boolean;
}

/** Two places that hold one object, or typed arrays over one buffer. */
interface Alias {
  readonly places: readonly [first: Place, second: Place];
  /** If they share only a buffer: the two typed arrays. */
  readonly arrays?: readonly [first: TypedArray, second: TypedArray];
}

/**
 * Watches a room for one object or buffer in two places, which become two copies at the end of a tick. If it sees any, the
 * game is played again with those joined before each tick, as ordinary JavaScript would have them.
 */
export class Aliases {
  readonly #subject: GameUnderTest;
  /** Those in the state that `init` or `migrate` made. */
  #first: readonly Alias[] = [];
  #hasSeenAny = false;

  constructor(subject: GameUnderTest) {
    this.#subject = subject;
  }

  /** The realm, with its game watched if that is a room. */
  watching(realm: Realm): Realm {
    const room = realm.exports.default as Room<unknown> | undefined;
    if (typeof room?.tick !== "function") return realm;
    const noteFirst = (state: unknown): unknown => {
      this.#first = aliasesIn(state);
      this.#hasSeenAny = this.#first.length > 0;
      return state;
    };
    const watched: Room<unknown> = {
      ...room,
      tick: (...given) => {
        const state = room.tick(...given);
        this.#hasSeenAny ||= aliasesIn(state).length > 0;
        return state;
      },
    };
    if (typeof room.init === "function") watched.init = (opening) => noteFirst(room.init?.(opening));
    if (typeof room.migrate === "function") watched.migrate = (old) => noteFirst(room.migrate?.(old));
    // A room may be an instance of a class, whose other members are then on its prototype.
    Object.setPrototypeOf(watched, Object.getPrototypeOf(room));
    return { ...realm, exports: { ...realm.exports, default: watched } };
  }

  check(syncTest: SyncTest): Problem | undefined {
    if (!this.#hasSeenAny) return undefined;
    let aliases = this.#first;
    const joined = this.#subject.openWithTick(this.#subject.openRealm(), (room, state, inputs, ctx) => {
      join(state, aliases);
      const next = room.tick(state, inputs, ctx);
      aliases = aliasesIn(next);
      return next;
    });
    const simulation = syncTest.replay(joined, 0);
    for (const [count, frame] of syncTest.frames.entries()) {
      const suspects = aliases;
      if (goesAsItDid(simulation, frame, syncTest)) continue;
      const before = syncTest.replay(this.#subject.open(), count).save();
      const isCause = (tried: readonly Alias[]): boolean => {
        aliases = tried;
        return !goesAsItDid(joined.restore(syncTest.seed, before), frame, syncTest);
      };
      // Whatever else has made the two differ is the sync test's to find.
      if (suspects.length === 0 || isCause([])) return undefined;
      return problemOf(narrowed(suspects, isCause), frame.tick);
    }
    return undefined;
  }
}

function goesAsItDid(simulation: Simulation, frame: Frame, { outcomes }: SyncTest): boolean {
  try {
    return frame.skipped || outcomeOf(simulation.step(frame), simulation.hash()) === outcomes.get(frame);
  } catch {
    return false;
  }
}

/** The last alias of the shortest run of them, from the first, that makes the difference. */
function narrowed(suspects: readonly Alias[], isCause: (tried: readonly Alias[]) => boolean): Alias {
  let [tooFew, enough] = [0, suspects.length];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (isCause(suspects.slice(0, middle))) enough = middle;
    else tooFew = middle;
  }
  return suspects[enough - 1];
}

function problemOf({ places, arrays }: Alias, tick: number): Problem {
  // The shorter path is more likely the one that was assigned.
  const [reference, home] = places
    .map(pathOf)
    .reverse()
    .sort((a, b) => a.length - b.length);
  const [relation, fix] = arrays
    ? [
        "typed arrays over one buffer",
        "Keep one of them, and make the other where it is used, as `subarray` does; or, if they are meant to be apart, " +
          "put a copy there, as `slice()` gives.",
      ]
    : [
        "one object",
        "Keep an id in one place, and look the object up by it; " +
          "or, if they are meant to be apart, put a copy there: `{ ...object }`, `structuredClone(object)` or its `clone()`.",
      ];
  return {
    message:
      `${reference} and ${home} are ${relation}. State is a tree, so they become two copies after the tick that made them, ` +
      `and tick ${tick} then goes otherwise than in ordinary JavaScript. ${fix}`,
  };
}

/** Those of buffers come first, since to join them replaces typed arrays that the others may refer to. */
function aliasesIn(state: unknown): Alias[] {
  const aliases: Alias[] = [];
  const overlays: Alias[] = [];
  const firstOver = new Map<ArrayBufferLike, TypedArray>();
  const places = new Map<unknown, Place>([[state, {}]]);
  for (const [holder, place] of places) {
    if (typeof holder !== "object" || holder === null) continue;
    if (ArrayBuffer.isView(holder)) {
      const array = holder as TypedArray;
      const first = firstOver.get(array.buffer);
      if (first === undefined) firstOver.set(array.buffer, array);
      else overlays.push({ places: [places.get(first) as Place, place], arrays: [first, array] });
      continue;
    }
    const name = builtInOf(holder);
    const note = (value: unknown, key: unknown): void => {
      if (typeof value !== "object" || value === null) return;
      const here = { holder: place, key, isInMap: name === "Map" };
      const first = places.get(value);
      if (first === undefined) places.set(value, here);
      else aliases.push({ places: [first, here] });
    };
    if (name === "Map") (holder as Map<unknown, unknown>).forEach(note);
    else if (name === "Set") [...(holder as Set<unknown>)].forEach(note);
    // A hole fails the tick, and there may be a great many.
    else if (Array.isArray(holder)) for (let at = 0; holder[at] !== undefined; at++) note(holder[at], at);
    else for (const key of Object.keys(holder)) note(Reflect.get(holder, key), key);
  }
  return [...overlays, ...aliases];
}

function join(state: unknown, aliases: readonly Alias[]): void {
  // Each try needs the buffers as they were, so it gets copies.
  const copies = new Map<ArrayBufferLike, ArrayBufferLike>();
  for (const { places, arrays } of aliases) {
    if (arrays === undefined) put(state, places[1], valueAt(state, places[0]));
    for (const [at, { constructor: Typed, buffer, byteOffset, length }] of arrays?.entries() ?? []) {
      if (!copies.has(buffer)) copies.set(buffer, buffer.slice(0));
      put(state, places[at], Reflect.construct(Typed, [copies.get(buffer), byteOffset, length]));
    }
  }
}

function put(state: unknown, { holder, key }: Place, object: unknown): void {
  const target = valueAt(state, holder as Place);
  if (target instanceof Map) {
    target.set(key, object);
  } else if (target instanceof Set) {
    const members = [...target].with(key as number, object);
    target.clear();
    for (const member of members) target.add(member);
  } else {
    setField(target as object, key as string, object);
  }
}

function valueAt(state: unknown, { holder, key }: Place): unknown {
  if (holder === undefined) return state;
  const value = valueAt(state, holder);
  if (value instanceof Map) return value.get(key);
  return Reflect.get(value instanceof Set ? [...value] : (value as object), key as string);
}

function pathOf({ holder, key, isInMap }: Place): string {
  return holder === undefined ? "state" : pathOf(holder) + (isInMap ? mapStep(key) : pathStep(key as string));
}
