// Action or Crowd as a world. tickwork.js copies this file beside generated code and a name.js.
import { AbstractInputProvider, defineWorld, ECSSystem, EntitiesManager, PRNG, Prefab } from "tickwork";
import { Bodies, Body, Move, Pilot } from "./code-gen/core.ts";
import { GameRunner } from "./code-gen/runner.ts";
import name from "./name.js";
import { COS, GAMES, SIN, sideOf, spawn, steer } from "./rules.js";

const rules = GAMES[name];
const { count, players, tickRate, sight } = rules;

class Simulate {
  constructor(inputs, entities, random, bodies, body) {
    Object.assign(this, { inputs, bodies, body });
    const draw = () => random.getFloat();
    for (let made = 0; made < count; made++) {
      const prefab = Prefab.create(entities).with(Body, spawn(draw, sideOf(made, rules)));
      (made < players ? prefab.with(Pilot, { slot: made }) : prefab).build();
    }
  }

  update(tick) {
    for (const { data, meta } of this.inputs.collectTickRPCs(tick, Move))
      steer(this.body.getCursor(meta.playerSlot), data);
    const { x, y, vx, vy } = this.body.unsafe;
    const dt = 1 / tickRate;
    for (const entity of this.bodies) {
      const speedX = vx[entity] * COS - vy[entity] * SIN;
      const speedY = vx[entity] * SIN + vy[entity] * COS;
      const nextX = x[entity] + speedX * dt;
      const nextY = y[entity] + speedY * dt;
      const side = sideOf(entity, rules);
      const isInsideX = nextX >= 0 && nextX <= side;
      const isInsideY = nextY >= 0 && nextY <= side;
      vx[entity] = isInsideX ? speedX : -speedX;
      vy[entity] = isInsideY ? speedY : -speedY;
      if (isInsideX) x[entity] = nextX;
      if (isInsideY) y[entity] = nextY;
    }
  }
}
ECSSystem(AbstractInputProvider, EntitiesManager, PRNG, Bodies, Body)(Simulate);

export default defineWorld({
  runner: GameRunner,
  systems: [Simulate],
  sync: "state",
  config: { maxEntities: count, maxPlayers: players, tickRate },
  ...(sight && {
    owner: "Pilot.slot",
    interest: { position: ["Body.x", "Body.y"], radius: sight },
  }),
});
