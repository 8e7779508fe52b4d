import { createInterpolator } from "tickwork/client";
import { createMatch } from "tickwork/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventsOf, gameFrom } from "./fixtures/matches.ts";

/** About 1 kB a tick while it moves. `clock` goes up by one a tick. */
const swarm = (members = "", count = 80) => `export default {
  init: () => ({ isMoving: true, clock: 0, things: Array.from({ length: ${count} }, (_, id) => ({ id, x: 0, y: 0 })) }),
  tick(state, inputs, ctx) {
    for (const { kind, data } of inputs) {
      if (kind !== "event") continue;
      ctx.emit(data);
      if (data === "rest" || data === "move") state.isMoving = data === "move";
      if (data === "end") ctx.end(null);
    }
    if (!state.isMoving) return state;
    state.clock++;
    for (const thing of state.things) Object.assign(thing, { x: ctx.random(), y: ctx.random() });
    return state;
  },
  ${members}
};`;
const games = {};

async function start(source: string) {
  games[source] ??= gameFrom(source);
  const match = createMatch<any, unknown, any>(await games[source], { network: { latencyMs: 20 } });
  onTestFinished(() => match.close());
  const [ann, bob] = [await match.join(), await match.join()];
  await match.run(70);
  /** How many states each of the two is sent. */
  const count = async (ticks = 30) => {
    const seen = [ann, bob].map(({ confirmed }) => new Set([confirmed.tick]));
    for (let left = ticks; left > 0; left--) {
      await match.run(1);
      for (const [at, { confirmed }] of [ann, bob].entries()) seen[at].add(confirmed.tick);
    }
    return seen.map(({ size }) => size - 1);
  };
  /** What is sent to ann waits in a queue for a while. */
  const queue = async (ticks = 120) => {
    match.restore(ann, { latencyMs: 100 });
    await match.run(ticks);
    match.restore(ann, { latencyMs: 20 });
    await match.run(20);
  };
  return { match, ann, bob, count, queue };
}

describe("a link on which updates queue", () => {
  it.each([
    ["one state for all", ""],
    ["prediction", "predict: true"],
    ["a view", "view: (state) => ({ ...state })"],
    [
      "interest",
      'interest: { of: ["things"], position: ["x", "y"], radius: 9, center: () => ({ x: 0, y: 0 }) }',
    ],
  ])("gets fewer, all right, with every event and the last state: %s", async (_, members) => {
    const { match, ann, bob, count, queue } = await start(swarm(members));
    const [events, wrongTicks] = [eventsOf(ann), [] as number[]];
    ann.on("state", () => {
      const { tick, state } = ann.confirmed;
      if (JSON.stringify(state) !== JSON.stringify(match.stateAt(tick))) wrongTicks.push(tick);
    });
    const sent = ["a", "b", "rest", "move", "end"];
    bob.sendEvent(sent[0]);
    await queue();
    expect(await count()).toEqual([5, 30]);
    for (const event of sent.slice(1)) {
      bob.sendEvent(event);
      await match.run(17);
      if (event === "rest") expect(ann.confirmed.state).toEqual(match.state);
    }
    expect([ann.confirmed.state, events]).toEqual([bob.confirmed.state, sent]);
    expect([wrongTicks, match.faults, ann.error?.code]).toEqual([[], [], "ended"]);
  });

  it("is still drawn evenly", async () => {
    const { match, ann, queue } = await start(swarm());
    const view = createInterpolator(ann);
    const track = view.track({
      entities: (state) => [state],
      key: () => 0,
      values: { x: ({ clock }) => clock },
    });
    await queue();
    const drawn: number[] = [];
    for (let frame = 0; frame < 60; frame++) {
      await match.run(1);
      view.update();
      drawn.push(track.entities[0].x);
    }
    const steps = drawn.slice(30).map((x, at) => x - drawn[29 + at]);
    expect(steps.filter((step) => step < 0.8 || step > 1.3)).toEqual([]);
  });

  it("is tried at the full rate again, and waits longer if that fails", async () => {
    const { match, count, queue } = await start(swarm("", 50));
    await queue();
    await match.run(16 * 60);
    expect(await count()).toEqual([30, 30]);
    await queue(30);
    await match.run(17 * 60);
    expect(await count()).toEqual([5, 30]);
  });

  it("is not one that stalls once, or that is slow with small updates", async () => {
    const heavy = await start(swarm());
    heavy.match.stall(heavy.ann);
    await heavy.match.run(80);
    heavy.match.restore(heavy.ann);
    await heavy.match.run(40);
    const light = await start(swarm("", 5));
    await light.queue();
    expect([await heavy.count(), await light.count()].flat()).toEqual([30, 30, 30, 30]);
  });
});
