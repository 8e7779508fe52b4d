import { TickworkError } from "../../core/errors.ts";
import { RecordCodec } from "../../core/journal/record.ts";
import { encodeReplayFile, type RecordedCode } from "../../core/journal/replay-file.ts";
import type { ClusterNode } from "../cluster/node.ts";
import { labelOf } from "../rooms/room-key.ts";
import { readStoredBundle } from "../rooms/stored-bundle.ts";
import type { RoomName, Store } from "../store.ts";

/** A room by its id, or the latest to have had a name. Beside an id, the name is only its label. */
export type RoomAddress = (RoomName & { readonly id?: string }) | string;

/** A room's journal and all the code that wrote it, as a replay file. Throws `"no-such-room"`. */
export async function exportRecording(store: Store, room: RoomAddress): Promise<Uint8Array<ArrayBuffer>> {
  const records = await store.readLog(typeof room === "string" ? room : (room.id ?? room));
  if (!records?.length) {
    const label = typeof room === "string" ? `room with the id ${JSON.stringify(room)}` : labelOf(room);
    throw new TickworkError(
      "no-such-room",
      `The journal has no ${label}. An ended room is kept for 7 days, or until newer ones need its share of limits.replayBytes.`,
    );
  }
  const codec = new RecordCodec();
  const hashes = new Set<string>();
  for (const bytes of records) {
    const record = codec.decode(bytes);
    if (record.kind === "checkpoint") hashes.add(record.code);
  }
  const codes = await Promise.all([...hashes].map((hash) => readCode(store, hash)));
  const label = typeof room === "string" ? { roomId: room } : { game: room.game, key: room.key };
  return encodeReplayFile({ manifest: { ...label, codes }, records });
}

/** The same from a running server, up to this moment if the room is on this node. */
export async function exportLive(node: ClusterNode, room: RoomAddress): Promise<Uint8Array<ArrayBuffer>> {
  await node.flush();
  return exportRecording(node.store, room);
}

/** A name for a room's replay that is safe in a header and on any file system. */
export function replayFileName(room: RoomAddress): string {
  const name = typeof room === "string" ? room : `${room.game}-${room.key}`;
  return `${name.replace(/[^\w-]+/g, "_").slice(0, 100)}.replay`;
}

async function readCode(store: Store, hash: string): Promise<RecordedCode> {
  const stored = await readStoredBundle(store, hash);
  if (stored) return { bundle: stored.bundle, settings: stored.settings };
  throw new TickworkError(
    "damaged",
    `The store has lost the code (${hash}) that ran this room. Restore it from a backup.`,
  );
}
