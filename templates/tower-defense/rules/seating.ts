import type { Ctx, Input } from "tickwork";
import { seatOf } from "tickwork/lifecycle";
import { fieldsOf } from "./orders.ts";
import { initialState, type Member, type State } from "./state.ts";

type Seating = Pick<State, "shell" | "members">;

/** The people who are watching until there is a seat for them. */
export function waitingPeople({ shell, members }: Seating): Member[] {
  return members.filter(({ id, isBot }) => !isBot && seatOf(shell, id) === -1);
}

/** A player may throw a game away only when no other person is playing it. */
export function mayRestart(state: Seating, id: string): boolean {
  const present = seatedPeople(state).filter(({ isAway }) => !isAway);
  return present.length === 1 && present[0].id === id;
}

/**
 * Keeps the list of members, and clears a game that its people have left or given up.
 * Returns the inputs for the shell, which then gives a free seat to whoever has waited longest, people before bots.
 */
export function arrangeSeats(state: State, inputs: readonly Input<unknown>[], ctx: Ctx): Input<unknown>[] {
  if (isSettled(state, inputs, ctx)) return [];
  const players = seatedPeople(state);
  updateMembers(state, inputs, ctx);
  const isDeserted = players.length > 0 && !players.some((player) => state.members.includes(player));
  const isGivenUp = inputs.some(
    (input) =>
      input.kind === "event" && fieldsOf(input.data).type === "restart" && mayRestart(state, input.from),
  );
  if (isDeserted || isGivenUp) Object.assign(state, initialState(), { members: state.members });

  const bots = state.members.filter(({ isBot }) => isBot);
  const people = state.members.filter(({ isBot }) => !isBot);
  // A bot plays its game out, but does not start another while a person waits.
  const yielding = state.shell.phase === "gathering" && waitingPeople(state).length > 0 ? bots : [];
  const entrants = [...people, ...bots].map(({ id }) => id).filter((id) => maySit(state, id));
  return [
    ...inputs.filter(({ kind }) => kind === "leave"),
    ...yielding.map(({ id }) => ({ kind: "leave", id, reason: "left" }) as const),
    ...entrants.map((id) => ({ kind: "join", id }) as const),
    ...inputs.filter((input) => input.kind === "event" && entrants.includes(input.from)),
  ];
}

/** Most ticks of a game bring nothing but pointers from people and bots that are already known. */
function isSettled({ shell, members }: Seating, inputs: readonly Input<unknown>[], ctx: Ctx): boolean {
  const isKnown = (input: Input<unknown>): boolean =>
    input.kind === "input" &&
    (!isFromBot(input) || members.some(({ id, isBot }) => isBot && id === input.from));
  return (
    shell.phase === "playing" &&
    inputs.every(isKnown) &&
    members.every(({ id, isAway }) => isAway !== ctx.isOnline(id))
  );
}

function isFromBot({ data }: { data: unknown }): boolean {
  return fieldsOf(data).bot === true;
}

/** While all of a game's people are away it takes no newcomer, who would be left with it if they timed out. */
function maySit(state: Seating, id: string): boolean {
  if (state.shell.phase !== "playing" || seatOf(state.shell, id) !== -1) return true;
  const players = seatedPeople(state);
  return players.length === 0 || players.some(({ isAway }) => !isAway);
}

function seatedPeople({ shell, members }: Seating): Member[] {
  return members.filter(({ id, isBot }) => !isBot && seatOf(shell, id) !== -1);
}

function updateMembers(state: State, inputs: readonly Input<unknown>[], ctx: Ctx): void {
  for (const input of inputs) {
    if (input.kind === "join") state.members.push({ id: input.id, isBot: false, isAway: false });
    if (input.kind === "leave") state.members = state.members.filter(({ id }) => id !== input.id);
    if (input.kind !== "input" || !isFromBot(input)) continue;
    const sender = state.members.find(({ id }) => id === input.from);
    if (sender) sender.isBot = true;
  }
  for (const member of state.members) member.isAway = !ctx.isOnline(member.id);
}
