/* `tickwork restore` locks a room that a server has. Each node then saves it, gives it up, and leaves it alone. */
import type { EntryWrite, RoomName, Store } from "../store.ts";

const NAMESPACE = "restoring";
/** Longer than from one sweep to the next. If the command dies, the room is free again after this. */
const LOCK_MS = 5000;

export function unlockEntry({ game, key }: RoomName): EntryWrite {
  return { namespace: NAMESPACE, id: `${game}/${key}` };
}

export function lockEntry({ game, key }: RoomName): EntryWrite {
  return { ...unlockEntry({ game, key }), json: JSON.stringify({ game, key }), forMs: LOCK_MS };
}

export async function readLocks(store: Store): Promise<RoomName[]> {
  return (await store.readEntries(NAMESPACE)).map(({ json }) => JSON.parse(json));
}
