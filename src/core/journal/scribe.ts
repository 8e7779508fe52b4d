import type { CheckpointRecord, RecordCodec } from "./record.ts";

/** One record, ready for a store. */
export interface Written {
  readonly bytes: Uint8Array;
  readonly isCheckpoint: boolean;
  /** A checkpoint's: the hash of the bundle that a store must keep for as long as it keeps this. */
  readonly code?: string;
}

/** Gathers one room's frames and checkpoints into records, between commits. */
export class Scribe {
  readonly #codec: RecordCodec;
  #written: Written[] = [];
  #frames: Uint8Array[] = [];
  #firstTick = 0;

  constructor(codec: RecordCodec) {
    this.#codec = codec;
  }

  get hasFrames(): boolean {
    return this.#frames.length > 0;
  }

  addFrame(tick: number, bytes: Uint8Array): void {
    if (this.#frames.length === 0) this.#firstTick = tick;
    this.#frames.push(bytes);
  }

  /** Closes the frames gathered so far into a record. */
  endFrames(hash: number | undefined, notes: unknown): void {
    const bytes = this.#codec.encode({
      kind: "frames",
      firstTick: this.#firstTick,
      frames: this.#frames,
      hash,
      notes,
    });
    this.#written.push({ bytes, isCheckpoint: false });
    this.#frames = [];
  }

  addCheckpoint(record: Omit<CheckpointRecord, "kind">): void {
    const bytes = this.#codec.encode({ kind: "checkpoint", ...record });
    this.#written.push({ bytes, isCheckpoint: true, code: record.code });
  }

  take(): Written[] {
    const written = this.#written;
    this.#written = [];
    return written;
  }
}
