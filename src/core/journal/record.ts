/*
 * What journals and replay files are made of. A record is
 *
 *   byte     format version
 *   4 bytes  checksum of all that follows, little-endian
 *   byte     kind: 0 checkpoint, 1 frames
 *   uint     the first tick that it leads into, or holds
 *   string   the host's notes as JSON; empty for none
 *
 * and then, for a checkpoint, the bundle's hash (string), the seed (bytes) and the checkpoint (the rest);
 * for frames, the hash of the state after the last of them plus one (uint; 0 for none), and each frame (bytes).
 */
import { ByteReader } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import { TickworkError } from "../errors.ts";
import { WordHasher } from "../math/word-hasher.ts";
import type { Seed } from "../simulation/game.ts";
import { type Checkpoint, decodeCheckpoint, encodeCheckpoint } from "./checkpoint.ts";

/**
 * Stored data depends on it: the layout above, the frame stream and its codec, saves, and state hashes.
 * Format 2 only adds to the frame stream, so a record of format 1 is read as it is.
 */
export const FORMAT_VERSION = 2;
const HEADER_BYTES = 5;
const MOST_LOOPED_BYTES = 64;

export interface CheckpointRecord {
  readonly kind: "checkpoint";
  readonly firstTick: number;
  readonly notes?: unknown;
  /** The hash of the bundle that saved it, which alone may run the frames that follow. */
  readonly code: string;
  readonly seed: Seed;
  readonly checkpoint: Checkpoint;
}

export interface FramesRecord {
  readonly kind: "frames";
  readonly firstTick: number;
  readonly notes?: unknown;
  readonly hash?: number;
  readonly frames: readonly Uint8Array[];
}

export type JournalRecord = CheckpointRecord | FramesRecord;

/** One record, ready for a store. */
export interface Written {
  readonly bytes: Uint8Array;
  readonly isCheckpoint: boolean;
  /** A checkpoint's: the hash of the bundle that a store must keep for as long as it keeps this. */
  readonly code?: string;
}

/** Writes and reads records, with scratch space that it keeps between them. */
export class RecordCodec {
  readonly #hasher = new WordHasher();
  readonly #writer = new ByteWriter(256);
  readonly #words = new Int32Array(1024);
  readonly #wordBytes = new Uint8Array(this.#words.buffer);

  encode(record: JournalRecord): Uint8Array {
    // A checkpoint would leave the shared writer at its own size.
    const writer = record.kind === "frames" ? this.#writer : new ByteWriter();
    writer.byte(FORMAT_VERSION).byte(0).byte(0).byte(0).byte(0);
    writer.byte(record.kind === "checkpoint" ? 0 : 1).uint(record.firstTick);
    if (record.notes === undefined) writer.uint(0);
    else writer.string(JSON.stringify(record.notes));
    if (record.kind === "checkpoint") {
      writer.string(record.code).bytes(record.seed).raw(encodeCheckpoint(record.checkpoint));
    } else {
      writer.uint(record.hash === undefined ? 0 : record.hash + 1);
      for (const frame of record.frames) writer.bytes(frame);
    }
    const bytes = writer.take();
    const checksum = this.#checksum(bytes);
    for (let at = 0; at < 4; at++) bytes[1 + at] = checksum >>> (8 * at);
    return bytes;
  }

  /** Throws `"damaged"`, or `"newer-format"`. */
  decode(bytes: Uint8Array): JournalRecord {
    const stored = (bytes[1] | (bytes[2] << 8) | (bytes[3] << 16) | (bytes[4] << 24)) >>> 0;
    if (bytes.length <= HEADER_BYTES || bytes[0] === 0 || stored !== this.#checksum(bytes)) {
      throw new TickworkError(
        "damaged",
        "A record does not match its checksum: the data is damaged. Restore it from a backup.",
      );
    }
    if (bytes[0] > FORMAT_VERSION) {
      throw new TickworkError(
        "newer-format",
        `A record has format ${bytes[0]}, and this Tickwork reads up to ${FORMAT_VERSION}. Upgrade Tickwork.`,
      );
    }
    const reader = new ByteReader(bytes.subarray(HEADER_BYTES));
    const isCheckpoint = reader.byte() === 0;
    const firstTick = reader.uint();
    const notesJson = reader.string();
    const notes: unknown = notesJson === "" ? undefined : JSON.parse(notesJson);
    if (isCheckpoint) {
      const [code, seed] = [reader.string(), Uint8Array.from(reader.bytes())];
      return {
        kind: "checkpoint",
        firstTick,
        notes,
        code,
        seed,
        checkpoint: decodeCheckpoint(reader.rest()),
      };
    }
    const hashPlusOne = reader.uint();
    const frames: Uint8Array[] = [];
    while (!reader.done) frames.push(reader.bytes());
    return {
      kind: "frames",
      firstTick,
      notes,
      hash: hashPlusOne === 0 ? undefined : hashPlusOne - 1,
      frames,
    };
  }

  /** Covers the version too, so that a damaged version byte is not taken for a newer format. */
  #checksum(record: Uint8Array): number {
    const hasher = this.#hasher.reset().word(record[0]).word(record.length);
    for (let start = HEADER_BYTES; start < record.length; start += this.#wordBytes.length) {
      const length = Math.min(record.length - start, this.#wordBytes.length);
      const count = Math.ceil(length / 4);
      this.#words[count - 1] = 0;
      // A view of a small array would move it out of the heap, into a buffer of its own.
      if (length > MOST_LOOPED_BYTES) this.#wordBytes.set(record.subarray(start, start + length));
      else for (let at = 0; at < length; at++) this.#wordBytes[at] = record[start + at];
      hasher.words(this.#words, 0, count);
    }
    return hasher.digest();
  }
}
