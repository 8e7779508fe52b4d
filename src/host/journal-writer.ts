import type { RecordCodec, Written } from "../core/journal/record.ts";
import type { Authority } from "./authority.ts";
import type { HostSnapshot } from "./resumption.ts";

/** A checkpoint is written this often, which bounds what a recovery has to run again. */
const CHECKPOINT_TICKS = 600;
/** Or sooner, once the ticks since the last have taken this long. */
const CHECKPOINT_MS = 500;
/** A large state waits longer, so that saving stays a small share of its room's time, and of its log. */
const SAVED_BYTES_PER_MS = 200;

/** A report, a result, a player for another room, or a request that outlives this one. It may leave the server only once its tick is durable. */
export interface Output {
  readonly kind: "report" | "end" | "arrival" | "request";
  /** Unique in its room, and the same if the tick is played again. */
  readonly serial: string;
  readonly data: unknown;
}

/** The log is kept in two halves. This is where the newer starts, and its size at the last checkpoint. */
export interface LogHalf {
  readonly seq: number;
  readonly bytes: number;
}

/** All that a room has done and that is not yet durable. Plain data. */
export interface CommitBatch {
  readonly firstSeq: number;
  readonly records: readonly Written[];
  readonly outputs: readonly Output[];
  /** If it has a checkpoint. */
  readonly half?: LogHalf;
  /** Records before this one may go. */
  readonly keepFromSeq?: number;
}

/** Where a room's stored log stands. */
export interface LogPosition {
  readonly nextSeq: number;
  readonly half: LogHalf;
  /** The most that is kept of it. */
  readonly maxBytes: number;
}

/** Turns a room's frames and checkpoints into records, and keeps them until they are durable. */
export class JournalWriter {
  /** The last tick that is in a record. */
  lastTick = -1;
  /** Whether the stored log is to be replaced, from the next checkpoint on. */
  needsCheckpoint = false;
  /** Whether the host's notes are to be written though no tick has run. */
  needsNotes = false;
  readonly #codec: RecordCodec;
  readonly #halfBytes: number;
  #frames: Uint8Array[] = [];
  #firstTick = 0;
  #hashedTick = 0;
  #checkpointTick = 0;
  #msUntilCheckpoint = CHECKPOINT_MS;
  #firstSeq: number;
  #half: { seq: number; bytes: number };
  #trim: Pick<CommitBatch, "half" | "keepFromSeq"> | undefined;
  readonly #records: Written[] = [];
  readonly #outputs: Output[] = [];
  readonly #waiters: (() => void)[] = [];
  /** How much of each the last batch held. */
  #taken = { records: 0, outputs: 0, waiters: 0, trim: undefined as object | undefined };

  constructor(
    codec: RecordCodec,
    position: LogPosition = { nextSeq: 0, half: { seq: 0, bytes: 0 }, maxBytes: Infinity },
  ) {
    this.#codec = codec;
    this.#firstSeq = position.nextSeq;
    this.#half = { ...position.half };
    this.#halfBytes = position.maxBytes / 2;
  }

  /** Whether nothing waits for a commit. */
  get isClean(): boolean {
    return this.#records.length === 0 && this.#outputs.length === 0 && this.#waiters.length === 0;
  }

  get hasOutputs(): boolean {
    return this.#outputs.length > 0;
  }

  isCheckpointDue(nextTick: number): boolean {
    return nextTick - this.#checkpointTick >= CHECKPOINT_TICKS || this.#msUntilCheckpoint < 0;
  }

  /** Counts the time of a tick, which a recovery would spend again. */
  charge(tookMs: number): void {
    this.#msUntilCheckpoint -= tookMs;
  }

  /** Ticks that are slept through cost a recovery nothing. */
  sleep(ticks: number): void {
    this.#checkpointTick += ticks;
  }

