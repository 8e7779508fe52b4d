import type { Ctx, Room } from "tickwork";
import { closeRound, openRound, seatOf } from "tickwork/lifecycle";
import { dismissBots, inviteBots, playBot } from "./rules/bots.ts";
import { parseMove } from "./rules/moves.ts";
import { endHand, keepPlayers } from "./rules/players.ts";
import {
  emptyTable,
  initialState,
  type Notice,
  type Outside,
  SHELL,
  type State,
  statusOf,
  TICK_RATE,
  TURN_TICKS,
  viewFor,
} from "./rules/state.ts";
import { dealIn, keepTime, makeMove, startRound } from "./rules/turns.ts";

export default {
  tickRate: TICK_RATE,
  // Quick match fills a table up to this.
  maxPeers: SHELL.seats,
  init: initialState,
  view: viewFor,
  listing: statusOf,

  tick(state, inputs, ctx) {
    const { shell } = state;
    if (openRound(shell, [...inputs, ...inviteBots(state, inputs)], ctx, SHELL) === "start")
      startRound(state, ctx);
    keepPlayers(state, inputs, ctx);

    for (const input of inputs) {
      if (input.kind !== "event" || shell.phase !== "playing" || shell.over) continue;
      const move = parseMove(input.data);
      const reason = move && makeMove(state, seatOf(shell, input.from), move, ctx);
      if (reason) ctx.emitTo(input.from, { type: "refused", reason } satisfies Notice);
    }
    if (shell.phase === "playing" && !shell.over) playOn(state, ctx);

    // A seat freed after the game can be taken at once, so the hands must not outlast it.
    if (shell.over) state.hands.fill(null);
    if (closeRound(shell, ctx, SHELL) === "reset") {
      Object.assign(state, emptyTable());
      dismissBots(state, ctx);
    }
    return state;
  },
} satisfies Room<State, unknown, unknown, Outside>;

/** A hand goes on only while a person who is in it is online. So nobody loses to bots, or wins, while all are away. */
function playOn(state: State, ctx: Ctx<Outside>): void {
  const { shell, table, hands, players } = state;
  const inHand = shell.seats.flatMap(({ id, abandoned }, seat) =>
    id !== null && hands[seat] && !abandoned ? { ...players[id], seat } : [],
  );
  const people = inHand.filter(({ isBot }) => !isBot);
  if (!people.some(({ isOnline }) => isOnline)) {
    table.turnEndsAt = ctx.tick + TURN_TICKS;
    // A newcomer should not wait for those who have gone.
    const isAwaited = Object.values(players).some(({ isBot, isOnline }) => isOnline && !isBot);
    if (people.length === 0 && isAwaited) endHand(state, -1, ctx);
  } else if (inHand.length === 1) {
    endHand(state, inHand[0].seat, ctx);
  } else {
    dealIn(state, ctx);
    keepTime(state, ctx);
    playBot(state, ctx);
  }
}
