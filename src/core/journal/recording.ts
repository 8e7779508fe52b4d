import { TickworkError } from "../errors.ts";
import type { Frame } from "../simulation/frame.ts";
import type { Seed } from "../simulation/game.ts";
import { countTicks, FrameDecoder } from "./frame-stream.ts";
import { type CheckpointRecord, type FramesRecord, RecordCodec } from "./record.ts";
import { damaged, decodeReplayFile, type RecordedCode, type RoomLabel } from "./replay-file.ts";

/** A saved state and the frames that follow it, which only one version of the code may run. */
export interface ReplaySegment {
  /** The hash of that code's bundle. */
  readonly code: string;
  readonly seed: Seed;
  readonly saved: Uint8Array;
  /** The players that the game had at its start. */
  readonly present: readonly string[];
  /** Those that were pending at its start. */
  readonly timers?: readonly (readonly [name: string, atMs: number])[];
  readonly firstTick: number;
  /** The tick after its last frame. */
  readonly endTick: number;
  /** The hash that the server's state had after some of its ticks. */
  readonly hashes: ReadonlyMap<number, number>;
  /** Decoded anew on each call. */
  frames(): readonly Frame[];
}

/** A replay file, read and checked. Making one runs none of its code. */
export interface Recording extends RoomLabel {
  /** One or more, each starting where the one before ends. */
  readonly segments: readonly ReplaySegment[];
  /** What its segments need, by hash, oldest first. */
  readonly codes: ReadonlyMap<string, RecordedCode>;
  /** The tick whose result is its first state: -1, unless the journal had dropped the room's oldest part. */
  readonly startTick: number;
  readonly lastTick: number;
}

/** Throws `"not-a-replay"`, `"truncated"`, `"damaged"` or `"newer-format"`. */
export function readRecording(bytes: Uint8Array): Recording {
  return reading(() => {
    const { manifest, records } = decodeReplayFile(bytes);
    const segments = readSegments(records);
    const carried = new Map(manifest.codes.map((code) => [code.bundle.hash, code]));
    const codes = new Map(segments.map(({ code }) => [code, checkCode(code, carried.get(code))]));
    const [game, key, roomId] = [manifest.game, manifest.key, manifest.roomId].map((text) =>
      text?.toString(),
    );
    const [startTick, lastTick] = [segments[0].firstTick - 1, segments[segments.length - 1].endTick - 1];
    return { game, key, roomId, segments, codes, startTick, lastTick };
  });
}

/** A checksum is no signature: whatever else is wrong inside a file still gets a plain error. */
function reading<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof TickworkError && cause.code !== "malformed") throw cause;
    throw damaged("its contents are not what Tickwork writes", cause);
  }
}

export function readSegments(records: readonly Uint8Array[]): ReplaySegment[] {
  const codec = new RecordCodec();
  const groups: { readonly start: CheckpointRecord; readonly rest: FramesRecord[] }[] = [];
  let nextTick: number | undefined;
  for (const bytes of records) {
    const record = codec.decode(bytes);
    if (nextTick !== undefined && record.firstTick !== nextTick)
      throw damaged(`tick ${record.firstTick} comes where tick ${nextTick} should`);
    nextTick = record.firstTick + (record.kind === "frames" ? countTicks(record.frames) : 0);
    if (record.kind === "checkpoint") groups.push({ start: record, rest: [] });
    else groups[groups.length - 1].rest.push(record);
  }
  if (groups.length === 0) throw damaged("it has no checkpoint");
  // A restart or a deploy leaves checkpoints with no tick between them.
  const played = groups.filter(({ rest }) => rest.length > 0);
  return (played.length > 0 ? played : groups.slice(-1)).map(({ start, rest }) => segmentOf(start, rest));
}

function segmentOf(start: CheckpointRecord, rest: readonly FramesRecord[]): ReplaySegment {
  const { code, seed, firstTick, checkpoint, notes } = start;
  const encoded = rest.flatMap(({ frames }) => frames);
  const hashes = new Map<number, number>();
  for (const { firstTick, frames, hash } of rest)
    if (hash !== undefined) hashes.set(firstTick + countTicks(frames) - 1, hash);
  const { present, timers } = notes as Pick<ReplaySegment, "present" | "timers">;
  return {
    code,
    seed,
    saved: checkpoint.saved,
    present: present.map(String),
    timers,
    firstTick,
    endTick: firstTick + countTicks(encoded),
    hashes,
    frames: () =>
      reading(() => {
        const decoder = new FrameDecoder(checkpoint.stream, firstTick);
        return encoded.map((bytes) => decoder.decode(bytes));
      }),
  };
}

function checkCode(hash: string, code: RecordedCode | undefined): RecordedCode {
  if (!code) throw damaged("it lacks some of the code that wrote it");
  const { bundle, settings } = code;
  const isText = [bundle.code, bundle.map, bundle.entry].every((text) => typeof text === "string");
  if (isText && /^[\da-f]+$/.test(hash) && Number.isFinite(settings.tickRate) && settings.tickRate > 0)
    return code;
  throw damaged("its code is not a game's bundle");
}
