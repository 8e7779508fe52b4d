import type { Ctx } from "tickwork";
import { type Card, FULL_DECK, fits, rankOf, shuffled, suitOf } from "./cards.ts";
import type { Move } from "./moves.ts";
import { endHand } from "./players.ts";
import { HAND_SIZE, type Notice, type Outside, SHELL, type State, TURN_TICKS } from "./state.ts";

export function startRound(state: State, ctx: Ctx): void {
  state.result = null;
  state.deck = shuffled(FULL_DECK, ctx.random);
  state.pile = state.deck.splice(-1);
  state.table.suit = suitOf(state.pile[0]);
  dealIn(state, ctx);
  state.table.turn = Math.floor(ctx.random() * SHELL.seats);
  passTurn(state, ctx);
}

/** Deals to each player who has no hand yet, so that one who comes late plays at once. */
export function dealIn(state: State, ctx: Ctx): void {
  state.shell.seats.forEach(({ id }, seat) => {
    if (id === null || state.hands[seat]) return;
    const hand: Card[] = [];
    if (drawInto(hand, HAND_SIZE, state, ctx).length > 0) state.hands[seat] = hand;
  });
}

/** Makes a move, or returns why it may not be made. */
export function makeMove(state: State, seat: number, move: Move, ctx: Ctx<Outside>): string | null {
  const { table, pile } = state;
  const hand = state.hands[seat];
  if (!hand || seat !== table.turn) return "It is not your turn";
  if (move.turnNumber !== table.turnNumber) return "That turn is over";
  if (move.type === "draw") {
    takeAndPass(state, 1, ctx);
    return null;
  }
  const { card } = move;
  if (!hand.includes(card)) return "You do not hold that card";
  if (!fits(card, pile[pile.length - 1], table.suit)) return "Match the suit or the rank";

  const rank = rankOf(card);
  pile.push(...hand.splice(hand.indexOf(card), 1));
  table.suit = (rank === "8" && move.suit) || suitOf(card);
  table.playedBy = seat;
  if (hand.length === 0) {
    endHand(state, seat, ctx);
    return null;
  }
  if (rank === "A") table.direction = table.direction === 1 ? -1 : 1;
  passTurn(state, ctx);
  if (rank === "2") takeAndPass(state, 2, ctx);
  if (rank === "Q") {
    ctx.emit({ type: "skipped", seat: table.turn } satisfies Notice);
    passTurn(state, ctx);
  }
  return null;
}

/** Keeps the game going when a player dawdles or has left. */
export function keepTime(state: State, ctx: Ctx): void {
  const { shell, table } = state;
  if (shell.seats[table.turn].abandoned) passTurn(state, ctx);
  else if (ctx.tick >= table.turnEndsAt) takeAndPass(state, 1, ctx);
}

function takeAndPass(state: State, count: number, ctx: Ctx): void {
  const seat = state.table.turn;
  const { id } = state.shell.seats[seat];
  const cards = drawInto(state.hands[seat] ?? [], count, state, ctx);
  ctx.emit({ type: "took", seat, count: cards.length } satisfies Notice);
  if (id !== null) ctx.emitTo(id, { type: "drew", cards } satisfies Notice);
  passTurn(state, ctx);
}

function drawInto(hand: Card[], count: number, state: State, ctx: Ctx): Card[] {
  if (state.deck.length < count)
    state.deck.unshift(...shuffled(state.pile.splice(0, state.pile.length - 1), ctx.random));
  const cards = state.deck.splice(-count);
  hand.push(...cards);
  hand.sort((a, b) => FULL_DECK.indexOf(a) - FULL_DECK.indexOf(b));
  return cards;
}

function passTurn({ shell, table, hands }: State, ctx: Ctx): void {
  for (let step = 0; step < SHELL.seats; step++) {
    table.turn = (table.turn + table.direction + SHELL.seats) % SHELL.seats;
    if (hands[table.turn] && !shell.seats[table.turn].abandoned) break;
  }
  table.turnNumber++;
  table.turnEndsAt = ctx.tick + TURN_TICKS;
}
