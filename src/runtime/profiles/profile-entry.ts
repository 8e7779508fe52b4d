/*
 * A profile is an entry in the store, whose JSON is `[version, holder, data]`. Taking it raises the version, and so does
 * giving it up. A room's commit writes under the version that it holds, so an earlier holder's write is left out.
 */
import type { EntryWrite, RoomName, Store } from "../store.ts";

const FOR_GOOD_MS = 3e12;
/** A profile with no data stays this long, for its version to outlast any write that is tried again. */
const EMPTY_MS = 60 * 60 * 1000;

/** Whose profile, and under which name. */
export interface ProfileKey {
  readonly profile: string;
  readonly player: string;
}

export interface Holder extends RoomName {
  readonly roomId: string;
}

export interface ProfileRecord {
  readonly version: number;
  readonly holder?: Holder;
  /** Absent for a new player. */
  readonly json?: string;
}

/** With the entry as it stands, for a `was`. */
export async function readProfile(
  store: Pick<Store, "readEntries">,
  { profile, player }: ProfileKey,
): Promise<ProfileRecord & { readonly was: string }> {
  const was = (await store.readEntries(`profiles/${profile}`, player)).at(0)?.json ?? "";
  return { ...recordIn(was), was };
}

/** With no entry, that of a new player. */
export function recordIn(entry: string | undefined): ProfileRecord {
  // The data is kept as text, so that only those who use it parse it.
  const [version = 0, holder, json] = JSON.parse(entry || "[]");
  return { version, holder: holder ?? undefined, json: json ?? undefined };
}

export function profileEntry(
  { profile, player }: ProfileKey,
  { version, holder, json }: ProfileRecord,
): EntryWrite {
  return {
    namespace: `profiles/${profile}`,
    id: player,
    json: JSON.stringify([version, holder, json]),
    forMs: holder || json !== undefined ? FOR_GOOD_MS : EMPTY_MS,
  };
}

/** Above the version under which its holder would give it up. It is at least the time, which outdoes any that the store has forgotten. */
export function nextVersion({ version }: ProfileRecord, nowMs: number): number {
  return Math.max(version + 2, Math.floor(nowMs));
}

export function labelOfProfile({ profile, player }: ProfileKey): string {
  return `The profile ${JSON.stringify(profile)} of ${JSON.stringify(player)}`;
}

/** Whether to take a player out of the room that has it. A page's hello does, unless the page has given that try up. */
export type Force = boolean | { readonly instance: string; readonly attempt: number };
