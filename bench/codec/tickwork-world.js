import { defineWorld, ECSSystem, EntitiesManager, Prefab } from "../../dist/game/index.js";
import { WorldReplica } from "../../dist/game/world/feed/world-replica.js";
import { createWorldGame } from "../../dist/game/world/world-game.js";
import { generatedRunner } from "../ecs/generated.js";
import { createWorkload } from "./motions.js";

const VIEWERS = ["viewer"];
const FIELDS = { x: "float32", y: "float32", vx: "float32", vy: "float32", hp: "uint8" };
const runner = await generatedRunner({
  components: { Body: FIELDS },
  filters: { Bodies: { include: ["Body"] } },
});
const { Body } = runner.classes;

/** Moves the entities through cursors, so that the workload's code is the same as for the others. */
function motionSystem({ first, move }) {
  class MotionSystem {
    constructor(entities, body) {
      const spawn = (fields) => body.getCursor(Prefab.create(entities).with(Body, fields).build());
      this.cursors = first.map(spawn);
      this.replace = (index, fields) => {
        entities.removeEntity(index);
        this.cursors[index] = spawn(fields);
      };
    }
    update() {
      move(this.cursors, this.replace);
    }
  }
  ECSSystem(EntitiesManager, Body)(MotionSystem);
  return MotionSystem;
}

function plain({ Body, Bodies }) {
  const fieldsOf = (entity) => Object.keys(FIELDS).map((name) => [name, Body.unsafe[name][entity]]);
  return Bodies.entities.map((entity) => Object.fromEntries(fieldsOf(entity)));
}

/** @returns {import("./lane.js").Contender} */
export default function (scenario) {
  const systems = [motionSystem(createWorkload(scenario))];
  const game = createWorldGame(
    defineWorld({ runner, systems, sync: "state", config: { maxEntities: scenario.count } }),
  );
  const simulation = game.create(new Uint8Array(16));
  const feed = simulation.openFeed();
  const replica = new WorldReplica();
  replica.apply(feed.advance(-1, VIEWERS).snapshot(VIEWERS[0]));
  let tick = 0;
  return {
    encode() {
      simulation.step({ tick, entries: [], skipped: false });
      return feed.advance(tick++, VIEWERS).delta(VIEWERS[0]);
    },
    decode(update) {
      replica.apply(update);
      const { x, y } = replica.state.Body.unsafe;
      let sum = 0;
      for (const entity of replica.state.Bodies) sum += x[entity] + y[entity];
      return sum;
    },
    source: () => plain(simulation.state),
    decoded: () => plain(replica.state),
  };
}
