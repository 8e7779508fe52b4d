import { dirname, join } from "node:path";
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { virtualSite } from "../runtime/fixtures/virtual-site.ts";
import { writeProject } from "../tools/bundle/fixtures/project.ts";
import { generate } from "../tools/codegen/generate.ts";
import { MODES } from "./fixtures/matches.ts";

function loadWalker() {
  const entry = writeProject({
    "ecs.yaml": `singletons:
  Wish: { x: int8, stops: uint8 }
inputs:
  Move: { x: int8 }
heldInputs: [Move]`,
    "room.ts": `import { AbstractInputProvider, defineWorld, ECSSystem } from "tickwork";
import { Move, Wish } from "./code-gen/core.js";
import { GameRunner } from "./code-gen/runner.js";
@ECSSystem()
class Steer {
  constructor(private inputs: AbstractInputProvider, private wish: Wish) {}
  update(tick) {
    for (const { data, meta } of this.inputs.collectTickRPCs(tick, Move)) {
      if (data.x === 13) throw new Error("unlucky");
      this.wish.x = data.x;
      if (meta.isStopped) this.wish.stops++;
    }
  }
}
export default defineWorld({ runner: GameRunner, systems: [Steer] });`,
  });
  generate(join(dirname(entry), "ecs.yaml"));
  return loadGame<any>(entry);
}

it.each(MODES)(
  "tells a world once that a held input was blamed or lost its link, under $mode",
  async (mode) => {
    const match = createMatch<any, unknown, any>(await loadWalker(), {
      sync: mode.sync,
      predict: mode.predict,
    });
    onTestFinished(() => match.close());
    const [ann, bob] = [await match.join(), await match.join()];
    const after = async (act: () => unknown) => {
      act();
      await match.run(20);
      return [match.state.Wish.x, match.state.Wish.stops];
    };
    expect(await after(() => ann.addRPC("Move", { x: 5 }))).toEqual([5, 0]);
    expect(await after(() => ann.addRPC("Move", { x: 13 }))).toEqual([0, 1]);
    expect(await after(() => ann.addRPC("Move", { x: 6 }))).toEqual([6, 1]);
    expect(await after(() => match.drop(ann))).toEqual([0, 2]);
    expect([bob.state.Wish.x, bob.stats.desyncs]).toEqual([0, 0]);
    // One who leaves is told of by `PlayerLeft` alone.
    expect(await after(() => bob.addRPC("Move", { x: 7 }))).toEqual([7, 2]);
    expect(await after(() => bob.leave())).toEqual([7, 2]);
  },
);

it("tells a resumed world of a player who has not come back", async () => {
  const site = virtualSite({ games: { walk: await loadWalker() } });
  const node = await site.start("a");
  const [ann, bob] = [await site.join("ann"), await site.join("bob")];
  ann.addRPC("Move", { x: 5 });
  await site.run(300);
  expect(bob.state.Wish.x).toBe(5);
  await node.kill();
  ann.route.drop();
  await site.start("b");
  await site.run(100);
  while (bob.status !== "connected") await site.run(100);
  await site.run(300);
  expect(bob.state.Wish.x).toBe(0);
});
