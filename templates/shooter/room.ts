import type { Ctx, Input, Room } from "tickwork";
import { BOTS, SIGHT } from "./rules/balance.ts";
import { rank } from "./rules/board.ts";
import { readAim, readCommand, readName } from "./rules/inputs.ts";
import { addFighter, maySpawn, recover, spawn } from "./rules/lives.ts";
import { dash, run } from "./rules/moving.ts";
import { collect, placePickups } from "./rules/pickups.ts";
import { shoot } from "./rules/shooting.ts";
import { type Action, type Command, type Fighter, isAlive, type State, type Target } from "./rules/state.ts";
import { commandBots } from "./server/bots.ts";

const RANK_EVERY_TICKS = 30;

const fighterOf = (state: State, id: string): Fighter | undefined =>
  state.fighters.find((fighter) => fighter.id === id);

const atRest = ({ aim }: Fighter): Command => ({ moveX: 0, moveY: 0, aim, isFiring: false });

export default {
  maxPeers: 32,
  sendRate: 30,
  predict: true,
  precision: {
    "fighters.*.x": 1 / 16,
    "fighters.*.y": 1 / 16,
    "fighters.*.aim": 1 / 64,
    "fighters.*.shot": 1 / 256,
  },

  // A player is sent only what is near it, and nothing of what the bots have in mind.
  interest: { of: ["fighters", "pickups"], position: ["x", "y"], radius: SIGHT, center: fighterOf },
  view: ({ fighters, pickups, board }): State => ({ fighters, pickups, board, bots: 0, minds: {} }),

  // What `ctx.seenBy` goes back in.
  history: (state): Target[] => state.fighters.filter(isAlive).map(({ id, x, y }) => ({ id, x, y })),

  init: (): State => ({
    fighters: [],
    pickups: placePickups(),
    board: { leaders: [], crown: null },
    bots: BOTS,
    minds: {},
  }),

  tick(state, inputs, ctx) {
    const commands = new Map<string, Command>();
    const held = new Map<string, Input>();
    for (const input of inputs) {
      if (input.kind === "join") addFighter(state, input.id, false, ctx);
      if (input.kind === "leave") state.fighters = state.fighters.filter(({ id }) => id !== input.id);
      if (input.kind !== "input") continue;
      commands.set(input.from, readCommand(input.data));
      held.set(input.from, input);
    }
    if (import.meta.server) commandBots(state, commands, ctx);
    for (const input of inputs) if (input.kind === "event") act(state, input, commands, ctx);

    for (const fighter of state.fighters) {
      if (!isAlive(fighter)) continue;
      const command = commands.get(fighter.id) ?? atRest(fighter);
      const input = held.get(fighter.id);
      fighter.aim = command.aim;
      // A player's shot meets the others where its screen showed them. A bot sees the present.
      if (command.isFiring) shoot(state, fighter, () => (input ? ctx.seenBy(input) : state.fighters), ctx);
      run(fighter, command, ctx);
      collect(state, fighter, ctx);
      recover(fighter, ctx);
    }
    if (import.meta.server && ctx.tick % RANK_EVERY_TICKS === 0) rank(state);
    return state;
  },
} satisfies Room<State, Command, Action>;

function act(
  state: State,
  event: Input<Command, Action> & { kind: "event" },
  commands: Map<string, Command>,
  ctx: Ctx,
): void {
  const fighter = fighterOf(state, event.from);
  const { type, name, aim } = Object(event.data);
  if (!fighter) return;
  // Where a fighter spawns is drawn at random, which a page cannot foresee.
  if (import.meta.server && type === "play" && maySpawn(fighter, ctx.tick)) {
    fighter.name = readName(name);
    spawn(state, fighter, ctx);
  }
  if (!isAlive(fighter)) return;
  if (type === "dash") dash(fighter, commands.get(fighter.id) ?? atRest(fighter), ctx);
  if (type === "fire") {
    fighter.aim = readAim(aim);
    shoot(state, fighter, () => ctx.seenBy(event), ctx);
  }
}
