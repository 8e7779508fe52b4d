import type { Search } from "../../core/protocol/search.ts";
import type { Creation } from "../rooms/game-rooms.ts";
import type { EntryWrite, RoomName, Store } from "../store.ts";
import { isServersKey } from "./keys.ts";

/** Longer than a client goes on trying. */
const RESERVATION_MS = 60_000;

/** A room that has a key and is yet to be made. It is in the store, so whichever node is asked first can make it. */
export interface Reservation {
  readonly find: Search["kind"];
  readonly creation: Creation;
  /** The player who asked for it, and so has not guessed its key. */
  readonly maker?: string;
}

/** It fails if the key has a reservation already. */
export function reserve({ game, key }: RoomName, reservation: Reservation): EntryWrite {
  return {
    namespace: `plans/${game}`,
    id: key,
    was: "",
    json: JSON.stringify(reservation),
    forMs: RESERVATION_MS,
  };
}

/** A reservation is spent once its room has been written, so that a match that ends quickly is not played twice. */
export async function readReservation(store: Store, name: RoomName): Promise<Reservation | undefined> {
  if (!isServersKey(name.key)) return undefined;
  const entry = (await store.readEntries(`plans/${name.game}`, name.key)).at(0);
  return entry && !(await store.readLog(name))?.length ? JSON.parse(entry.json) : undefined;
}
