import type { Collected, Reclaimed, RoomSpec, RoomStatus } from "../room-runner.ts";
import type { Worker } from "./worker.ts";

/** Which rooms a member takes. `"local"` is the node's own thread. */
export type MemberKind = "light" | "heavy" | "suspect" | "local";

export interface PlacedRoom {
  readonly id: string;
  readonly name: RoomSpec["name"];
  readonly serial: number;
  /** Until its first write. */
  isNew: boolean;
  /** Whether its saves hold a thread up. */
  isLarge: boolean;
  /** Absent until it is open. */
  status?: RoomStatus;
  /** What its opening fails with, if that was the death of its worker. */
  failure?: Error;
}

/** A request for a worker's writes. */
interface Collection {
  /** The pool's count of commits when it was made. */
  readonly round: number;
  /** Rooms that have left the worker since. */
  readonly gone: Set<string>;
  answer?: Collected;
}

/** One worker in a pool, with its rooms and its part in the commits, which go on without it while it is slow. */
export class PoolMember {
  kind: MemberKind;
  readonly worker: Worker;
  readonly rooms = new Map<string, PlacedRoom>();
  busy = 0;
  isStalled = false;
  /** How many reports of its load in a row have found it with no room. */
  idleReports = 0;
  #asked: Collection | undefined;
  /** The rounds of the request whose writes are being committed, and of the last whose writes are durable. */
  #takenRound: number | undefined;
  #committedRound: number;
  /** Its lease is not extended until a request of this round or a later one has passed the store's fence. */
  #proofRound: number | undefined;
  #isPatient = false;
  /** Whether it has yet to be told of a commit. That goes with the next request, which spares it a wake-up. */
  #owesConfirm = false;
  #lease: Parameters<PoolMember["extendLease"]> | undefined;

  constructor(kind: MemberKind, worker: Worker, round: number) {
    this.kind = kind;
    this.worker = worker;
    this.#committedRound = round;
  }

  /** The last round whose writes will be durable if the commit under way succeeds. */
  get round(): number {
    return this.#takenRound ?? this.#committedRound;
  }

  /** Asks for its writes, unless an earlier request is still open. Resolves when they have come. */
  ask(round: number, isProof: boolean): Promise<void> | undefined {
    if (this.#owesConfirm) this.worker.runner.confirm([], []);
    this.#owesConfirm = false;
    if (isProof) this.#proofRound = round;
    // If that was never confirmed its commit failed, and the next answer holds it again.
    this.#takenRound = undefined;
    if (this.#asked) return undefined;
    if (this.rooms.size === 0) return void this.#settle(round);
    const asked: Collection = { round, gone: new Set() };
    this.#asked = asked;
    return this.worker.runner.collect(this.#proofRound !== undefined).then(
      (answer) => {
        asked.answer = answer;
      },
      // It has died, and has left the pool.
      () => {},
    );
  }

  /** Its answer, if that has come. */
  take(): Collected | undefined {
    if (!this.#asked?.answer) return undefined;
    const { round, gone, answer } = this.#asked;
    this.#asked = undefined;
    this.#isPatient = answer.isPatient === true;
    const isKept = (_: unknown, index: number): boolean => !gone.has(answer.writes[index].id);
    const writes = answer.writes.filter(isKept);
    if (writes.length === 0) this.#settle(round);
    else this.#takenRound = round;
    return { ...answer, writes, ticks: answer.ticks.filter(isKept) };
  }

  confirm(fenced: readonly string[], reclaimed: readonly Reclaimed[]): void {
    if (this.#takenRound === undefined) return;
    this.#owesConfirm = this.#isPatient && fenced.length === 0;
    if (!this.#owesConfirm) this.worker.runner.confirm(fenced, reclaimed);
    this.#settle(this.#takenRound);
    this.#takenRound = undefined;
  }

  extendLease(untilMs: number, fallbackUrls: readonly string[]): void {
    this.#lease = [untilMs, fallbackUrls];
    if (this.#proofRound === undefined) this.worker.runner.extendLease(untilMs, fallbackUrls);
  }

  remove(id: string): void {
    this.rooms.delete(id);
    this.#asked?.gone.add(id);
  }

  #settle(round: number): void {
    this.#committedRound = round;
    if (this.#proofRound === undefined || round < this.#proofRound) return;
    this.#proofRound = undefined;
    if (this.#lease) this.extendLease(...this.#lease);
  }
}
