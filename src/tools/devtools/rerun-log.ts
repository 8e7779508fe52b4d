import { countTicks, FrameEncoder, withRejected } from "../../core/journal/frame-stream.ts";
import { type CheckpointRecord, RecordCodec, type Written } from "../../core/journal/record.ts";
import type { Frame } from "../../core/simulation/frame.ts";
import type { Seed } from "../../core/simulation/game.ts";

/** Writes a rerun in the journal's own records, so that it can be played, and can take the place of what was recorded. */
export class RerunLog {
  readonly records: Written[] = [];
  readonly #codec = new RecordCodec();
  readonly #encoder = new FrameEncoder();

  constructor(
    private readonly code: string,
    private readonly seed: Seed,
  ) {}

  addCheckpoint(firstTick: number, saved: Uint8Array, notes: CheckpointRecord["notes"]): void {
    const { code, seed } = this;
    const checkpoint = { saved, stream: this.#encoder.snapshot() };
    const bytes = this.#codec.encode({ kind: "checkpoint", firstTick, code, seed, checkpoint, notes });
    this.records.push({ bytes, isCheckpoint: true, code });
  }

  /** `hash`: of the state after the last of them. */
  addFrames(played: readonly Frame[], hash: number): void {
    const frames = played.map((frame) => withRejected(this.#encoder.encode(frame), frame));
    const bytes = this.#codec.encode({ kind: "frames", firstTick: played[0].tick, hash, frames });
    this.records.push({ bytes, isCheckpoint: false });
  }
}

/** A journal's records, cut off after a tick. */
export function recordsThrough(records: readonly Uint8Array[], lastTick: number): Written[] {
  const codec = new RecordCodec();
  return records.flatMap((bytes): Written | Written[] => {
    const record = codec.decode(bytes);
    const ticks = lastTick + 1 - record.firstTick;
    if (ticks <= 0) return [];
    if (record.kind === "checkpoint") return { bytes, isCheckpoint: true, code: record.code };
    if (countTicks(record.frames) <= ticks) return { bytes, isCheckpoint: false };
    const frames = firstTicksOf(record.frames, ticks);
    return { bytes: codec.encode({ ...record, frames, hash: undefined }), isCheckpoint: false };
  });
}

function firstTicksOf(frames: readonly Uint8Array[], ticks: number): Uint8Array[] {
  const kept: Uint8Array[] = [];
  for (let left = ticks; left > 0; ) {
    const frame = frames[kept.length];
    const length = countTicks([frame]);
    // Only a sleep is longer than a tick.
    kept.push(
      length <= left
        ? frame
        : new FrameEncoder().encode({ tick: 0, entries: [], skipped: false, slept: left }),
    );
    left -= length;
  }
  return kept;
}
