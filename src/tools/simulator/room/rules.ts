/** What both sample games write down, and emit, for each thing that they are told. */
export interface LogEntry {
  readonly tick: number;
  readonly kind: number;
  /** A room's peer id, or a world's slot. */
  readonly who: string | number;
  /** The number that a player sent; 0 in other records. */
  readonly note: number;
}

export const [JOINED, LEFT, TIMED_OUT, NOTED] = [0, 1, 2, 3];

/** How many of the latest records a state holds. */
export const LOG_LENGTH = 128;

/** As a note or as a speed, it makes the tick throw after it has changed the state. */
export const POISON = -666;

/** As a note or as a speed, it counts as more work than a tick may do. */
export const SLOW = 77_777;

/** As a speed, it throws in a tick in which anybody leaves, as aiming at a ship that has gone might. */
export const AIMING = -555;

/** A player who last had this speed cannot leave: the first version of each game throws. */
export const STICKY = -444;

/** Slow, so that a few hundred ticks cover the timeouts. */
export const TICK_RATE = 20;
export const MAX_PLAYERS = 4;

/** How many things the crowded room has, on a line of that length, and how far along it a walker sees. */
export const [MOTES, SIGHT] = [40, 8];

/** Equal for equal records. */
export function keyOf({ tick, kind, who, note }: LogEntry): string {
  return `tick ${tick}: ${["join", "left", "timeout", `note ${note}`][kind]} of ${who}`;
}
