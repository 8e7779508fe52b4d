import { TickworkError } from "../../core/errors.ts";
import type { Host } from "../../host/host.ts";
import { checkMigration, MigrationError, trialRoomOf } from "../../host/migration-check.ts";
import { type RecentPlay, recentPlayOf } from "../../host/recent-play.ts";
import { type LiveRoom, labelOf } from "../rooms/live-room.ts";
import type { Services } from "../rooms/services.ts";
import type { RoomName } from "../store.ts";
import type { Code } from "./bundle-cache.ts";
import { RECENT_RECORDS, storedPlay } from "./stored-play.ts";

/** The latest records of rooms' journals, by room id. A room's own memory may reach back only a tick. */
export type RecentLogs = ReadonlyMap<string, readonly Uint8Array[]>;

export async function readRecentLogs(rooms: Iterable<LiveRoom>, { node }: Services): Promise<RecentLogs> {
  await node.sync();
  const logs = new Map<string, Uint8Array[]>();
  for (const { id } of [...rooms]) logs.set(id, (await node.store.readLog(id, RECENT_RECORDS)) ?? []);
  return logs;
}

/**
 * Tries `next` on each room, and returns what moves them all over. It throws if one that is on `current` cannot go.
 * One that is behind already only stays so.
 */
export function prepareRooms(
  rooms: readonly LiveRoom[],
  { current, next }: { readonly current: Code; readonly next: Code },
  logs: RecentLogs,
  { guard, records, clock, scheduler, logger }: Services,
): () => void {
  function* recent({ id, host }: LiveRoom): Generator<RecentPlay> {
    yield* recentPlayOf(host.log);
    yield* storedPlay(logs.get(id) ?? [], host.code, records);
  }
  const moves = rooms.flatMap((room) => {
    const candidate = { game: next.game, describe: next.loaded.describe };
    try {
      checkMigration(trialRoomOf(room.host, recent(room)), candidate, guard, labelOf(room.name));
    } catch (thrown) {
      if (!(thrown instanceof MigrationError) || room.code === current) throw thrown;
      logger.warn(`${labelOf(room.name)} plays on with its old code. ${thrown.message}`);
      return [];
    }
    return { room, migrate: prepareMigration(room.host, room.name, next) };
  });
  return () => {
    for (const { room, migrate } of moves) {
      migrate(clock.now());
      room.code = next;
      scheduler.wake(room.host);
    }
  };
}

/** `Host.prepareReload`, with the room's name in what it throws. */
export function prepareMigration(
  host: Host,
  name: RoomName,
  { game, loaded }: Code,
): (nowMs: number) => void {
  try {
    return host.prepareReload(game, loaded.bundle.hash);
  } catch (cause) {
    const message = `The state of ${labelOf(name)} cannot be carried over: ${loaded.describe(cause)}`;
    throw new TickworkError("migration-failed", message, { cause });
  }
}
