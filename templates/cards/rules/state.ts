import type { Opening } from "tickwork";
import { initShell, type Shell, type ShellOpts, seatOf } from "tickwork/lifecycle";
import type { Card, Suit } from "./cards.ts";

/** Cards need no more. */
export const TICK_RATE = 10;
export const HAND_SIZE = 6;
export const MAX_NAME_LENGTH = 14;
export const TURN_TICKS = 20 * TICK_RATE;
/** How long a player may be offline and stay in a hand with other people. */
export const GRACE_MS = 60_000;

// Without `takeover: false`, a stranger could sit down in an abandoned seat and read its hand.
export const SHELL: ShellOpts = { seats: 4, minPlayers: 2, gameoverTicks: 5 * TICK_RATE, takeover: false };

/** What everyone at a real table could see. */
export interface Table {
  /** The suit to follow: that of the top card, or the one named with an eight. */
  suit: Suit;
  /** The seat whose turn it is. */
  turn: number;
  /** Goes up with each turn. */
  turnNumber: number;
  direction: 1 | -1;
  turnEndsAt: number;
  /** The seat that played the top card, or -1 for the dealer. */
  playedBy: number;
}

/** How the last hand ended. */
export interface Result {
  winner: { id: string; name: string } | null;
  /** The chips that the winner got. */
  prize: number;
  /** It ended because players left. */
  isByDefault: boolean;
}

/** The name comes from the server's `authenticate` and the chips from the profile, so a client can make up neither. */
export interface Player {
  name: string;
  chips: number;
  isBot: boolean;
  isOnline: boolean;
}

/** What the room exchanges with the server. */
export interface Outside {
  profile: { chips: number };
}

export interface State {
  shell: Shell;
  table: Table;
  result: Result | null;
  /** Quick match made it. */
  isPublic: boolean;
  /** By id: those who are here, and those whose seat is kept. */
  players: Record<string, Player & { isHere: boolean }>;
  /** By seat; `null` where none has been dealt. */
  hands: (Card[] | null)[];
  /** Drawn from the end. */
  deck: Card[];
  /** The top card is last. */
  pile: Card[];
}

/** All that one peer is ever sent of the state. */
export interface View {
  shell: Shell;
  table: Table;
  result: Result | null;
  isPublic: boolean;
  /** The id of the peer whose view this is. */
  you: string;
  /** By seat. */
  players: (Player | null)[];
  /** -1 for a watcher. */
  seat: number;
  hand: Card[];
  handSizes: number[];
  deckSize: number;
  /** The last few cards played. */
  pile: Card[];
}

/** What the room emits. `"drew"` and `"refused"` go to one player alone. */
export type Notice =
  | { type: "took"; seat: number; count: number }
  | { type: "skipped"; seat: number }
  | { type: "drew"; cards: Card[] }
  | { type: "refused"; reason: string };

export function emptyTable(): Pick<State, "table" | "hands" | "deck" | "pile"> {
  return {
    table: { suit: "spades", turn: 0, turnNumber: 0, direction: 1, turnEndsAt: 0, playedBy: -1 },
    hands: Array(SHELL.seats).fill(null),
    deck: [],
    pile: [],
  };
}

export function initialState({ key }: Pick<Opening, "key">): State {
  const isPublic = key.startsWith("match-");
  return { shell: initShell(SHELL), result: null, isPublic, players: {}, ...emptyTable() };
}

/** Quick match asks for a table that is between hands, and has nobody at it who is offline. */
export function statusOf({ shell, players }: State): { isOpen: boolean } {
  return { isOpen: shell.phase === "gathering" && Object.values(players).every(({ isOnline }) => isOnline) };
}

/** Names what may be seen, rather than deleting what may not, so that a new secret is safe by default. */
export function viewFor(state: State, peerId: string): View {
  const { shell, table, result, isPublic, players, hands, deck, pile } = state;
  const seat = seatOf(shell, peerId);
  return {
    shell,
    table,
    result,
    isPublic,
    you: peerId,
    players: shell.seats.map(({ id }) => (id !== null && players[id]) || null),
    seat,
    hand: hands[seat] ?? [],
    handSizes: hands.map((hand) => hand?.length ?? 0),
    deckSize: deck.length,
    pile: pile.slice(-4),
  };
}
