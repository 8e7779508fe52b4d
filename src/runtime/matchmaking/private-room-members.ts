import { LASTING_MS } from "../rooms/seat-entries.ts";
import type { EntryWrite, RoomName, Store } from "../store.ts";

/** Notes who is in a private room, so that any node can tell them from somebody who guesses its code. */
export function codeHoldersEntry({ game, key }: RoomName, ids: readonly string[]): EntryWrite {
  const json = ids.length > 0 ? JSON.stringify(ids) : undefined;
  return { namespace: `codes/${game}`, id: key, json, forMs: LASTING_MS };
}

export async function holdsCode(store: Store, { game, key }: RoomName, id: string): Promise<boolean> {
  return (await store.readEntries(`codes/${game}`, key)).some(({ json }) => JSON.parse(json).includes(id));
}
