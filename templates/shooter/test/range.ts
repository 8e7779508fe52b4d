import type { Room } from "tickwork";
import room from "../room.ts";
import type { Action, Command, State } from "../rules/state.ts";

/** The game with only the bots that a test asks for, and with fighters that `match.send({ id, …changes })` can change. */
export default {
  ...room,
  init: ({ options }): State => ({ ...room.init(), bots: Object(options).bots ?? 0 }),
  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind !== "event" || input.from !== "@server") continue;
      const changes = Object(input.data);
      Object.assign(state.fighters.find(({ id }) => id === changes.id) ?? {}, changes);
    }
    return room.tick(state, inputs, ctx);
  },
} satisfies Room<State, Command, Action>;
