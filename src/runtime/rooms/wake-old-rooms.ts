import { FrameDecoder } from "../../core/journal/frame-stream.ts";
import { RecordCodec } from "../../core/journal/record.ts";
import type { HostSnapshot } from "../../host/resumption.ts";
import { repeat } from "../timers.ts";
import { checkCapacity } from "./capacity.ts";
import type { GameRooms } from "./game-rooms.ts";
import { LASTING_MS } from "./seat-entries.ts";
import type { Services } from "./services.ts";

/** It has an entry for each game whose rooms have been looked through. */
const NAMESPACE = "woken";
const PAUSE_MS = 1000;

/**
 * Format 1 gave a room with players in it no time to wake, so their grace would never run out. This opens each such
 * room of a game, once for a store, unless the result is called first.
 */
export function wakeOldRooms(
  rooms: GameRooms,
  games: ReadonlyMap<string, GameRooms>,
  services: Services,
): () => void {
  const { clock, limits, node } = services;
  const records = new RecordCodec();
  const game = rooms.name;
  // Any of these may be of the old release, and leave such rooms behind when it goes.
  const elders = new Set(node.nodes.map(({ id }) => id).filter((id) => id !== node.id));
  let eldersAtLastLook: number | undefined;
  return repeat(clock, PAUSE_MS, async (stop) => {
    const living = node.nodes.filter(({ id }) => elders.has(id)).length;
    if (living === eldersAtLastLook) return;
    if ((await node.store.readEntries(NAMESPACE, game)).length === 0) {
      let isWhole = true;
      for (const key of await node.store.keys(game)) {
        if (node.isDraining) return;
        if ((await node.store.locate({ game, key }))?.owner) continue;
        const log = (await node.store.readLog({ game, key })) ?? [];
        // What fails is logged when it is opened, and looked at again by the next process.
        if (mayHavePlayers(log, records))
          await rooms.open(key, undefined, () => checkCapacity(games, limits)).catch(() => (isWhole = false));
      }
      eldersAtLastLook = living;
      if (living > 0) return;
      // So that the rooms' own times to wake are durable first.
      await node.flush();
      if (!isWhole || node.failure) return stop();
    }
    await node.store.compareAndSet([[{ namespace: NAMESPACE, id: game, json: "true", forMs: LASTING_MS }]]);
    stop();
  });
}

/** Reads a log back to its last checkpoint, and runs no game code. */
function mayHavePlayers(log: readonly Uint8Array[], codec: RecordCodec): boolean {
  let frames: Uint8Array[] = [];
  try {
    for (const bytes of log.toReversed()) {
      const record = codec.decode(bytes);
      if (record.kind === "frames") {
        frames = [...record.frames, ...frames];
        continue;
      }
      const decoder = new FrameDecoder(record.checkpoint.stream, record.firstTick);
      const present = new Set((record.notes as HostSnapshot).present);
      for (const { kind, id } of frames.flatMap((frame) => decoder.decode(frame).entries)) {
        if (kind === "join") present.add(id);
        if (kind === "leave") present.delete(id);
      }
      return present.size > 0;
    }
  } catch {
    // Opening it names the damage.
  }
  return log.length > 0;
}
