import type { Room } from "tickwork";
import { closeRound, openRound, seatOf } from "tickwork/lifecycle";
import { fireTowers, moveCreeps } from "./rules/battle.ts";
import { carryOut, parseOrder, parsePointer } from "./rules/orders.ts";
import { arrangeSeats } from "./rules/seating.ts";
import { freshBoard, initialState, type Pointer, SHELL, type State } from "./rules/state.ts";
import { advanceWaves } from "./rules/waves.ts";

export default {
  init: initialState,

  tick(state, inputs, ctx) {
    const holders = state.shell.seats.map(({ id }) => id);
    const seating = arrangeSeats(state, inputs, ctx);
    const { shell } = state;
    if (openRound(shell, seating, ctx, SHELL) === "start") Object.assign(state, freshBoard(ctx.tick));

    shell.seats.forEach(({ id, abandoned }, seat) => {
      if (id !== holders[seat] || abandoned) state.pointers[seat] = null;
    });
    for (const input of inputs) {
      if (input.kind !== "input" && input.kind !== "event") continue;
      const seat = seatOf(shell, input.from);
      if (seat === -1) continue;
      if (input.kind === "input") {
        state.pointers[seat] = parsePointer(input.data);
      } else if (shell.phase === "playing") {
        const order = parseOrder(input.data);
        if (order) carryOut(state, seat, order, ctx);
      }
    }

    if (shell.phase === "playing") {
      moveCreeps(state);
      fireTowers(state, ctx.tick);
      if (state.lives === 0) shell.over = true;
      else advanceWaves(state, ctx);
    }

    if (closeRound(shell, ctx, SHELL) === "reset") Object.assign(state, freshBoard(ctx.tick));
    return state;
  },
} satisfies Room<State, Pointer | null>;
