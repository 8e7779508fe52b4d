import type { Room } from "tickwork";
import { closeRound, openRound, seatOf } from "tickwork/lifecycle";
import { parseMove } from "./rules/moves.ts";
import { keepPlayers, payWinner } from "./rules/players.ts";
import {
  emptyTable,
  initialState,
  type Notice,
  type Outside,
  SHELL,
  type State,
  TICK_RATE,
  viewFor,
} from "./rules/state.ts";
import { dealIn, keepTime, makeMove, startRound } from "./rules/turns.ts";

export default {
  tickRate: TICK_RATE,
  // Quick match fills a table up to this.
  maxPeers: SHELL.seats,
  init: initialState,
  view: viewFor,

  tick(state, inputs, ctx) {
    const { shell, table } = state;
    if (openRound(shell, inputs, ctx, SHELL) === "start") startRound(state, ctx);
    keepPlayers(state, inputs);

    if (shell.phase === "playing") {
      dealIn(state, ctx);
      for (const input of inputs) {
        if (input.kind !== "event" || table.winner !== null) continue;
        const move = parseMove(input.data);
        const reason = move && makeMove(state, seatOf(shell, input.from), move, ctx);
        if (reason) ctx.emitTo(input.from, { type: "refused", reason } satisfies Notice);
      }
      if (table.winner === null) keepTime(state, ctx);
      shell.over = table.winner !== null;
      if (shell.over) payWinner(state, ctx);
    }

    // A seat freed after the game can be taken at once, so the hands must not outlast it.
    if (shell.over) state.hands.fill(null);
    if (closeRound(shell, ctx, SHELL) === "reset") Object.assign(state, emptyTable());
    return state;
  },
} satisfies Room<State, unknown, unknown, Outside>;
