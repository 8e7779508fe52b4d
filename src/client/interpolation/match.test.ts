import { expect, it, onTestFinished } from "vitest";
import type world from "../../game/world/fixtures/game.ts";
import { createMatch, loadGame } from "../../tools/testing/index.ts";
import type room from "./fixtures/sliders.ts";
import { createInterpolator } from "./index.ts";

const game = await loadGame<typeof room>(new URL("./fixtures/sliders.ts", import.meta.url));

it.each([
  { mode: {}, answersWithin: [10, 16] },
  { mode: { predict: true }, answersWithin: [1, 7] },

  { mode: { sync: "rollback" as const }, answersWithin: [1, 7] },
])("serves one renderer over a jittery link with $mode", async ({ mode, answersWithin }) => {
  const match = createMatch(game, { seed: 3, network: { latencyMs: 80, jitterMs: 15 }, ...mode });
  onTestFinished(() => match.close());
  const [ann, bob] = [await match.join(), await match.join()];
  const view = createInterpolator(ann);
  const sliders = view.track({
    entities: (state) => state,
    key: (slider) => slider.id,
    values: { x: (slider) => slider.x },
    remote: (slider) => slider.id !== ann.id,
  });
  const frames: number[][] = [];
  for (let frame = 0; frame < 600; frame++) {
    if (frame === 300) ann.send(2);
    if (frame % 60 === 0) bob.send(frame % 120 === 0 ? 2 : -2);
    await match.run(1);
    view.update();
    const drawn = [ann, bob].map(({ id }) => sliders.entities.find(({ key }) => key === id)?.x ?? NaN);
    frames.push([...drawn, ann.state[1]?.x]);
  }
  const stepsOf = (player: number, from: number) =>
    frames.slice(from).map((frame, index) => Math.abs(frame[player] - frames[from + index - 1][player]));

  const answeredAfter = frames.findIndex(([own]) => own > 0) - 300;
  expect(answeredAfter).toBeGreaterThanOrEqual(answersWithin[0]);
  expect(answeredAfter).toBeLessThanOrEqual(answersWithin[1]);
  expect(stepsOf(0, 330).filter((step) => step < 1.5 || step > 2.5)).toEqual([]);
  const [drawnLeap, rawLeap] = [1, 2].map((column) => Math.max(...stepsOf(column, 200)));
  expect(drawnLeap).toBeLessThan("sync" in mode ? rawLeap / 2 : 2.5);
});

it.each([{ sync: "state" as const }, { sync: "state" as const, predict: true }, {}])(
  "follows a real world with %o",
  async (mode) => {
    const skirmish = await loadGame<typeof world>(
      new URL("../../game/world/fixtures/game.ts", import.meta.url),
    );
    const match = createMatch(skirmish, { network: { latencyMs: 40, jitterMs: 10 }, ...mode });
    onTestFinished(() => match.close());
    const ann = await match.join();
    const view = createInterpolator(ann);
    const ships = view.track({
      entities: (core) => core.Moving,
      key: (entity, core) => core.entities.ref(entity),
      values: { y: (entity, core) => core.Position.unsafe.y[entity] },
    });
    ann.addRPC("Move", { x: 0, y: 1 });
    const offsets: number[] = [];
    for (let frame = 0; frame < 120; frame++) {
      await match.run(1);
      const tick = view.update();
      if (frame >= 90) offsets.push(tick - ships.entities[0].y);
    }
    // It moves one unit a tick, so it keeps pace with the fractional tick being drawn.
    expect(Math.max(...offsets) - Math.min(...offsets)).toBeLessThan(0.01);
  },
);
