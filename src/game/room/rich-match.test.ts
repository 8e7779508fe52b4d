import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Quaternion, Vector3 } from "three";
import { createInterpolator, openReplay } from "tickwork/client";
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { eventually, join as joinServer, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { sameData } from "../../client/react/same-data.ts";
import { hashPlain } from "../../core/codec/plain-hash.ts";
import { recordGame } from "../../core/journal/fixtures/record-game.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { writeProject } from "../../tools/bundle/fixtures/project.ts";
import { treeRows } from "../../tools/devtools/state-tree.ts";
import { examine } from "../../tools/doctor/examine.ts";
import { Bag } from "./fixtures/rich-room.ts";

const FLIGHT = `
  import { vec2 } from "gl-matrix";
  import { Quaternion } from "three/src/math/Quaternion.js";
  import { Vector3 } from "three/src/math/Vector3.js";
  class Ship {
    at = new Vector3();
    facing = new Quaternion();
    wind = vec2.fromValues(1, 0);
    fly(turn: number) {
      this.facing.multiply(new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), turn));
      vec2.rotate(this.wind, this.wind, [0, 0], turn);
      this.at.add(new Vector3(this.wind[0], 0, 1).applyQuaternion(this.facing));
    }
  }
  export default {
    classes: { Ship, Vector3, Quaternion },
    init: () => ({ ships: new Map(), flown: 0n, joinedAt: null }),
    tick(state, inputs, ctx) {
      for (const input of inputs) {
        if (input.kind === "join") state.ships.set(input.id, new Ship()), (state.joinedAt = new Date(ctx.now));
        if (input.kind === "input" && typeof input.data === "number") state.ships.get(input.from).fly(input.data), state.flown++;
      }
      return state;
    },
  };`;

let flight: Awaited<ReturnType<typeof loadGame<any>>> | undefined;
async function loadFlight() {
  const entry = writeProject(FLIGHT);
  symlinkSync(
    fileURLToPath(new URL("../../../node_modules", import.meta.url)),
    join(dirname(entry), "node_modules"),
    "junction",
  );
  flight ??= await loadGame<any>(entry);
  return flight;
}

it("passes the doctor with three's and gl-matrix's vectors in state", async () => {
  expect(examine(await loadFlight(), { ticks: 40 })).toMatchObject({ problems: [], warnings: [] });
});

it.each([{}, { predict: true }, { sync: "rollback" as const }])("plays with them: %o", async (mode) => {
  const match = createMatch(await loadFlight(), { ...mode, network: { latencyMs: 30 } });
  onTestFinished(() => match.close());
  const [ann, bob] = [await match.join({ classes: { Vector3, Quaternion } }), await match.join()];
  ann.send(0.1);
  bob.send(-0.2);
  await match.run(70);
  const follows = Object.keys(mode).length === 0;
  const asked: any = await match.server.room("match", "main").state();
  for (const state of [ann.state, asked, match.stateAt(60)]) {
    const { at, wind } = state.ships.get(bob.id);
    expect([at.length() > 1, wind.constructor, typeof state.flown]).toEqual([true, Float32Array, "bigint"]);
    expect(state.joinedAt.getHours()).toBe(new Date(+match.state.joinedAt).getHours());
  }
  expect(typeof bob.state.ships.get(ann.id).at.length).toBe(follows ? "undefined" : "function");
  for (const { confirmed, stats } of [ann, bob])
    expect([confirmed.hash, stats.desyncs]).toEqual([match.hashAt(confirmed.tick), 0]);
});

const SLIDE = `class Dot {
    at = new Float32Array(2);
    slide() { this.at[0]++; }
  }
  export default {
    classes: { Dot },
    init: () => ({ dots: new Map([[7n, new Dot()]]), seen: new Set(), tiles: new Uint8Array(64), at: new Date(0) }),
    tick(state, inputs, { tick }) {
      state.dots.get(7n).slide();
      if (tick % 100 === 0) state.seen.add(tick), state.tiles[tick / 100]++, state.at.setTime(tick);
      return state;
    },
    view: (state) => state,
  };`;

it("plays them from a replay file, through seeks to either side of a checkpoint", async () => {
  const { bytes, hashes } = recordGame([{ loaded: await gameFrom(SLIDE), ticks: 620 }], (tick) =>
    tick === 0 ? [{ kind: "join", id: "ann" }] : [],
  );
  const whole = await openReplay<any>(bytes, { trust: true });
  const viewed = await openReplay<any>(bytes, { trust: true, viewer: "ann" });
  for (const tick of [610, 150, 599]) {
    const hundreds = Array.from({ length: Math.floor(tick / 100) + 1 }, (_, at) => at * 100);
    for (const replay of [whole, viewed]) {
      replay.seek(tick);
      expect(replay.state).toEqual({
        dots: new Map([[7n, { at: Float32Array.of(tick + 1, 0) }]]),
        seen: new Set(hundreds),
        tiles: new Uint8Array(64).fill(1, 0, hundreds.length),
        at: new Date(hundreds.at(-1)!),
      });
      expect([typeof replay.state.dots.get(7n).slide, replay.confirmed.hash]).toEqual([
        "function",
        hashes[tick],
      ]);
    }
  }
});

it.each([{}, { predict: true }])(
  "draws a Map's instances smoothly through an interpolator: %o",
  async (mode) => {
    const match = createMatch(await gameFrom(SLIDE), {
      ...mode,
      seed: 3,
      network: { latencyMs: 40, jitterMs: 15 },
    });
    onTestFinished(() => match.close());
    const interpolator = createInterpolator<any>(await match.join());
    const dots = interpolator.track<[bigint, any], "x">({
      entities: (state) => state.dots,
      key: ([id]) => String(id),
      values: { x: ([, dot]) => dot.at[0] },
    });
    await match.run(40);
    for (let frame = 0; frame < 30; frame++) {
      await match.run(1);
      const tick = interpolator.update();
      expect(dots.entities.map(({ key, x }) => [key, x])).toEqual([["7", expect.closeTo(tick + 1)]]);
    }
  },
);

it("has a page load the reader of other kinds when it first meets one, and miss nothing meanwhile", async () => {
  const game = await gameFrom(`class Bag { item = 1n; }
    export default {
      classes: { Bag },
      init: () => ({ ticks: 0, bags: null }),
      tick(state, inputs, ctx) {
        if (inputs.some(({ kind }) => kind === "event")) state.bags = new Map([["a", new Bag()]]);
        ctx.emit(state.ticks++);
        return state;
      },
    };`);
  const { url } = await startServer({ games: { game } });
  const early = await joinServer<any>(url, { classes: { Bag } });
  const [statuses, heard]: [string[], number[]] = [[], []];
  early.on("status", (status) => void statuses.push(status));
  early.on("event", (ticks) => void heard.push(ticks as number));
  early.sendEvent("pack");
  await eventually(() => expect(early.state.bags?.get("a").kind()).toBe("bag"));
  const late = await joinServer<any>(url);
  expect(late.state.bags).toStrictEqual(new Map([["a", { item: 1n }]]));
  expect([statuses, early.stats.desyncs, early.confirmed.hash]).toEqual([[], 0, hashPlain(early.state)]);
  expect(heard).toEqual(heard.map((_, at) => heard[0] + at));
});

it("gives a tick a saved Date that cannot tell the machine's time zone", async () => {
  const game = await gameFrom("export default { init: () => new Date(0), tick: (at) => [at.getHours()] };");
  const seed = new Uint8Array(16);
  const simulation = game.open().restore(seed, game.open().create(seed).save());
  expect(() => simulation.step({ tick: 0, entries: [], skipped: false })).toThrow("getHours");
});

it("keeps a room on its old code until a class that is gone, or a record that is now a Map, is dealt with", async () => {
  const version = (members: string, seen = "{}") =>
    gameFrom(`class Hero { hp = 5; name() { return this.constructor.name; } }
      export default { ${members}, init: () => ({ hero: new Hero(), seen: ${seen} }), tick: (state) => state };`);
  const match = createMatch(await version("classes: { Player: Hero }"));
  onTestFinished(() => match.close());
  await match.join();
  const refused = [version("classes: { Hero }"), version("classes: { Player: Hero }", "new Map()")];
  const [gone, reshaped] = await Promise.all(refused);
  expect(() => match.reload(gone)).toThrow("instances of Player, which `classes` no longer lists");
  expect(() => match.reload(reshaped)).toThrow("`seen`");
  match.reload(await version("classes: { Hero, Player: Hero }"));
  match.reload(gone);
  expect(match.state.hero.name()).toBe("Hero");
});

it("shows each kind in the devtools, and marks where a recording differs", () => {
  const state = (hp: number) => ({
    by: new Map<unknown, unknown>([
      [1, new Bag(hp)],
      ["1", 2n],
    ]),
    at: new Date(0),
    set: new Set([Uint8Array.of(4)]),
  });
  const rows = treeRows(state(1), new Map(), { value: state(2) });
  expect(rows.map(({ key, text, recorded }) => [key, text, recorded].join("|"))).toEqual([
    "by|Map {2}|",
    "1|Bag {item: 1}|Bag {item: 2}",
    '"1"|2n|',
    "at|1970-01-01T00:00:00.000Z|",
    "set|Set [1]|",
    "0|(1) Uint8Array [4]|",
  ]);
});

it("has React compare what a selector builds by its contents", () => {
  const build = (last: number) => [new Map([[1, new Set([2n])]]), new Date(0), Uint8Array.of(last)];
  const memory = new Uint8Array(2);
  expect([sameData(build(1), build(1)), sameData(build(1), build(2))]).toEqual([true, false]);
  expect(sameData(memory.subarray(1), memory.subarray(1))).toBe(false);
});
