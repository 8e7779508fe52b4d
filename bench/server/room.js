import { move, spawn, steer } from "./workload.js";

export default {
  init: ({ options }) => ({
    players: [],
    entities: Array.from({ length: options.count }, () => spawn(Math.random)),
  }),
  tick(state, inputs) {
    for (const input of inputs) {
      if (input.kind === "join") state.players.push(input.id);
      if (input.kind === "leave") state.players = state.players.filter((id) => id !== input.id);
      if (input.kind === "input") steer(state.entities[state.players.indexOf(input.from)], input.data);
    }
    for (const entity of state.entities) move(entity);
    return state;
  },
};
