import type { Ctx, Input } from "tickwork";
import { seatOf } from "tickwork/lifecycle";
import type { Outside, State } from "./state.ts";

/** Takes each newcomer's name and chips from its join, and forgets those who have gone for good. */
export function keepPlayers(
  { shell, players }: State,
  inputs: readonly Input<unknown, unknown, Outside>[],
): void {
  for (const input of inputs) {
    if (input.kind === "join") {
      // A server with no `authenticate`, as in a test, gives no name.
      const { name } = (input.data as { name: string } | undefined) ?? { name: "Guest" };
      players[input.id] = { name, chips: input.profile?.chips ?? 0, isHere: true };
    }
    if (input.kind === "leave") players[input.id].isHere = false;
  }
  for (const [id, { isHere }] of Object.entries(players)) {
    if (!isHere && seatOf(shell, id) === -1) delete players[id];
  }
}

/** A chip for each card that the others still hold. The purse is saved together with this tick, so no crash pays twice. */
export function payWinner({ shell, table, hands, players }: State, ctx: Ctx<Outside>): void {
  const account = shell.seats[table.winner ?? -1]?.id;
  if (!account) return;
  table.prize = hands.flatMap((hand, seat) => (seat === table.winner ? [] : (hand ?? []))).length;
  players[account].chips += table.prize;
  ctx.saveProfile(account, { chips: players[account].chips });
}
