import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { openReplay } from "tickwork/client";
import { createMatch, loadGame } from "tickwork/testing";
import { describe, expect, test } from "vitest";
import { recordGame } from "../../core/journal/fixtures/record-game.ts";
import type { Frame } from "../../core/simulation/frame.ts";
import { writeProject } from "../../tools/bundle/fixtures/project.ts";
import { examine } from "../../tools/doctor/examine.ts";

const pathTo = (path: string) => fileURLToPath(new URL(path, import.meta.url)).replaceAll("\\", "/");
const WORLD = pathTo("../world/fixtures/");
const DATE_MS = Date.UTC(2031, 0, 1);
const seedOf = (byte: number) => new Uint8Array(16).fill(byte);
const frame = (tick: number): Frame => ({
  tick,
  entries: [],
  skipped: false,
  facts: { clock: [0, DATE_MS, 50] },
});

/** With the real packages. */
function loadInstalled(source: string) {
  const entry = writeProject(source);
  symlinkSync(pathTo("../../../node_modules"), join(dirname(entry), "node_modules"), "junction");
  return loadGame<any>(entry);
}

/** A room that calls a made-up package's `f`. */
const loadWith = (lib: string, members = "init: () => ({}), tick: (_, __, ctx) => ({ got: f(ctx) })") =>
  loadGame<any>(
    writeProject({
      "room.ts": `import { f } from "lib"; export default { tickRate: 50, ${members} };`,
      "node_modules/lib/index.js": lib,
    }),
  );

const SAMPLE = `import Matter from "matter-js"; import * as ROT from "rot-js"; import { createNoise2D } from "simplex-noise";
  import { nanoid } from "nanoid"; import { v1, v4, v7 } from "uuid"; import shuffle from "lodash/shuffle.js";
  import { sample } from "lodash-es"; import { Object3D } from "three";
  const terrain = createNoise2D(), root = new Object3D(), DIGITS = [..."0123456789abcdef"];
  function take() {
    const engine = Matter.Engine.create(), ball = Matter.Bodies.circle(Matter.Common.random(0, 9), 0, 5);
    Matter.Composite.add(engine.world, [ball, Matter.Bodies.rectangle(0, 9, 99, 9, { isStatic: true })]);
    Matter.Engine.update(engine, 16);
    const child = new Object3D().rotateY(1).translateX(2), cave = [];
    new ROT.Map.EllerMaze(11, 11).create((_x, _y, wall) => cave.push(wall));
    return {
      fixed: [terrain(0.3, 0.4), root.uuid, child.position.x, Matter.Body.nextCategory()],
      ids: { body: ball.id, group: Matter.Body.nextGroup(true), object: child.id },
      drawn: {
        ball: ball.position.x, cave: cave.join(""), rot: ROT.RNG.getUniform(), noise: createNoise2D()(0.3, 0.4) + createNoise2D()(0.7, 0.1),
        nanoid: nanoid(), v1: v1(), v4: v4(), v7: v7(), three: child.uuid,
        shuffled: shuffle(DIGITS).join(""), sampled: DIGITS.map(() => sample(DIGITS)).join(""),
      },
    };
  }`;

test("real packages give each room and tick its own values, and the same wherever that tick runs", async () => {
  const loaded = await loadInstalled(`${SAMPLE}
    export default { predict: true, init: take, migrate: () => new Object3D().id, tick: (state, _, ctx) => (ctx.tick % 10 < 3 ? take() : state) };`);
  const [room, neighbour] = [1, 2].map((byte) => loaded.game.create(seedOf(byte)));
  const states: any[] = [room.state];
  for (const tick of [0, 1, 2]) {
    const resumed = loaded.open().restore(seedOf(1), room.save());
    for (const each of [neighbour, room, resumed]) each.step(frame(tick));
    expect(resumed.state).toEqual(room.state);
    states.push(room.state);
  }
  const distinct = (values: unknown[]) => new Set(values).size;
  for (const key in states[0].ids) expect(distinct(states.map(({ ids }) => ids[key])), key).toBe(4);
  states.push(neighbour.state);
  for (const key in states[0].drawn) expect(distinct(states.map(({ drawn }) => drawn[key])), key).toBe(5);
  expect(distinct(states.map(({ fixed }) => fixed.join()))).toBe(1);
  const { v4, v7 } = states[2].drawn;
  expect(v4).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  expect(Number.parseInt(v7.replace("-", "").slice(0, 12), 16)).toBe(DATE_MS + 20);
  expect(examine(loaded, { ticks: 12 })).toMatchObject({ ok: true, warnings: [] });

  const migrations = [room, neighbour].map((each) => loaded.game.migrate(seedOf(1), each.save()).state);
  expect(distinct([...migrations, ...states.slice(0, 4).map(({ ids }) => ids.object)])).toBe(6);

  for (const sync of ["rollback", "state"] as const) {
    const match = createMatch(loaded, { sync, predict: sync === "state", network: { latencyMs: 30 } });
    const ann = await match.join();
    await match.run(25);
    expect(ann.confirmed.state).toEqual(match.stateAt(ann.confirmed.tick));
    expect([ann.stats.desyncs, match.faults]).toEqual([0, []]);
    await match.close();
  }
});

