import { builtInOf } from "../core/codec/kinds.ts";
import type { Game, Seed } from "../core/simulation/game.ts";
import type { Guard } from "./authority.ts";
import { isStall } from "./trial-copy.ts";

export type Member = readonly [key: string, value: unknown];

/** How the top level of a room's first state differs between two versions of its code. */
export interface InitChanges {
  /** All that the new `init` gives. */
  readonly members: readonly Member[];
  /** Those that the old did not give, or gave as another type. */
  readonly added: readonly Member[];
  readonly removed: readonly string[];
}

const NO_CHANGES: InitChanges = { members: [], added: [], removed: [] };

export function compareInits(old: Game, next: Game, seed: Seed, guard: Guard): InitChanges {
  if (old.settings.kind !== "room" || next.settings.kind !== "room") return NO_CHANGES;
  try {
    const [before, after] = guard(() => [old.create(seed).state, next.create(seed).state], { ticks: 2 });
    if (typeOf(after) !== "object") return NO_CHANGES;
    const members = Object.entries(after as object);
    const removed = Object.keys(Object(before)).filter((key) => !Object.hasOwn(after as object, key));
    return { members, added: keysLacking(before, members), removed };
  } catch (thrown) {
    if (isStall(thrown)) throw thrown;
    // `init` may need the options of a real room.
    return NO_CHANGES;
  }
}

/** The members that a state does not have, or has as another type. A null may stand for any. */
export function keysLacking(state: unknown, members: readonly Member[]): Member[] {
  const record: Record<string, unknown> = Object(state);
  return members.filter(([key, value]) => {
    if (!Object.hasOwn(record, key)) return value !== undefined;
    return value != null && record[key] != null && typeOf(record[key]) !== typeOf(value);
  });
}

function typeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : (builtInOf(value) ?? typeof value);
}
