import { expect, test } from "vitest";
import { defineWorld } from "../define-world.ts";
import { CLASSES, drawer, type Settings } from "../fixtures/card-table.ts";
import { runnerFor, SEED } from "../fixtures/worlds.ts";
import { createWorldGame } from "../world-game.ts";
import { WorldReplica } from "./world-replica.ts";

const open = runnerFor(
  "components: { Place: { x: float32, y: float64, hp: uint8 } }\nsingletons: { Wind: { x: float32, gusts: 'float32[2]' } }",
);
function stream(precision: Settings["precision"], more: Settings = {}) {
  const simulation = createWorldGame(defineWorld({ runner: open, sync: "state", precision, ...more })).create(
    SEED,
  );
  const [core, feed, draw] = [simulation.state, simulation.openFeed(), drawer(SEED)];
  const [early, late] = [new WorldReplica<any>(), new WorldReplica<any>()];
  for (let made = 0; made < 100; made++)
    core.entities.addComponent(core.entities.createEntity(), CLASSES.Place);
  let bytes = 0;
  for (let tick = 0; tick < 20; tick++) {
    for (let id = 0; id < 100; id++) core.Place.set(id, { x: id + draw(1e6) / 1e6, y: tick / 3, hp: 7 });
    core.Wind.x = core.Wind.gusts[1] = 10 / 3;
    const update = feed.advance(tick, ["ann"]);
    early.apply((tick === 0 ? update.snapshot("ann") : update.delta("ann"))!);
    if (tick >= 10) late.apply((tick === 10 ? update.snapshot("ann") : update.delta("ann"))!);
    bytes = update.delta("ann")!.length;
  }
  expect(late.hash()).toBe(early.hash());
  return { core, sent: early.state, bytes };
}

test.each([{}, { visible: () => true }])("rounds what is sent, and not the state, with %o", (more) => {
  const { core, sent, bytes } = stream({ "Place.y": 0.1, "*.x": 1 / 64, Wind: 2, "Place.*": 1 / 16 }, more);
  expect(sent.Place.unsafe.x).toEqual(core.Place.unsafe.x.map((x: number) => Math.round(x * 16) / 16));
  expect([core.Place.unsafe.y[5], sent.Place.unsafe.y[5], sent.Place.unsafe.hp[5]]).toEqual([19 / 3, 6.3, 7]);
  expect([sent.Wind.x, ...sent.Wind.gusts]).toEqual([4, 0, 4]);
  expect(bytes).toBeLessThan(stream(undefined, more).bytes / 2);
});
