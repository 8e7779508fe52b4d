import { TickworkError } from "../../core/errors.ts";
import { FrameDecoder } from "../../core/journal/frame-stream.ts";
import type { FramesRecord, RecordCodec } from "../../core/journal/record.ts";
import type { RecentPlay } from "../../host/recent-play.ts";

/** About five minutes of play. */
export const RECENT_RECORDS = 6000;

/** What a room's journal holds of its past, newest first, decoded only as far as it is read. `code` is what it runs now. */
export function* storedPlay(
  log: readonly Uint8Array[],
  code: string,
  codec: RecordCodec,
): Generator<RecentPlay> {
  let later: FramesRecord[] = [];
  try {
    for (const bytes of log.toReversed()) {
      const record = codec.decode(bytes);
      if (record.kind === "frames") {
        later.push(record);
        continue;
      }
      const { checkpoint, firstTick } = record;
      const decoder = new FrameDecoder(checkpoint.stream, firstTick);
      const frames = later.reverse().flatMap((each) => each.frames.map((frame) => decoder.decode(frame)));
      later = [];
      yield { saved: record.code === code ? checkpoint.saved : undefined, frames };
    }
  } catch (thrown) {
    // Damage before its last checkpoint does not keep a room from running.
    if (!(thrown instanceof TickworkError)) throw thrown;
  }
}
