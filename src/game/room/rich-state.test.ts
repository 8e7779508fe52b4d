import { describe, expect, it } from "vitest";
import { seededRandom } from "../../core/codec/fixtures/random-edits.ts";
import { plainJsonOf } from "../../core/codec/plain-json.ts";
import { playRich } from "./fixtures/rich-play.ts";
import { Bag, firstState, Point, richRoom, viewOf } from "./fixtures/rich-room.ts";
import { OPEN_REALM, runRoom, SEED } from "./fixtures/running-room.ts";
import { createRoomGame } from "./room-game.ts";
import { RoomReplica } from "./room-replica.ts";
import { ViewFeed } from "./view-feed.ts";

const [SEEDS, TICKS] = process.env.TICKWORK_FULL ? [100, 300] : [2, 60];
const classes = { Point, Bag };
const gameOf = (room: object) =>
  createRoomGame({ tick: (state: unknown) => state, ...room }, OPEN_REALM, {}, ViewFeed);

/** A room whose ticks are whatever `play` is given, which returns the size of the update. */
function scripted(first: () => unknown, members = {}) {
  let change: (state: any) => unknown = () => {};
  const tick = (state: unknown) => {
    change(state);
    return state;
  };
  const room = runRoom({ classes, init: first, tick, ...members });
  const viewer = room.join("ann");
  room.send();
  const play = (next: typeof change = () => {}) => {
    change = next;
    room.step();
    room.send();
    return viewer.received.at(-1)!.length;
  };
  return { room, viewer, play };
}

it.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "keeps replicas, saves, hashes, views and predictions equal to ordinary JavaScript's state (seed %i)",
  (seed) => {
    const trace = playRich(gameOf(richRoom), gameOf({ ...richRoom, view: viewOf }), seed, TICKS);
    expect(new Set(trace).size).toBeGreaterThan(TICKS / 2);
  },
);

it("reads and builds instances and Maps by generated code as by the walk", () => {
  const { room, viewer, play } = scripted(
    () => new Map(Array.from({ length: 2100 }, (_, id) => [id, new Bag(new Point())])),
  );
  for (let ticks = 0; ticks < 3; ticks++) play((bags) => bags.get(7).item.x++);
  play((bags) => bags.delete(8) && Object.setPrototypeOf(bags.get(9), Point.prototype));
  expect([room.state.get(7).item.sum, room.state.get(7).kind(), room.state.get(9) instanceof Point]).toEqual([
    3,
    "bag",
    true,
  ]);
  expect(viewer.replica.hash()).toBe(room.simulation.hash());
});

it("sees a plain object of an earlier tick become an instance", () => {
  const { room, play } = scripted(() => ({ bag: { item: 1 } }));
  play();
  play(({ bag }) => Object.setPrototypeOf(bag, Bag.prototype));
  expect(room.game.restore(SEED, room.simulation.save()).state).toStrictEqual({ bag: new Bag(1) });
});

it("sends a few bytes for a small change to any kind", () => {
  const many = <T>(make: (at: number) => T) => Array.from({ length: 500 }, (_, at) => make(at));
  const { play } = scripted(() => ({
    map: new Map(many((at) => [`p${at}`, { hp: at }])),
    set: new Set(many((at) => `s${at}`)),
    floats: new Float32Array(many(Math.sin)),
    points: many(() => new Point()),
    at: new Date(1e12),
    gold: 10n ** 6n,
  }));
  for (const change of [
    (state: any) => state.map.get("p250").hp++,
    (state: any) => state.map.delete("p100"),
    (state: any) => state.map.set("new", { hp: 1 }),
    (state: any) => state.set.delete("s7") && state.set.add("s7"),
    (state: any) => (state.floats[300] = 0.5),
    (state: any) => state.points[9].y++,
    (state: any) => state.at.setTime(1e12 + 1000),
    (state: any) => state.gold++,
  ])
    expect(play(change), String(change)).toBeLessThan(20);
});

it("tells every kind from the others by its hash, and leaves the save of plain data as JSON", () => {
  const states = [
    [1],
    new Set([1]),
    Uint8Array.of(1),
    Int8Array.of(1),
    new Date(1),
    1n,
    "1",
    ["1"],
    [[1, 1]],
    { 1: 1 },
  ];
  const maps = [new Map([[1, 1]]), new Map([["1", 1]]), new Map([[1n, 1]])];
  const hashes = [...states, ...maps].map((state) =>
    gameOf({ init: () => state })
      .create(SEED)
      .hash(),
  );
  expect(new Set(hashes).size).toBe(hashes.length);
  const plain = { tiles: Array(100).fill(2), "~": ["Map", "", 1] };
  expect(
    new TextDecoder().decode(
      gameOf({ init: () => plain })
        .create(SEED)
        .save(),
    ),
  ).toBe(JSON.stringify(plain));
});

