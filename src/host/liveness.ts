import { QUIET_FOLLOWING_MS, SILENCE_MS } from "../core/protocol/limits.ts";
import { PING_INTERVAL_MS } from "./broadcaster.ts";
import type { Channel } from "./channel.ts";
import type { Peer } from "./peer.ts";
import type { HostNotes } from "./resumption.ts";

/** A longer gap between ticks is the server's own stall. */
const STALL_MS = 1000;

/** The players of a resumed room who have yet to return. */
export function absentAmong(players: Iterable<Peer>): HostNotes["absent"] {
  return [...players].flatMap(({ id, undoneAfterTick }) =>
    undoneAfterTick === undefined ? [] : [[id, undoneAfterTick] as const],
  );
}

/** If a tick is so late that the server has stalled, that time counts neither as silence nor as grace time. */
export function forgiveStall(peer: Peer, lateMs: number, nowMs: number): void {
  if (lateMs <= STALL_MS) return;
  peer.droppedAtMs = Math.min(nowMs, peer.droppedAtMs + lateMs);
  if (peer.channel) peer.channel.heardAtMs = Math.min(nowMs, peer.channel.heardAtMs + lateMs);
}

/** When a link was last good, if it has been silent for too long since. */
export function silentSinceMs(channel: Channel, nowMs: number): number | undefined {
  const sinceMs = goodUntilMs(channel);
  return nowMs - sinceMs > SILENCE_MS ? sinceMs : undefined;
}

/** A link that has been heard may be good until its next pong is due, which on a quiet one is later. */
function goodUntilMs(channel: Channel): number {
  const { heardAtMs } = channel;
  return Math.max(
    heardAtMs + PING_INTERVAL_MS,
    channel.owesSinceMs ?? heardAtMs + QUIET_FOLLOWING_MS + PING_INTERVAL_MS,
  );
}
