import action from "./action.js";
import { GAMES, isInSight, spawn } from "./rules.js";

const { count, tickRate } = GAMES.crowd;

export default {
  tickRate,
  init: () => ({
    players: [],
    entities: Array.from({ length: count }, (_, id) => ({ id, ...spawn(Math.random) })),
  }),
  tick: action.tick,
  view({ players, entities }, id) {
    const { x, y } = entities[players.indexOf(id)];
    return { entities: entities.filter((entity) => isInSight(entity, x, y)) };
  },
};