it.each<[() => unknown, string]>([
  [() => new Map([["ann", { hp: Number.NaN }]]), 'state.it.get("ann").hp is NaN'],
  [() => new Map([[5, undefined]]), "state.it.get(5) is undefined"],
  [
    () => Object.assign(new Map(), { ann: 1 }),
    'a Map with the property "ann", which is no part of it. Use set(',
  ],
  [() => new Set([1, () => {}]), "state.it[1] is a function"],
  [
    () => new Bag(new (class Stranger {})()),
    "state.it.item is an instance of Stranger. List its class in the room, as in `classes: { Stranger }`",
  ],
  [() => new (class Heir extends Point {})(), "is an instance of Heir. List its class"],
  [() => new (class Index extends Map {})(), "Index, which extends Map. Keep the Map in a field"],
  [() => new ArrayBuffer(8), "ArrayBuffer, which cannot be state. Use a typed array"],
  [() => Object(1n), "state.it is an instance of BigInt"],
  [() => new Map().values(), "state.it is an iterator. Make an array of it"],
  [() => /a/, "state.it is an instance of RegExp"],
  [
    () => ((map) => map.set(1, new Set([map])))(new Map()),
    "state.it.get(1)[0] is a cycle: it leads back to state.it",
  ],
])("refuses what cannot be state, with its path and the fix (%#)", (make, message) => {
  expect(() => scripted(() => ({})).play((state) => (state.it = make()))).toThrow(message);
});

it("refuses a class whose instances could not be copied", () => {
  class Safe {
    #gold = 0;
    gold() {
      return this.#gold;
    }
  }
  expect(() => gameOf({ classes: { Heir: class extends Safe {} } })).toThrow("has the private member #gold");
  expect(() => gameOf({ classes: { Queue: class extends Array {} } })).toThrow("extends the built-in Array");
  expect(() => gameOf({ classes: { point: new Point() } })).toThrow("`classes.point` is not a class");
  expect(() => gameOf({ classes: [Point] })).toThrow("must be an object of classes");
});

it("carries instances over to new code, through a new name or `migrate`", () => {
  const saved = gameOf({ classes, init: () => new Map([["ann", new Bag(5n)]]) })
    .create(SEED)
    .save();
  class Sack {}
  const carried = (room: object) => (gameOf(room).migrate(SEED, saved).state as any).get("ann");
  expect(() => carried({ classes: { Sack } })).toThrow("instances of Bag, which `classes` no longer lists");
  expect(carried({ classes: { Sack, Bag: Sack } })).toStrictEqual(Object.assign(new Sack(), { item: 5n }));
  expect(carried({ migrate: (state: unknown) => state })).toStrictEqual({ item: 5n });
});

it.each<(state: any) => unknown>([
  (state) => state.map.set("b", 1),
  (state) => state.map.get("a").item++,
  (state) => state.set.clear(),
  (state) => state.at.setTime(5),
  (state) => state.small[1]++,
  (state) => state.tiles.subarray(90).fill(3),
  (state) => state.big[0]++,
  (state) => state.rows[5]++,
])("keeps a view's write from the game and from other viewers: %s", (write) => {
  const first = () => ({
    map: new Map([["a", new Bag(1)]]),
    set: new Set([1]),
    at: new Date(0),
    small: new Float32Array(3),
    tiles: new Uint8Array(100),
    big: new BigInt64Array(1),
    rows: Array(100).fill(0),
  });
  const view = (state: unknown, id: string) => (id === "ann" ? [write(state)] : state);
  const room = runRoom({ classes, init: first, tick: (state) => state, view });
  const [, bob] = [room.join("ann"), room.join("bob")];
  expect([...room.send().faults]).toEqual([["ann", expect.objectContaining({ code: "view-changes-state" })]]);
  expect([bob.replica.state, room.state]).toEqual([first(), first()]);
});

it("keeps a write by `mayFollow` to a typed array from its later answers", () => {
  const mayFollow = ({ open }: any, _: unknown, id: string) => (id === "ann" ? ++open[0] : open[0]) > 0;
  const { room } = scripted(() => ({ open: new Uint8Array(1) }), { mayFollow });
  const ask = (id: string) => room.simulation.openFollowRule?.()({ id: "sam", data: null }, id);
  expect(() => ask("ann")).toThrow("read-only Uint8Array");
  expect(ask("bob")).toBe(false);
});

it("rounds for `precision` within each kind", () => {
  const first = () => ({
    map: new Map([[1, new Bag(0.3)]]),
    at: Float64Array.of(0.3, 0.3),
    long: Array(99).fill(0.3),
  });
  const { viewer } = scripted(first, { precision: { "map.*.item": 0.25, "at.1": 0.25, long: 0.25 } });
  const { map, at, long } = viewer.replica.state;
  expect([map.get(1).item, ...at, long[98]]).toEqual([0.25, 0.3, 0.25, 0.25]);
});

