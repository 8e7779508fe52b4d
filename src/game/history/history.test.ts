import { describe, expect, it, onTestFinished } from "vitest";
import type { Entry, Frame } from "../../core/simulation/frame.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { createCtx, inputs } from "../../tools/testing/builders.ts";
import { createMatch } from "../../tools/testing/virtual-match.ts";
import { blendPlain } from "./blend-plain.ts";
import { loadRoom, loadWorld } from "./fixtures/range.ts";

const SEED = new Uint8Array(16);
const frameOf = (tick: number, ...entries: Entry[]): Frame => ({ tick, entries, skipped: false });
const halfway = (before, from, to, after) =>
  blendPlain({ before, from, to, after, share: 0.5, isSettled: false });

describe("blending", () => {
  it("matches items by id or key, and shows those of the earlier tick", () => {
    const list = (...rows: [string, number][]) => rows.map(([id, x]) => ({ id, x }));
    const lists = [list(["a", 0]), list(["a", 2], ["b", 5]), list(["c", 9], ["a", 4]), list()] as const;
    expect(halfway(...lists)).toEqual(list(["a", 3], ["b", 5]));
    const records = [0, 2, 4, 6].map((x) =>
      JSON.parse(`{ "__proto__": { "at": [${x}, 1], "name": "n${x}" } }`),
    );
    expect(JSON.stringify(halfway(...(records as [0, 0, 0, 0])))).toBe(
      '{"__proto__":{"at":[3,1],"name":"n2"}}',
    );
  });

  it("holds all of a position across a teleport, even an axis that moved little", () => {
    const places = [
      { x: 0, y: 0 },
      { x: 1, y: 1 },
      { x: 500, y: 3 },
      { x: 501, y: 4 },
    ] as const;
    expect(halfway(...places)).toEqual({ x: 1, y: 1 });
  });

  it("holds a number that changes once, and goes on blending the position beside it", () => {
    const rows = [
      { x: 0, hp: 9 },
      { x: 1, hp: 9 },
      { x: 2, hp: 5 },
      { x: 3, hp: 5 },
    ] as const;
    expect(halfway(...rows)).toEqual({ x: 1.5, hp: 9 });
  });

  it("blends a first step and a last one, and keeps an infinity", () => {
    expect([halfway(0, 0, 2, 4), halfway(0, 2, 4, 4), halfway(0, Infinity, 1, Infinity)]).toEqual([
      1,
      3,
      Infinity,
    ]);
  });
});

describe.each([
  { kind: "room", load: loadRoom, shot: { x: 3, y: 0 }, bad: null },
  { kind: "world", load: loadWorld, shot: ["Shoot", { x: 3, y: 0 }], bad: ["Shoot", { x: Infinity, y: 0 }] },
])("a $kind's history", ({ load, shot, bad }) => {
  // The first target passes the shot's place at tick 126.
  const fire = (behind: number, data = shot): Entry => ({ kind: "event", id: "a", data, behind });
  async function playTo(lastTick: number) {
    const game = (await load()).open({ sync: "rollback" });
    const simulation = game.create(SEED);
    onTestFinished(() => simulation.dispose());
    for (let tick = 0; tick <= lastTick; tick++)
      simulation.step(tick === 0 ? frameOf(0, { kind: "join", id: "a" }) : frameOf(tick));
    return { game, simulation };
  }
  const hitsAfter = (simulation) => {
    simulation.step(frameOf(141, fire(15.25), fire(3)));
    const { shots, Tally } = simulation.state;
    const hits = Tally?.hits ?? shots.filter(({ isHit }) => isHit).length;
    simulation.dispose();
    return hits;
  };

  it("is in a save and a copy, outlives a failed tick and a rehearsal, and starts again under new code", async () => {
    const { game, simulation } = await playTo(140);
    const saved = simulation.save();
    const copy = game.createBlank(SEED);
    copy.overwrite(simulation);
    simulation.rehearse(frameOf(141, fire(1)));
    expect(() => simulation.step(frameOf(141, fire(1, bad as never)))).toThrow();
    expect(simulation.save()).toEqual(saved);
    expect(game.restore(SEED, saved).save().length).toBe(saved.length);
    expect([simulation, copy, game.restore(SEED, saved), game.migrate(SEED, saved)].map(hitsAfter)).toEqual([
      1, 1, 1, 0,
    ]);
  });
});

describe("a room that sleeps", () => {
  const sourceOf = (first: string) => `export default {
    sendRate: 20,
    init: () => ({ x: 0, steps: 0, saw: [] }),
    history: ({ x }) => ({ x }),
    tick(state, inputs, ctx) {
      ${first}
      for (const input of inputs) {
        if (input.kind === "event") state.steps = input.data;
        if (input.kind === "input" && ctx.seenBy(input).x !== state.saw.at(-1)?.[1]) state.saw.push([ctx.tick, ctx.seenBy(input).x]);
      }
      if (state.steps > 0) [state.x, state.steps] = [state.x + 1, state.steps - 1];
      return state;
    },
  };`;

  it("shows a held input the same past as one that never does", async () => {
    const play = async (first: string) => {
      const match = createMatch<any, unknown, any>(await gameFrom(sourceOf(first)), {
        network: { latencyMs: 100 },
      });
      onTestFinished(() => match.close());
      const client = await match.join();
      await match.run(40);
      // So far back that the bound decides, and not how this client's clock runs in a quiet room.
      (client as any).noteDrawn(0);
      client.send("watch");
      for (const steps of [1, 4]) {
        await match.run(100);
        match.send(steps);
      }
      await match.run(100);
      return { saw: match.state.saw, packets: match.received(client).length };
    };
    const [sleepy, awake] = [await play(""), await play("ctx.emit(ctx.tick);")];
    expect(sleepy.saw.at(-1)[1]).toBe(5);
    expect(sleepy.saw).toEqual(awake.saw);
    expect(sleepy.packets).toBeLessThan(awake.packets / 3);
  });
});

describe("mistakes are named", () => {
  const event: Entry = { kind: "event", id: "a", data: 1 };

  it.each([
    ["", "ctx.seenBy(inputs[0])", /needs the room to have a `history`/],
    ["history: (state) => state,", "ctx.seenBy(inputs[0].data)", /one of the tick's `inputs`/],
    ["history() {},", "", /`history` returned nothing/],
    ["history: () => ({ f() {} }),", "", /history\(state\)\.f/],
    ['history: () => "x".repeat(530_000),', "", /one tick's share.*maxRewindMs/],
    ["history: 1,", "", /`history` is 1; it must be a function/],
    ["history: (state) => state, maxRewindMs: 2001,", "", /from 0 to 2000/],
  ])("%s %s", async (members, call, message) => {
    const source = `export default { ${members} init: () => ({}), tick(state, inputs, ctx) { ${call}; return state; } };`;
    await expect(
      gameFrom(source).then(({ game }) => game.create(SEED).step(frameOf(0, event))),
    ).rejects.toThrow(message);
  });

  it("in a world whose history could outgrow the limit", async () => {
    const { open, game } = await loadWorld();
    const stateBytes = (game.create(SEED) as any).memory.layout.byteLength;
    expect(() => open({ limits: { stateBytes, stateDepth: 64 } })).toThrow(/`history` may take.*maxEntities/);
  });
});

it("gives a tick that is called by hand what the test says was seen", () => {
  expect(createCtx({ seen: [{ x: 1 }] }).seenBy(inputs.event("ann", {}))).toEqual([{ x: 1 }]);
});
