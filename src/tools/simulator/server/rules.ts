// What the sample games and the simulation agree on.

/** Slow, so that a minute of faults is cheap. */
export const TICK_RATE = 10;
export const MAX_PLAYERS = 4;

/** The kinds of entry in a game's log. */
export const [JOINED, LEFT, TIMED_OUT, NOTED, PRESSED] = [0, 1, 2, 3, 4];

export const [RANG, RANG_EARLY] = [20, 21];

/** Every third note sets a timer. The longest outlasts a room's stay in memory. */
export function timerDelayOf(note: number): number | undefined {
  if (note % 3 !== 0) return undefined;
  return note === 48 ? 45_000 : [0, 300, 1500, 4000, 9000][note % 5];
}

/** What a game writes down for each thing that it is told. Its state keeps them all. */
export interface LogEntry {
  readonly tick: number;
  readonly kind: number;
  /** The number of an account, or 0 for the server. */
  readonly account: number;
  /** A note or a press, each of which has a number of its own. */
  readonly value: number;
}

/** What a note asks of the game, beside logging, emitting and reporting it. */
export const [NOTHING, END, WHISPER, FLOOD] = [0, 1, 2, 3];

/** A `WHISPER` has the game send its sender this much in private, in each of these many ticks. */
export const WHISPER_BYTES = 1000;
export const WHISPER_TICKS = 3 * TICK_RATE;

/** A `FLOOD` makes more reports than a node hands over at once. */
export const FLOOD_REPORTS = 1050;

/** How one bundle of a sample game differs from the others. */
export interface Build {
  readonly version: number;
  readonly mode: "follow" | "predict" | "rollback";
  /** It plays the rooms that it makes, and throws on the state of any sound build. */
  readonly isIncompatible: boolean;
}

/** Eight digits that only this account may be sent. */
export function secretOf(account: number): number {
  return 71_000_000 + 104_729 * account;
}
