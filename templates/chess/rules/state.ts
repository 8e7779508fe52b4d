import { type Color, DEFAULT_POSITION } from "chess.js";
import type { Opening } from "tickwork";
import { CLOCKS, type ClockId, isDaily } from "./clocks.ts";

export const MAX_NAME_LENGTH = 20;
export const FIRST_RATING = 1200;
export const COLORS = ["w", "b"] as const;

/** What `authenticate` vouches for, as `join.data`. */
export interface Account {
  readonly name: string;
  readonly rating: number;
  /** The key of the player's inbox. It is a secret, so `viewFor` leaves it out. */
  readonly inbox: string;
}

export interface Seat extends Account {
  /** `null` for the computer. */
  readonly id: string | null;
  isOnline: boolean;
  /** As of `turnStartedAtMs`. */
  leftMs: number;
}

export type Draw = "stalemate" | "repetition" | "fifty-moves" | "material" | "agreement";

export interface Result {
  readonly winner: Color | null;
  readonly reason: "checkmate" | "time" | "resignation" | "aborted" | Draw;
  /** What White's rating gains and Black's loses; `null` if the game is not rated. */
  readonly whiteGain: number | null;
}

export interface State {
  readonly clock: ClockId;
  phase: "waiting" | "playing" | "over";
  seats: Partial<Record<Color, Seat>>;
  fen: string;
  /** In standard algebraic notation. */
  moves: string[];
  /** Those since the last capture or pawn move, which are all that can come again. */
  positions: string[];
  turnStartedAtMs: number;
  drawOffer: Color | null;
  result: Result | null;
}

export interface Options {
  readonly clock: ClockId;
}

/** `ply` is the number of moves that its sender saw, so that a late move cannot land in another position. */
export type Action =
  | { type: "move"; ply: number; from: string; to: string; promotion?: string }
  | { type: "draw" | "decline" | "resign" | "computer" };

export type ShownSeat = Omit<Seat, "id" | "inbox"> & { readonly isComputer: boolean };

export interface View extends Omit<State, "seats" | "positions"> {
  readonly seats: Partial<Record<Color, ShownSeat>>;
  /** `null` for a spectator. */
  readonly you: Color | null;
}

/** What a lobby shows of a game. */
export interface Status {
  /** `"away"`: it waits, but its host is not there to play a game of minutes. */
  readonly phase: State["phase"] | "away";
  readonly players: readonly { readonly name: string; readonly rating: number }[];
  readonly fen: string;
}

export function initialState({ options }: Opening<Options>): State {
  return {
    // The doctor and tests make rooms with no options.
    clock: options?.clock ?? "blitz",
    phase: "waiting",
    seats: {},
    fen: DEFAULT_POSITION,
    moves: [],
    positions: [positionIn(DEFAULT_POSITION)],
    turnStartedAtMs: 0,
    drawOffer: null,
    result: null,
  };
}

export function newSeat({ clock }: State, id: string | null, account?: Partial<Account>): Seat {
  const { name = "Guest", rating = FIRST_RATING, inbox = "" } = account ?? {};
  return { id, name, rating, inbox, isOnline: true, leftMs: CLOCKS[clock].startMs };
}

export function viewFor({ seats, positions, ...shown }: State, id: string): View {
  const shownSeats: View["seats"] = {};
  for (const color of COLORS) {
    const seat = seats[color];
    if (!seat) continue;
    const { name, rating, isOnline, leftMs } = seat;
    shownSeats[color] = { name, rating, isOnline, leftMs, isComputer: seat.id === null };
  }
  return { ...shown, seats: shownSeats, you: colorOf(seats, id) };
}

export function statusOf({ phase, clock, seats, fen }: State): Status {
  const seated = COLORS.flatMap((color) => seats[color] ?? []);
  const isAway = phase === "waiting" && !isDaily(clock) && seated.some(({ isOnline }) => !isOnline);
  return {
    phase: isAway ? "away" : phase,
    players: seated.map(({ name, rating }) => ({ name, rating })),
    fen,
  };
}

export function colorOf(seats: State["seats"], id: string): Color | null {
  return COLORS.find((color) => seats[color]?.id === id) ?? null;
}

export function turnOf({ moves }: Pick<State, "moves">): Color {
  return moves.length % 2 === 0 ? "w" : "b";
}

export function other(color: Color): Color {
  return color === "w" ? "b" : "w";
}

/** A FEN without its move counters. */
export function positionIn(fen: string): string {
  return fen.split(" ").slice(0, 4).join(" ");
}
