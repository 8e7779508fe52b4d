// Action with a dear tick, so that rooms fill the machine long before their bots do.
import action from "./action.js";
import { GAMES, isInSight } from "./rules.js";

const LOOK_AHEAD_STEPS = 40;

export default {
  tickRate: GAMES.heavy.tickRate,
  init: action.init,
  tick(state, inputs, ctx) {
    const { entities } = action.tick(state, inputs, ctx);
    for (const entity of entities) {
      let met = 0;
      for (let step = 0; step < LOOK_AHEAD_STEPS; step++) {
        const [x, y] = [entity.x + entity.vx * ctx.dt * step, entity.y + entity.vy * ctx.dt * step];
        for (const other of entities) if (isInSight(other, x, y)) met++;
      }
      entity.hp = met;
    }
    return state;
  },
};