it("leaves the integers of a typed array exact, where a rounded one would be cut or would wrap", () => {
  const first = () => ({
    a: { hp: 255, tiles: Uint8Array.of(255, 2) },
    b: [Int8Array.of(2), 2],
    c: Int8Array.of(127),
  });
  const { viewer } = scripted(first, { precision: { a: 2, b: 0.75, "c.*": 4 } });
  expect(viewer.replica.state).toEqual({
    ...first(),
    a: { ...first().a, hp: 256 },
    b: [Int8Array.of(2), 2.25],
  });
});

it("blends and saves a history of Maps, instances and typed arrays", () => {
  const at = (x: number) =>
    new Map([["ann", new Bag([Object.assign(new Point(), { x }), Float32Array.of(x), 2n])]]);
  let seen: unknown;
  const game = gameOf({
    classes,
    init: () => at(0),
    history: (state: unknown) => state,
    tick(_: unknown, __: unknown, ctx: any) {
      seen = ctx.seenBy({ kind: "event", behind: 2.5 });
      return at(ctx.tick + 1);
    },
  });
  let simulation = game.create(SEED);
  for (let tick = 0; tick < 8; tick++) {
    simulation = game.restore(SEED, simulation.save());
    simulation.step({ tick, entries: [], skipped: false });
  }
  expect(seen).toStrictEqual(at(5.5));
});

it("answers damaged updates with `malformed` or a wrong state, and nothing worse", () => {
  const random = seededRandom(1);
  const codes = new Set<unknown>();
  const { viewer } = scripted(() => firstState(3).parts.slice(0, 3));
  for (let tries = 0; tries < 300; tries++) {
    const bytes = viewer.received[0].slice();
    bytes[Math.floor(random() * bytes.length)] ^= 1 << Math.floor(random() * 8);
    try {
      new RoomReplica(classes).apply(bytes);
    } catch (thrown) {
      codes.add((thrown as any).code);
    }
  }
  expect([...codes]).toEqual(["malformed"]);
});

it("sees a write to a long list of names", () => {
  const { viewer, play } = scripted(() => Array(300).fill("grass"));
  for (const at of [0, 150, 299]) play((tiles) => (tiles[at] = "wall"));
  expect(viewer.replica.state.filter((tile: string) => tile === "wall").length).toBe(3);
});

it("gives any state as plain JSON", () => {
  const state = [new Map([["__proto__", new Bag(1n)]]), new Set([Uint8Array.of(1)]), new Date(0), Number.NaN];
  expect(JSON.stringify(plainJsonOf(state))).toBe(
    '[{"__proto__":{"item":"1"}},[[1]],"1970-01-01T00:00:00.000Z","NaN"]',
  );
});

describe.each<[string, (tiles: number[]) => any, (map: any) => any]>([
  ["nested arrays", (tiles) => [tiles.slice(0, 101), tiles.slice(101)], (map) => map[1]],
  ["a flat array", (tiles) => tiles, (map) => map],
  ["a typed array", (tiles) => Uint8Array.from(tiles), (map) => map],
])("a tile map as %s", (_, make, rowOf) => {
  const first = () => ({ map: make(Array.from({ length: 203 }, (_, at) => at % 5)) });
  const cellsOf = ({ simulation }: any) => simulation.openFeed().state.root.count;

  it("takes no cells at rest, and shows a write to any tile in a few bytes", () => {
    const { room, viewer, play } = scripted(first);
    const model = first();
    for (let ticks = 0; ticks < 40; ticks++) expect(play()).toBe(1);
    for (let at = 0; at < rowOf(model.map).length; at++) {
      rowOf(model.map)[at] = 9;
      expect(play(({ map }) => (rowOf(map)[at] = 9))).toBeLessThan(9);
      expect(String(viewer.replica.state.map)).toBe(String(model.map));
    }
    expect(cellsOf(room)).toBe(0);
  });

  it("comes to rest again after a new level, without being sent again", () => {
    const { room, viewer, play } = scripted(first);
    play(({ map }) => rowOf(map).fill(7));
    expect(cellsOf(room)).toBeGreaterThan(100);
    for (let ticks = 0; ticks < 60; ticks++) expect(play()).toBeLessThan(ticks === 0 ? 200 : 9);
    expect([cellsOf(room), viewer.replica.state]).toEqual([0, room.state]);
  });

  it("forgets a write off its edge, and one of a tick that failed", () => {
    const { room, play } = scripted(first);
    for (let ticks = 0; ticks < 40; ticks++) play();
    play(({ map }) => Object.assign(rowOf(map), { [-1]: 1, undefined: 1 }));
    const failing = ({ map }: any) => rowOf(map).fill(8).missing();
    play((state) => (state.seen = [-1, "undefined"].some((key) => key in rowOf(state.map))));
    expect(() => play(failing)).toThrow("missing");
    play();
    expect(room.state).toEqual({ ...first(), seen: false });
  });
});
