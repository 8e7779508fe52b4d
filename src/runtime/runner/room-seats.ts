import { encodeServerPacket } from "../../core/protocol/server-packet.ts";
import type { Host } from "../../host/host.ts";
import { namespaceOf, savedEntry, seatEntry } from "../rooms/seat-entries.ts";
import type { Services } from "../rooms/services.ts";
import type { EntryWrite, RoomName, StoredReport } from "../store.ts";

/** What is left of a dropped player's grace time once its account asks to join elsewhere. A live page is back by then. */
const RETURN_MS = 2000;
/** Until a commit has the join. A room pauses long before this if it cannot commit. */
const JOINING_MS = 60_000;

/** How far the question "is this account still playing here?" has got. */
export interface SeatCheck {
  /** The room's tick when it was first asked. */
  readonly tick?: number;
  readonly isPlaying?: boolean;
}

interface Saving {
  readonly accounts: readonly string[];
  readonly reports: Set<string>;
}

/** Keeps the entries of one room's accounts in step with its commits. */
export class RoomSeats {
  readonly #roomId: string;
  readonly #name: RoomName;
  readonly #host: Host;
  readonly #services: Services;
  /** Those whose join the game has seen, and not their leave. */
  readonly #present: Set<string>;
  /** Accounts whose entry the next commit brings up to date. */
  readonly #changed: Set<string>;
  /** By the id of their entries: the leaves since the last cut, and those whose reports are on their way. */
  readonly #leaves = new Map<string, string[]>();
  readonly #saving = new Map<string, Saving>();

  constructor(roomId: string, name: RoomName, host: Host, present: readonly string[], services: Services) {
    this.#roomId = roomId;
    this.#name = name;
    this.#host = host;
    this.#services = services;
    this.#present = new Set(present);
    this.#changed = new Set(present);
  }

  /** Notes the seat before `enter` gives it, since a client is welcomed, and can leave, before its join is durable. */
  async announce(account: string, enter: () => void): Promise<void> {
    const entryWrite = seatEntry(account, this.#roomId, { state: "seated", ...this.#name }, JOINING_MS);
    await this.#services.node.store.compareAndSet([[{ ...entryWrite, was: "" }]]);
    try {
      enter();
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
    if (!channel) {
      if (nowMs - peer.droppedAtMs >= RETURN_MS) peer.droppedAtMs = Number.NEGATIVE_INFINITY;
      return {};
    }
    if (tick === undefined) return { tick: host.tick };
    // A link keeps its order, so an ack of a later tick shows that no goodbye was on its way when the check began.
    if (peer.eventsAckedThrough > tick) return { isPlaying: true };
    if (host.tick > tick && channel.startPing(nowMs, 100))
      channel.send(encodeServerPacket({ pingRttMs: channel.rttMs }), false);
    return { tick };
  }

  /** The changes that belong in one commit with a cut, given its reports. A room's end is everyone's leave. */
  takeEntryWrites(reports: readonly StoredReport[]): EntryWrite[] {
    const hasEnded = this.#host.phase === "ended";
    if (hasEnded) for (const account of this.#present) this.left(account);
    if (!this.hasChanges) return [];
    const entryWrites: EntryWrite[] = [];
    for (const [id, accounts] of this.#leaves) {
      const own = reports.filter((report) => report.id.startsWith(`${id}-`));
      if (own.length > 0) this.#saving.set(id, { accounts, reports: new Set(own.map(({ id }) => id)) });
      for (const account of accounts)
        entryWrites.push(
          own.length > 0
            ? seatEntry(account, id, { state: "saving", ...this.#name })
            : this.#saved(account, id),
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

  /** Lets the entries of a leave run out once its last report is in. Failing that, the account's next join does. */
  readonly delivered = (report: StoredReport): void => {
    const id = report.id.slice(0, report.id.lastIndexOf("-"));
    const saving = this.#saving.get(id);
    if (!saving?.reports.delete(report.id) || saving.reports.size > 0) return;
    this.#saving.delete(id);
    const entryWrites = saving.accounts.map((account) => this.#saved(account, id));
    this.#services.node.store.compareAndSet([entryWrites]).catch(() => {});
  };

  #saved(account: string, id: string): EntryWrite {
    return savedEntry(account, id, this.#name, this.#services.limits);
  }

  #review(account: string): void {
    this.#changed.add(account);
    this.#services.node.expectWrites();
  }
}
