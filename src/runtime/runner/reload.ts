import { TickworkError } from "../../core/errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Host } from "../../host/host.ts";
import { checkMigration, MigrationError, trialRoomOf } from "../../host/migration-check.ts";
import { type RecentPlay, recentPlayOf } from "../../host/recent-play.ts";
import { runWhole } from "../../host/sliced.ts";
import { labelOf } from "../rooms/room-key.ts";
import type { RoomName } from "../store.ts";
import type { Code } from "./bundle-cache.ts";
import type { HostedRoom } from "./hosted-room.ts";
import type { LocalRunner } from "./local-runner.ts";
import { storedPlay } from "./stored-play.ts";

/** The latest records of rooms' journals, by room id. A room's own memory may reach back only a tick. */
export type RecentLogs = ReadonlyMap<string, readonly Uint8Array[]>;

/**
 * Tries new code on each of a game's rooms, and returns what moves them all over. It throws if one that is on the
 * current code cannot go. One that is behind already only stays so.
 */
export function prepareReload(
  runner: LocalRunner,
  game: string,
  loaded: LoadedGame,
  logs: RecentLogs,
): () => void {
  const { guard, records, clock, owner } = runner.services;
  const { bundles } = runner.game(game);
  const next = bundles.open(loaded);
  function* recent({ id, host }: HostedRoom): Generator<RecentPlay> {
    yield* recentPlayOf(host.log);
    yield* storedPlay(logs.get(id) ?? [], host.code, records);
  }
  const moves = [...runner.rooms.values()].flatMap((room) => {
    if (room.name.game !== game || room.lifecycle.isParting) return [];
    const candidate = { game: next.game, describe: loaded.describe };
    try {
      runWhole(checkMigration(trialRoomOf(room.host, recent(room)), candidate, guard, labelOf(room.name)));
    } catch (thrown) {
      if (!(thrown instanceof MigrationError) || room.code === bundles.current) throw thrown;
      owner.notify(room.name, room.id, {
        kind: "error",
        text: `plays on with its old code. ${thrown.message}`,
      });
      return [];
    }
    return { room, migrate: prepareMigration(room.host, room.name, next) };
  });
  return () => {
    bundles.current = next;
    for (const { room, migrate } of moves) {
      migrate(clock.now());
      room.code = next;
      room.wake();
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
