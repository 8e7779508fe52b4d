import type { Ctx, Input } from "tickwork";
import { seatOf } from "tickwork/lifecycle";
import type { Outside, State } from "./state.ts";

/** How long quick match keeps a player from a table whose hand it gave up. */
const QUITTER_BAN_MS = 60_000;

/** Takes each newcomer's name and chips from its join, notes who is online, and forgets those who have gone for good. */
export function keepPlayers(
  { shell, players, isPublic }: State,
  inputs: readonly Input<unknown, unknown, Outside>[],
  ctx: Ctx<Outside>,
): void {
  for (const input of inputs) {
    if (input.kind === "join") {
      // A server with no `authenticate`, as in a test, gives no name.
      const { name } = (input.data as { name: string } | undefined) ?? { name: "Guest" };
      const chips = input.profile?.chips ?? 0;
      players[input.id] = { name, chips, isBot: false, isOnline: true, isHere: true };
    }
    if (input.kind === "leave") {
      players[input.id].isHere = false;
      if (isPublic && input.reason === "left" && shell.phase === "playing")
        ctx.kick(input.id, { reason: "You left that table.", banMs: QUITTER_BAN_MS });
    }
  }
  for (const [id, player] of Object.entries(players)) {
    player.isOnline = player.isBot || (player.isHere && ctx.isOnline(id));
    if (!player.isHere && seatOf(shell, id) === -1) delete players[id];
  }
}

/**
 * Ends the hand, with no winner if `seat` is -1. The winner gets a chip for each card that the others still hold.
 * The purse is saved together with this tick, so no crash pays twice.
 */
export function endHand(state: State, seat: number, ctx: Ctx<Outside>): void {
  const { shell, hands, players } = state;
  const id = shell.seats[seat]?.id;
  shell.over = true;
  state.result = { winner: null, prize: 0, isByDefault: hands[seat]?.length !== 0 };
  if (!id) return;
  // The name is copied, since the winner may leave and another take the seat.
  state.result.winner = { id, name: players[id].name };
  if (players[id].isBot) return;
  state.result.prize = hands.flatMap((hand, other) => (other === seat ? [] : (hand ?? []))).length;
  players[id].chips += state.result.prize;
  ctx.saveProfile(id, { chips: players[id].chips });
}
