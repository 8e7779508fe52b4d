import { ByteReader } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";

/** A place from which a game can go on: where a stretch of log starts, and what a late joiner loads. */
export interface Checkpoint {
  /** From `Simulation.save`. */
  readonly saved: Uint8Array;
  /** From `FrameEncoder.snapshot`. */
  readonly stream: Uint8Array;
}

export function encodeCheckpoint({ saved, stream }: Checkpoint): Uint8Array {
  return new ByteWriter(saved.length + stream.length + 8).bytes(stream).raw(saved).take();
}

export function decodeCheckpoint(bytes: Uint8Array): Checkpoint {
  const reader = new ByteReader(bytes);
  return { stream: reader.bytes(), saved: reader.rest() };
}
