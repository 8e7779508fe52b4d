import { obey } from "./action.js";
import { GAMES, isInSight, move, sideOf, spawn } from "./rules.js";

/** One of the games with a `sight`, as a room that hides what is far away by `view` or by `interest`. */
export function crowdRoom(game, hidesBy) {
  const rules = GAMES[game];
  const { count, players, tickRate, sight } = rules;
  const center = ({ players, entities }, id) => entities[players.indexOf(id)];
  const hiding = {
    view(state, id) {
      const { x, y } = center(state, id);
      return { entities: state.entities.filter((entity) => isInSight(entity, x, y, sight)) };
    },
    interest: { of: ["entities"], position: ["x", "y"], radius: sight, center },
  };
  return {
    tickRate,
    maxPeers: players,
    init: () => ({
      players: [],
      entities: Array.from({ length: count }, (_, id) => ({
        id,
        ...spawn(Math.random, sideOf(id, rules)),
      })),
    }),
    tick(state, inputs, { dt }) {
      obey(state, inputs);
      for (const entity of state.entities) move(entity, dt, sideOf(entity.id, rules));
      return state;
    },
    [hidesBy]: hiding[hidesBy],
  };
}