test("a world's systems use them too, as they are made and as they run", async () => {
  const loaded = await loadInstalled(`import { defineWorld, ECSSystem } from "tickwork";
    import { RNG } from "rot-js"; import { createNoise2D } from "simplex-noise"; import { v7 } from "uuid";
    import { Match } from "${WORLD}code-gen/core.ts"; import { SkirmishRunner } from "${WORLD}code-gen/runner.ts";
    @ECSSystem() class Weather {
      noise = createNoise2D();
      constructor(private match: Match) {}
      update(tick: number) { this.match.luck = this.noise(tick / 9, 0.5) + RNG.getUniform() + parseInt(v7().slice(-8), 16); }
    }
    export default defineWorld({ runner: SkirmishRunner, systems: [Weather] });`);
  const [world, neighbour] = [1, 2].map((byte) => loaded.game.create(seedOf(byte)));
  for (const tick of [0, 1]) {
    const resumed = loaded.open().restore(seedOf(1), world.save());
    for (const each of [neighbour, world, resumed]) each.step(frame(tick));
    expect(resumed.hash()).toBe(world.hash());
    expect(neighbour.hash()).not.toBe(world.hash());
  }
  const match = createMatch(loaded, { network: { latencyMs: 30 } });
  const ann = await match.join();
  await match.run(25);
  expect([ann.confirmed.hash, match.faults]).toEqual([match.hashAt(ann.confirmed.tick), []]);
});

describe("a package", () => {
  async function stepped(lib: string, members?: string) {
    const room = (await loadWith(lib, members)).game.create(seedOf(1));
    room.step(frame(5));
    return room;
  }

  test("reads the room's time, however it comes by the clock", async () => {
    const room = await stepped(`const root = typeof self == "object" && self, { now } = Date;
      class Late extends Date {}
      exports.f = (function (D) { return function () {
        const self = { Date: 1 }, made = new Date;
        return [now(), +made, +new root.Date(), +new globalThis.Date, D.now(), root["Date"].now(), performance.now(),
          +new Date(5), made instanceof Date && made.constructor === Date, self.Date, +new Late()];
      }; })(Date);`);
    const now = DATE_MS + 100;
    expect(room.state.got).toEqual([...Array(6).fill(now), 100, 5, true, 1, now]);
  });

  test("draws nothing that ctx.random does, and leaves its draws as they were", async () => {
    const tick = "tick: (_, __, ctx) => [f(), ctx.random(), ctx.random()]";
    const [drawing, idle] = await Promise.all(
      ["Math.random()", "0"].map((draw) => stepped(`exports.f = () => ${draw};`, tick)),
    );
    expect(drawing.state.slice(1)).toEqual(idle.state.slice(1));
    expect(new Set(drawing.state).size).toBe(3);
  });

  test.each(["Math.random()", "Date.now()", "performance.now()", "crypto.randomUUID()", "0"])(
    "that takes %s keeps a room awake only if the next tick could differ",
    async (taken) => {
      const room = await stepped(`exports.f = () => ${taken} === -1;`);
      room.step(frame(6));
      expect(room.isAtRest).toBe(taken === "0");
    },
  );

  test("shows a view nothing of the tick's draws", async () => {
    const members = "tick: () => f(), view: () => f()";
    const room = await stepped("exports.f = () => Math.random();", members);
    expect(room.openFeed().advance(5, ["ann"]).faults.get("ann")).toMatchObject({ code: "forbidden-api" });
  });

  test("gives each migration draws of its own", async () => {
    const members = "init: () => [f()], migrate: (old) => [...old, f()], tick: (state) => state";
    const { game } = await loadWith("exports.f = () => crypto.randomUUID();", members);
    const once = game.migrate(seedOf(1), game.create(seedOf(1)).save());
    expect(new Set(game.migrate(seedOf(1), once.save()).state).size).toBe(3);
  });

  test("lends nothing to the author's callback", async () => {
    const members = "tick: () => f(() => Math.random())";
    await expect(stepped("exports.f = (g) => Math.random() + g();", members)).rejects.toThrow("ctx.random()");
  });
});

test("a replay file gives packages the draws that the room gave them", async () => {
  const loaded =
    await loadInstalled(`import { RNG } from "rot-js"; import { nanoid } from "nanoid"; import { v7 } from "uuid";
    export default { init: () => [nanoid()], tick: (state) => [...state, [RNG.getUniform(), nanoid(), v7()]] };`);
  const states: unknown[] = [];
  const { bytes } = recordGame([{ loaded, ticks: 12 }], (_, state) => {
    states.push(structuredClone(state()));
    return [];
  });
  const replay = await openReplay(bytes, { trust: true });
  for (const tick of [10, 3]) {
    replay.seek(tick);
    expect(replay.state).toEqual(states[tick + 1]);
  }
});

test("no room reads the seed that another gave rot-js, in a tick that threw or in a view", async () => {
  const { game } = await loadInstalled(`import { RNG } from "rot-js";
    export default {
      tick(_, __, ctx) { if (ctx.tick === 9) { RNG.setSeed(7); throw new Error("half way"); } return RNG.getUniform(); },
      view: () => RNG.getUniform(),
    };`);
  const [alone, thrower, after] = [1, 2, 1].map((byte) => game.create(seedOf(byte)));
  alone.step(frame(0));
  expect(() => thrower.step(frame(9))).toThrow("half way");
  after.step(frame(0));
  expect(after.state).toBe(alone.state);
  for (const room of [alone, after])
    expect(room.openFeed().advance(0, ["ann"]).faults.get("ann")).toMatchObject({ code: "forbidden-api" });
});

test("rot-js keeps to a seed that the tick sets, and the whole of lodash loads", async () => {
  const { game } = await loadInstalled(`import { RNG } from "rot-js"; import _ from "lodash";
    export default { tick: () => [RNG.setSeed(7).getUniform(), _.now(), _.shuffle(_.range(20)).join()] };`);
  const [first, second] = [1, 2].map((byte) => game.create(seedOf(byte)));
  for (const room of [first, second]) room.step(frame(0));
  const { RNG } = await import("rot-js");
  expect(first.state.slice(0, 2)).toEqual([RNG.setSeed(7).getUniform(), DATE_MS]);
  expect(second.state[2]).not.toBe(first.state[2]);
});
