import { MAY_FORGET_MS, type RoomWrite, type Store } from "../store.ts";

/**
 * A store that forgets a release or an end still names this node as the room's owner, so no node would take the room
 * up. Each is therefore written a second time, which changes nothing if the first has held or the room has been claimed.
 */
export class RecentPartings {
  /** Oldest first. */
  readonly #waiting: { readonly write: RoomWrite; readonly dueAtMs: number }[] = [];

  add({ id, epoch, parting }: RoomWrite, nowMs: number): void {
    // The records that the store has left may hold something.
    const again = parting === "unused" ? "release" : parting;
    const write = { id, epoch, firstSeq: 0, records: [], parting: again };
    this.#waiting.push({ write, dueAtMs: nowMs + MAY_FORGET_MS });
  }

  async repeat(store: Store, nodeId: string, nowMs: number): Promise<void> {
    const writes = this.#waiting.flatMap(({ write, dueAtMs }) => (dueAtMs <= nowMs ? write : []));
    if (writes.length > 0) await store.commit(nodeId, writes);
    this.#waiting.splice(0, writes.length);
  }
}
