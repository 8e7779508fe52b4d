import type { Color } from "chess.js";
import type { Ctx, Room } from "tickwork";
import { invitationMs } from "./rules/clocks.ts";
import { chooseMove } from "./rules/computer.ts";
import { report } from "./rules/news.ts";
import { dropFlag, finish, makeMove, startTurn } from "./rules/play.ts";
import {
  type Account,
  type Action,
  COLORS,
  colorOf,
  initialState,
  newSeat,
  other,
  type Seat,
  type State,
  statusOf,
  turnOf,
  viewFor,
} from "./rules/state.ts";

// A finished game's room is never ended. It leaves memory, and its link wakes it again.
export default {
  maxPeers: 2,
  init: initialState,
  view: viewFor,
  listing: statusOf,

  tick(state, inputs, ctx) {
    for (const color of COLORS) {
      const seat = state.seats[color];
      if (seat?.id) seat.isOnline = ctx.isOnline(seat.id);
    }
    // Timers come first, so a move that is too late finds the game over.
    for (const input of inputs) {
      if (input.kind === "timer") ring(state, input.name, ctx);
      if (input.kind === "join" && colorOf(state.seats, input.id) === null)
        sit(state, newSeat(state, input.id, input.data as Account | undefined), ctx);
      if (input.kind === "event") act(state, colorOf(state.seats, input.from), input.data, ctx);
    }
    return state;
  },
} satisfies Room<State, never, Action>;

function sit(state: State, seat: Seat, ctx: Ctx): void {
  const { seats } = state;
  if (state.phase !== "waiting") {
    // It came in the same tick as the one who got the seat.
    if (seat.id) ctx.kick(seat.id, { reason: "Somebody else was quicker." });
  } else if (!seats.w && !seats.b) {
    seats[ctx.random() < 0.5 ? "w" : "b"] = seat;
    ctx.setTimer("invitation", ctx.now + invitationMs(state.clock));
    report(state, ctx);
  } else {
    seats[seats.w ? "b" : "w"] = seat;
    state.phase = "playing";
    ctx.clearTimer("invitation");
    // The host is named, since it may have left while it waited.
    ctx.lock({ except: COLORS.flatMap((color) => seats[color]?.id ?? []) });
    startTurn(state, ctx);
  }
}

function ring(state: State, timer: string, ctx: Ctx): void {
  if (state.phase === "waiting" && timer === "invitation") cancel(state, ctx);
  if (state.phase !== "playing") return;
  if (timer === "flag") dropFlag(state, ctx);
  if (timer === "computer") makeMove(state, chooseMove(state.fen, ctx.random), ctx);
}

/** A page can send anything at all, so nothing here trusts `action` to have its type. */
function act(state: State, color: Color | null, action: Action | null, ctx: Ctx): void {
  if (color === null || state.phase === "over") return;
  if (state.phase === "waiting") {
    if (action?.type === "computer") sit(state, newSeat(state, null, { name: "Computer" }), ctx);
    if (action?.type === "resign") cancel(state, ctx);
  } else if (action?.type === "move") {
    if (color === turnOf(state) && action.ply === state.moves.length) makeMove(state, action, ctx);
  } else if (action?.type === "draw") {
    if (state.drawOffer === other(color)) finish(state, null, "agreement", ctx);
    else state.drawOffer = color;
  } else if (action?.type === "decline") {
    state.drawOffer = null;
  } else if (action?.type === "resign") {
    finish(state, other(color), "resignation", ctx);
  }
}

function cancel(state: State, ctx: Ctx): void {
  finish(state, null, "aborted", ctx);
  ctx.end();
}
