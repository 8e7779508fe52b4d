import { GAMES, move, spawn, steer } from "./rules.js";

export function obey(state, inputs) {
  for (const input of inputs) {
    if (input.kind === "join") state.players.push(input.id);
    if (input.kind === "leave") state.players = state.players.filter((id) => id !== input.id);
    if (input.kind === "input") steer(state.entities[state.players.indexOf(input.from)], input.data);
  }
}

export default {
  init: () => ({
    players: [],
    entities: Array.from({ length: GAMES.action.count }, () => spawn(Math.random)),
  }),
  tick(state, inputs, { dt }) {
    obey(state, inputs);
    for (const entity of state.entities) move(entity, dt);
    return state;
  },
};
