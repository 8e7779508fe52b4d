import { LASTING_MS } from "../rooms/seat-slips.ts";
import type { Pin, RoomName, Store } from "../store/store.ts";

/** Notes who is in a private room, so that any node can tell them from somebody who guesses its code. */
export function pinCodeHolders({ game, key }: RoomName, ids: readonly string[]): Pin {
  const json = ids.length > 0 ? JSON.stringify(ids) : undefined;
  return { board: `codes/${game}`, id: key, json, forMs: LASTING_MS };
}

export async function holdsCode(store: Store, { game, key }: RoomName, id: string): Promise<boolean> {
  return (await store.readSlips(`codes/${game}`, key)).some(({ json }) => JSON.parse(json).includes(id));
}
