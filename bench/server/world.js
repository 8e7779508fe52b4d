// tickwork.js copies this file beside generated code and a count.js, and loads it as a server would.
import { AbstractInputProvider, defineWorld, ECSSystem, EntitiesManager, PRNG, Prefab } from "tickwork";
import { Bodies, Body, Move } from "./code-gen/core.ts";
import { GameRunner } from "./code-gen/runner.ts";
import count from "./count.js";
import { FIELD, spawn, steer, TICK_RATE } from "./workload.js";

class Simulate {
  constructor(inputs, entities, random, bodies, body) {
    Object.assign(this, { inputs, bodies, body });
    for (let made = 0; made < count; made++) {
      Prefab.create(entities)
        .with(
          Body,
          spawn(() => random.getFloat()),
        )
        .build();
    }
  }

  update(tick) {
    for (const { data, meta } of this.inputs.collectTickRPCs(tick, Move))
      steer(this.body.getCursor(meta.playerSlot), data);
    const { x, y, vx, vy } = this.body.unsafe;
    for (const entity of this.bodies) {
      const nextX = x[entity] + vx[entity] / TICK_RATE;
      const nextY = y[entity] + vy[entity] / TICK_RATE;
      if (nextX < 0 || nextX > FIELD) vx[entity] = -vx[entity];
      else x[entity] = nextX;
      if (nextY < 0 || nextY > FIELD) vy[entity] = -vy[entity];
      else y[entity] = nextY;
    }
  }
}
ECSSystem(AbstractInputProvider, EntitiesManager, PRNG, Bodies, Body)(Simulate);

export default defineWorld({
  runner: GameRunner,
  systems: [Simulate],
  sync: "state",
  config: { maxEntities: count, maxPlayers: count > 1000 ? 32 : 4 },
});
