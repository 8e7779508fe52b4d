import type { Ctx, Input } from "tickwork";
import { seatOf } from "tickwork/lifecycle";
import type { Profile, State, Winnings } from "./state.ts";

/** For a server with no `authenticate`, as in a test. */
const GUEST: Profile = { name: "Guest", chips: 0 };

/** Takes each newcomer's name and chips from its join, and forgets those who have gone for good. */
export function keepProfiles({ shell, profiles }: State, inputs: readonly Input[]): void {
  for (const input of inputs) {
    if (input.kind === "join") profiles[input.id] = { ...((input.data as Profile) ?? GUEST), isHere: true };
    if (input.kind === "leave") profiles[input.id].isHere = false;
  }
  for (const [id, { isHere }] of Object.entries(profiles)) {
    if (!isHere && seatOf(shell, id) === -1) delete profiles[id];
  }
}

/** A chip for each card that the others still hold. The report leaves the game only once this tick is saved. */
export function payWinner({ shell, table, hands, profiles }: State, ctx: Ctx): void {
  const account = shell.seats[table.winner ?? -1]?.id;
  if (!account) return;
  table.prize = hands.flatMap((hand, seat) => (seat === table.winner ? [] : (hand ?? []))).length;
  profiles[account].chips += table.prize;
  ctx.report({ account, chips: table.prize } satisfies Winnings);
}
