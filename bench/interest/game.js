// A big map of bouncing entities, and a ship for each player. index.js copies this file beside
// generated code and a scenario.js, and loads it as a server would.
import { AbstractInputProvider, defineWorld, ECSSystem, EntitiesManager, PRNG, Prefab } from "tickwork";
import { Bodies, Body, Cargo, Move, Pilot, Player, PlayerJoined } from "./code-gen/core.ts";
import { GameRunner } from "./code-gen/runner.ts";
import scenario from "./scenario.js";

const { count, players, field, radius, turn, precision, hasVisible } = scenario;
const MAX_SPEED = 100;
const SHIP_SPEED = 200;
const DT = 1 / 60;
/** Entities replaced each tick, somewhere on the map. */
const CHURN = count / 1000;

class Simulate {
  constructor(inputs, entities, random, bodies, body, cargo, player) {
    Object.assign(this, { inputs, entities, random, bodies, body, cargo, player });
    for (let made = 0; made < count; made++) this.spawn().build();
  }

  spawn() {
    const draw = () => this.random.getFloat();
    const speed = () => (draw() * 2 - 1) * MAX_SPEED;
    const fields = { x: draw() * field, y: draw() * field, vx: speed(), vy: speed(), hp: 100 };
    return Prefab.create(this.entities).with(Body, fields);
  }

  update(tick) {
    const { inputs, entities, player } = this;
    for (const { data } of inputs.collectTickRPCs(tick, PlayerJoined))
      player.ship[data.slot] = this.spawn().with(Pilot, { slot: data.slot }).with(Cargo).build();
    for (const { data, meta } of inputs.collectTickRPCs(tick, Move)) {
      const ship = player.ship[meta.playerSlot];
      this.body.set(ship, { vx: data.x * SHIP_SPEED, vy: data.y * SHIP_SPEED });
      if ((tick + ship) % 30 === 0) this.cargo.unsafe.gold[ship]++;
    }
    for (let replaced = 0; replaced < CHURN; replaced++) {
      entities.removeEntity(this.random.getRandomInt(0, count));
      this.spawn().build();
    }
    this.move();
  }

  move() {
    const { x, y, vx, vy } = this.body.unsafe;
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    for (const entity of this.bodies) {
      const speedX = vx[entity] * cos - vy[entity] * sin;
      const speedY = vx[entity] * sin + vy[entity] * cos;
      const nextX = x[entity] + speedX * DT;
      const nextY = y[entity] + speedY * DT;
      const isInsideX = nextX >= 0 && nextX <= field;
      const isInsideY = nextY >= 0 && nextY <= field;
      vx[entity] = isInsideX ? speedX : -speedX;
      vy[entity] = isInsideY ? speedY : -speedY;
      if (isInsideX) x[entity] = nextX;
      if (isInsideY) y[entity] = nextY;
    }
  }
}
ECSSystem(AbstractInputProvider, EntitiesManager, PRNG, Bodies, Body, Cargo, Player)(Simulate);

export default defineWorld({
  runner: GameRunner,
  systems: [Simulate],
  sync: "state",
  config: { maxEntities: count + players, maxPlayers: players },
  owner: "Pilot.slot",
  interest: { position: ["Body.x", "Body.y"], radius },
  visible: hasVisible ? (core, _slot, entity) => core.Body.unsafe.hp[entity] > 0 : undefined,
  precision,
});
