import { encodeServerPacket } from "../../core/protocol/server-packet.ts";
import type { Host } from "../../host/host.ts";
import { namespaceOf, savedEntry, seatEntry } from "../rooms/seat-entries.ts";
import type { EntryWrite, RoomName, StoredReport } from "../store.ts";
import type { SeatCheck } from "./room-call.ts";
import type { RunnerServices } from "./runner-services.ts";

/** What is left of a dropped player's grace time once its account asks to join elsewhere. A live page is back by then. */
const RETURN_MS = 2000;
/** Until a commit has the join. A room pauses long before this if it cannot commit. */
const JOINING_MS = 60_000;

/** Keeps the entries of one room's accounts in step with its commits. */
export class RoomSeats {
  readonly #roomId: string;
  readonly #name: RoomName;
  readonly #host: Host;
  readonly #services: RunnerServices;
  /** Those whose join the game has seen, and not their leave. */
  readonly #present: Set<string>;
  /** Accounts whose entry the next commit brings up to date. */
  readonly #changed: Set<string>;
  /** By the id of their entries: the leaves since the last write. */
  readonly #leaves = new Map<string, string[]>();

  constructor(
    roomId: string,
    name: RoomName,
    host: Host,
    present: readonly string[],
    services: RunnerServices,
  ) {
    this.#roomId = roomId;
    this.#name = name;
    this.#host = host;
    this.#services = services;
    this.#present = new Set(present);
    this.#changed = new Set(present);
  }

  /** Notes the seat before `enter` gives it, since a client is welcomed, and can leave, before its join is durable. */
  async announce<Result>(account: string, enter: () => Result): Promise<Result> {
    const entryWrite = seatEntry(account, this.#roomId, { state: "seated", ...this.#name }, JOINING_MS);
    await this.#services.owner.compareAndSet([[{ ...entryWrite, was: "" }]]);
    try {
      return enter();
    } finally {
      this.#review(account);
    }
  }

  joined(account: string): void {
    this.#present.add(account);
    this.#changed.add(account);
  }

  left(account: string): void {
    const id = `${this.#roomId}-${this.#host.tick}`;
    this.#present.delete(account);
    this.#changed.add(account);
    this.#leaves.set(id, [...(this.#leaves.get(id) ?? []), account]);
  }

  /** Has the next commit write every seat again. */
  renew(): void {
    for (const account of this.#present) this.#changed.add(account);
  }

  /** Whether a commit is needed though the room has not ticked. */
  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  /** One step of finding out whether an account that joins elsewhere stays here. If it has gone, its leave is brought on. */
  check(account: string, { tick }: SeatCheck): SeatCheck {
    const host = this.#host;
    const nowMs = this.#services.clock.now();
    const peer = host.peers.find(({ id, isSpectator }) => id === account && !isSpectator);
    if (!peer && !this.#present.has(account)) this.#review(account);
    if (!peer?.hasJoined || host.phase !== "running") return {};
    const { channel } = peer;
    host.roster.wake();
    if (!channel) {
      if (nowMs - peer.droppedAtMs >= RETURN_MS) peer.droppedAtMs = Number.NEGATIVE_INFINITY;
      return {};
    }
    // So the link is sent the next tick, even if that changes nothing.
    channel.isQuiet = false;
    if (tick === undefined) return { tick: host.tick };
    // A link keeps its order, so an ack of a later tick shows that no goodbye was on its way when the check began.
    if (peer.eventsAckedThrough > tick) return { isPlaying: true };
    if (host.tick > tick && channel.startPing(nowMs, 100))
      channel.send(encodeServerPacket({ pingRttMs: channel.rttMs }), false, nowMs);
    return { tick };
  }

  /** The changes that belong in one commit with a batch, given its reports. A room's end is everyone's leave. */
  takeEntryWrites(reports: readonly StoredReport[]): EntryWrite[] {
    const hasEnded = this.#host.phase === "ended";
    if (hasEnded) for (const account of this.#present) this.left(account);
    if (!this.hasChanges) return [];
    const entryWrites: EntryWrite[] = [];
    for (const [id, accounts] of this.#leaves) {
      const isSaving = reports.some((report) => report.id.startsWith(`${id}-`));
      for (const account of accounts)
        entryWrites.push(
          isSaving
            ? seatEntry(account, id, { state: "saving", ...this.#name })
            : savedEntry(account, id, this.#name, this.#services.limits),
        );
    }
    const joining = new Set(
      this.#host.peers.flatMap(({ id, isSpectator }) => (isSpectator || hasEnded ? [] : id)),
    );
    for (const account of this.#changed) {
      if (this.#present.has(account))
        entryWrites.push(seatEntry(account, this.#roomId, { state: "seated", ...this.#name }));
      else if (!joining.has(account)) entryWrites.push({ namespace: namespaceOf(account), id: this.#roomId });
    }
    this.#leaves.clear();
    this.#changed.clear();
    return entryWrites;
  }

  #review(account: string): void {
    this.#changed.add(account);
    this.#services.owner.expectWrites();
  }
}
