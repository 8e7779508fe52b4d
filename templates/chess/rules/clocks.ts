const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

export interface Clock {
  readonly name: string;
  readonly detail: string;
  readonly startMs: number;
  /** Added after each move. Without it, each move has the whole time again. */
  readonly incrementMs?: number;
}

export type ClockId = "bullet" | "blitz" | "rapid" | "days";

export const CLOCKS: Readonly<Record<ClockId, Clock>> = {
  bullet: { name: "Bullet", detail: "1 min", startMs: MINUTE, incrementMs: 0 },
  blitz: { name: "Blitz", detail: "3 min + 2 s", startMs: 3 * MINUTE, incrementMs: 2000 },
  rapid: { name: "Rapid", detail: "10 min", startMs: 10 * MINUTE, incrementMs: 0 },
  days: { name: "Daily", detail: "3 days a move", startMs: 3 * DAY },
};

/** Whether its players are expected to go away between moves. */
export function isDaily(clock: ClockId): boolean {
  return CLOCKS[clock].incrementMs === undefined;
}

/** What a player has for its next move, given what was left as it made this one. */
export function timeAfterMove(clock: ClockId, leftMs: number): number {
  const { startMs, incrementMs } = CLOCKS[clock];
  return incrementMs === undefined ? startMs : leftMs + incrementMs;
}

/** How long a game waits for its second player. */
export function invitationMs(clock: ClockId): number {
  return isDaily(clock) ? 7 * DAY : 60 * MINUTE;
}