  addFrame(tick: number, bytes: Uint8Array): void {
    if (this.#frames.length === 0) this.#firstTick = tick;
    this.#frames.push(bytes);
  }

  /** Closes the frames so far into a record, with the hash that a replay checks them by about once a second. */
  endFrames(authority: Authority, mustHash: boolean, takeNotes: () => unknown): void {
    if (mustHash || this.needsNotes) authority.log.endSleep();
    authority.log.write();
    this.lastTick = authority.nextTick - 1;
    if (this.#frames.length === 0 && !this.needsNotes) return;
    if (this.#frames.length === 0) this.#firstTick = authority.nextTick;
    this.needsNotes = false;
    const { nextTick, game, isIntact } = authority;
    const isHashed = isIntact && (mustHash || nextTick - this.#hashedTick >= game.settings.tickRate);
    if (isHashed) this.#hashedTick = nextTick;
    const hash = isHashed ? authority.simulation.hash() : undefined;
    const record = { firstTick: this.#firstTick, frames: this.#frames, hash, notes: takeNotes() };
    this.#add({ bytes: this.#codec.encode({ kind: "frames", ...record }), isCheckpoint: false });
    this.#frames = [];
  }

  /** Writes the checkpoint that the log's latest segment has just started from. If the newer half is full, the older goes. */
  addCheckpoint({ seed, log }: Authority, code: string, notes: HostSnapshot): void {
    const { firstTick, checkpoint } = log.latest;
    this.#checkpointTick = this.#hashedTick = firstTick;
    this.#msUntilCheckpoint = Math.max(CHECKPOINT_MS, checkpoint.saved.length / SAVED_BYTES_PER_MS);
    if (this.needsCheckpoint) this.#dropRecords();
    const isFull = this.#half.bytes >= this.#halfBytes;
    const keepFromSeq = isFull ? this.#half.seq : this.#trim?.keepFromSeq;
    if (isFull) this.#half = { seq: this.#firstSeq + this.#records.length, bytes: 0 };
    this.#trim = { half: { ...this.#half }, keepFromSeq };
    const bytes = this.#codec.encode({ kind: "checkpoint", firstTick, code, seed, checkpoint, notes });
    this.#add({ bytes, isCheckpoint: true, code });
  }

  /** The store's log ends here, and what came between is gone. Outputs and waiters still wait for a commit. */
  restartAt(nextSeq: number): void {
    this.#firstSeq = nextSeq;
    this.needsCheckpoint = true;
  }

  /** Has these records take the place of the whole log, in one commit. A checkpoint must follow at once. */
  replaceLog(records: readonly Written[]): void {
    const seq = this.#firstSeq + this.#records.length;
    this.#half = { seq, bytes: 0 };
    this.#trim = { keepFromSeq: seq };
    for (const record of records) this.#add(record);
  }

  addOutput(output: Output): void {
    this.#outputs.push(output);
  }

  /** Calls back once all that has been added is durable. */
  whenDurable(waiter: (() => void) | undefined): void {
    if (waiter) this.#waiters.push(waiter);
  }

  /** If its commit fails, the next batch holds it again, with whatever came since. */
  takeBatch(): CommitBatch {
    const [records, outputs, trim] = [[...this.#records], [...this.#outputs], this.#trim];
    this.#taken = { records: records.length, outputs: outputs.length, waiters: this.#waiters.length, trim };
    return { firstSeq: this.#firstSeq, records, outputs, ...trim };
  }

  /** The last batch is durable. Returns how many records it had. */
  confirm(): number {
    const { records, outputs, waiters, trim } = this.#taken;
    this.#firstSeq += records;
    this.#records.splice(0, records);
    this.#outputs.splice(0, outputs);
    if (this.#trim === trim) this.#trim = undefined;
    for (const waiter of this.#waiters.splice(0, waiters)) waiter();
    return records;
  }

  #dropRecords(): void {
    this.needsCheckpoint = false;
    this.#records.length = 0;
    this.#half = { seq: this.#firstSeq, bytes: 0 };
    this.#trim = { keepFromSeq: this.#firstSeq };
  }

  #add(record: Written): void {
    this.#half.bytes += record.bytes.length;
    this.#records.push(record);
  }
}
