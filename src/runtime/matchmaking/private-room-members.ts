import { LASTING_MS } from "../rooms/seat-entries.ts";
import type { EntryWrite, RoomName, Store } from "../store.ts";

interface Attendance {
  /** Another list whenever it changes. */
  readonly peers: readonly { readonly id: string }[];
  readonly phase: string;
}

/** Notes who is in a private room, so that any node can tell them from somebody who guesses its code. */
export class CodeHolders {
  /** Who the store has been told is in it. */
  #told: Attendance["peers"] | undefined;

  takeEntryWrites({ game, key }: RoomName, { peers, phase }: Attendance): EntryWrite[] {
    if (peers === this.#told && phase !== "ended") return [];
    this.#told = peers;
    const json =
      peers.length > 0 && phase !== "ended" ? JSON.stringify(peers.map(({ id }) => id)) : undefined;
    return [{ namespace: `codes/${game}`, id: key, json, forMs: LASTING_MS }];
  }
}

export async function holdsCode(store: Store, { game, key }: RoomName, id: string): Promise<boolean> {
  return (await store.readEntries(`codes/${game}`, key)).some(({ json }) => JSON.parse(json).includes(id));
}
