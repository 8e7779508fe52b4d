import type { SyncMode } from "../simulation/game.ts";
import type { Recording } from "./recording.ts";
import type { RecordedCode, RoomLabel } from "./replay-file.ts";

/** A stretch of a recording that one version of the game ran. */
export interface ReplayVersion {
  /** The hash of its bundle, as the file states it. */
  readonly hash: string;
  /** The name of its entry module. */
  readonly entry: string;
  readonly kind: "room" | "world";
  readonly sync: SyncMode;
  readonly tickRate: number;
  readonly firstTick: number;
  readonly lastTick: number;
}

/** One player's part in a recording. */
export interface ReplayPlayer {
  readonly id: string;
  /** The first and the last tick that it was there for. */
  readonly firstTick: number;
  readonly lastTick: number;
  /** How many reliable events it sent. */
  readonly events: number;
}

/** What a replay file says of itself. */
export interface ReplayInfo extends RoomLabel {
  /** The tick whose result is its first state: -1, unless the journal had dropped the room's oldest part. */
  readonly startTick: number;
  readonly lastTick: number;
  /** At normal speed. */
  readonly durationMs: number;
  /** In order; more than one if the code changed while the room ran. */
  readonly versions: readonly ReplayVersion[];
  /** In order of arrival. */
  readonly players: readonly ReplayPlayer[];
  /** Ticks that threw on the server, and that nobody runs. */
  readonly skippedTicks: number;
}

type Writable<Fields> = { -readonly [Name in keyof Fields]: Fields[Name] };

/** Reads every frame, and runs nothing. */
export function describeRecording(recording: Recording): ReplayInfo {
  const { game, key, roomId, startTick, lastTick, segments } = recording;
  const versions = versionsOf(recording);
  const durationMs = versions.reduce(
    (sum, version) => sum + ((version.lastTick + 1 - version.firstTick) * 1000) / version.tickRate,
    0,
  );
  const players = new Map<string, Writable<ReplayPlayer>>();
  const arrive = (id: string, firstTick: number): void => {
    players.set(id, { firstTick, events: 0, ...players.get(id), id, lastTick });
  };
  let skippedTicks = 0;
  for (const id of segments[0].present) arrive(id, startTick);
  for (const segment of segments) {
    for (const { tick, entries, skipped } of segment.frames()) {
      if (skipped) skippedTicks++;
      for (const { kind, id } of entries) {
        if (kind === "join") arrive(id, tick);
        const player = players.get(id);
        if (player && kind === "leave") player.lastTick = tick;
        if (player && kind === "event") player.events++;
      }
    }
  }
  return {
    game,
    key,
    roomId,
    startTick,
    lastTick,
    durationMs,
    versions,
    players: [...players.values()],
    skippedTicks,
  };
}

export function versionsOf({ segments, codes }: Recording): ReplayVersion[] {
  const versions: Writable<ReplayVersion>[] = [];
  for (const { code: hash, firstTick, endTick } of segments) {
    const { bundle, settings } = codes.get(hash) as RecordedCode;
    const { kind, sync, tickRate } = settings;
    const last = versions.at(-1);
    if (last?.hash === hash) last.lastTick = endTick - 1;
    else versions.push({ hash, entry: bundle.entry, kind, sync, tickRate, firstTick, lastTick: endTick - 1 });
  }
  return versions;
}
