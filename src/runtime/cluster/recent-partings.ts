import type { Ports } from "../ports.ts";
import { MAY_FORGET_MS, type RoomName, type RoomWrite } from "../store.ts";
import type { OutboxDispatcher } from "./outbox-dispatcher.ts";

interface Parting {
  /** Unknown if the room's worker died meanwhile. It is then made anew unseen, once. */
  readonly name: RoomName | undefined;
  readonly write: RoomWrite;
  readonly dueAtMs: number;
}

/**
 * A store that forgets a release or an end still names this node as the room's owner, so no node would take the room
 * up. Each is therefore looked at again once the store can no longer forget it, and made anew until it has held.
 */
export class RecentPartings {
  readonly #ports: Pick<Ports, "store" | "clock">;
  readonly #outbox: OutboxDispatcher;
  /** Oldest first. */
  readonly #waiting: Parting[] = [];

  constructor(ports: Ports, outbox: OutboxDispatcher) {
    this.#ports = ports;
    this.#outbox = outbox;
  }

  add(name: RoomName | undefined, { id, epoch, parting }: RoomWrite): void {
    // The records that the store has left may hold something.
    const again = parting === "unused" ? "release" : parting;
    const write = { id, epoch, firstSeq: 0, records: [], parting: again };
    this.#waiting.push({ name, write, dueAtMs: this.#ports.clock.now() + MAY_FORGET_MS });
  }

  /** Whether this node has ended that room so lately that the store may have forgotten it. */
  hasEnded(roomId: string): boolean {
    return this.#waiting.some(({ write }) => write.id === roomId && write.parting === "end");
  }

  /** Returns the rooms that the store has down as this node's under another claim, which may be an earlier one. */
  async repeat(nodeId: string): Promise<RoomName[]> {
    const { store, clock } = this.#ports;
    const due = this.#waiting.filter(({ dueAtMs }) => dueAtMs <= clock.now());
    const found = await Promise.all(due.map(({ name }) => name && store.locate(name)));
    const undone = due.filter(
      ({ name, write }, index) =>
        !name || (found[index]?.id === write.id && found[index].owner?.id === nodeId),
    );
    const writes = undone.map(({ write }) => ({ ...write, reports: this.#outbox.undelivered(write.id) }));
    const fenced = writes.length > 0 ? (await store.commit(nodeId, writes)).fenced : [];
    this.#waiting.splice(0, due.length);
    for (const { name, write } of undone) if (name && !fenced.includes(write.id)) this.add(name, write);
    return undone.flatMap(({ name, write }) => (name && fenced.includes(write.id) ? name : []));
  }
}
