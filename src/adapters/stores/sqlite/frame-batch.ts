import { ByteWriter } from "../../../core/codec/byte-writer.ts";
import type { RoomWrite } from "../../../runtime/store.ts";

/** Records of many rooms in two values, which cross to SQLite's thread and into it far faster than an object each. */
export interface FrameBatch {
  readonly count: number;
  /** A JSON list with `[room id, epoch, seq, offset in bytes, length]` for each. */
  readonly index: string;
  readonly bytes: Uint8Array;
}

/** Nearly every write is frames alone. This packs those, and leaves the others as they are. */
export function batchFrames(writes: readonly RoomWrite[]): [others: RoomWrite[], batch: FrameBatch] {
  const others: RoomWrite[] = [];
  const index: (string | number)[][] = [];
  const writer = new ByteWriter(128 * writes.length);
  for (const write of writes) {
    const { id, epoch, firstSeq, records } = write;
    const hasOnlyFrames =
      Object.keys(write).length === 4 && records.length > 0 && !records.some((record) => record.isCheckpoint);
    if (!hasOnlyFrames) others.push(write);
    else {
      for (const [at, { bytes }] of records.entries()) {
        index.push([id, epoch, firstSeq + at, writer.length, bytes.length]);
        writer.raw(bytes);
      }
    }
  }
  return [others, { count: index.length, index: JSON.stringify(index), bytes: writer.take() }];
}
