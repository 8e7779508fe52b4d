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

/** A leave for another room; a request or a transfer, and a reply, with their ids as numbers; a transfer's note, arriving. */
export const [MOVED, ASKED, SENT_ON, REPLIED, ARRIVED] = [30, 31, 32, 33, 34];
export const [LOCKED, UNLOCKED] = [40, 41];
/** By a world's `reason`. */
export const LEAVES = [LEFT, TIMED_OUT, MOVED];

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
export const [NOTHING, END, WHISPER, FLOOD, ASK, GO, LOCK, UNLOCK] = [0, 1, 2, 3, 4, 5, 6, 7];

/** The game whose hooks fail. The other's always work. */
export const [MAIN_GAME, SIDE_GAME] = ["main", "side"];

/** Where a `GO` sends its player. It may be where the player is. */
export function portalOf(note: number): { key: string; game: string; data: { via: number } } {
  return {
    key: ["a", "b", "c"][note % 3],
    game: note % 4 === 0 ? SIDE_GAME : MAIN_GAME,
    data: { via: note },
  };
}

/** What a new profile has. */
export const FIRST_GOLD = 1000;

/** With profiles, a player drops a coin on its room's floor with each note, and as it leaves. */
export function coinsDroppedIn(log: readonly LogEntry[]): LogEntry[] {
  return log.filter(({ kind, account }) => account !== 0 && (kind === NOTED || LEAVES.includes(kind)));
}

/** A `WHISPER` has the game send its sender this much in private, in each of these many ticks. */
export const WHISPER_BYTES = 1000;
export const WHISPER_TICKS = 3 * TICK_RATE;

/** A `FLOOD` makes more reports than a node hands over at once. */
export const FLOOD_REPORTS = 1050;

/** How one bundle of a sample game differs from the others. */
export interface Build {
  readonly version: number;
  readonly mode: "follow" | "predict" | "rollback";
  readonly hasProfiles: boolean;
  /** It plays the rooms that it makes, and throws on the state of any sound build. */
  readonly isIncompatible: boolean;
}

/** Eight digits that only this account may be sent. */
export function secretOf(account: number): number {
  return 71_000_000 + 104_729 * account;
}
