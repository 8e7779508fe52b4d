import { describe, expect, it } from "vitest";
import type { Realm } from "../realm/realm.ts";
import type { Ctx } from "./contract.ts";
import { OPEN_REALM, runRoom, SEED } from "./fixtures/running-room.ts";
import { createRoomGame } from "./room-game.ts";

const tick = (state: unknown) => state;
const withCode = (code: string, text: string) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

describe("loading a room", () => {
  it.each([
    [tick, "must be an object"],
    [{}, "needs a `tick"],
    [{ tick: 1 }, "`tick` is 1; it must be a function"],
    [{ tick, maxPlayers: 2 }, "Did you mean `maxPeers`?"],
    [{ tick, onJoin() {} }, "reach `tick` in its `inputs`"],
    [{ tick, maxPeers: 0 }, "`maxPeers` is 0"],
    [{ async tick() {} }, "Remove its `async`"],
    [{ tick, view: tick, sync: "rollback" }, "`view` cannot hide anything"],
    [{ tick, precision: { "creeps[*].x": 1 } }, 'as in "creeps.*.x"'],
  ])("refuses %o", (definition, text) => {
    expect(() => createRoomGame(definition, OPEN_REALM)).toThrow(withCode("bad-game", text));
  });

  it("accepts Silt's members, with a notice for each", () => {
    const { notices, settings } = createRoomGame({ tick, wire: "binary", snapshotEvery: 2 }, OPEN_REALM);
    expect(notices).toEqual([expect.stringContaining("`wire`"), expect.stringContaining("`snapshotEvery`")]);
    expect(settings).toMatchObject({ kind: "room", sync: "state", tickRate: 60, maxPeers: 64 });
  });

  it("runs init once, with randomness that follows the seed, and not for a blank or restored room", () => {
    let draw: (() => number) | undefined;
    let calls = 0;
    const realm: Realm = {
      exports: {},
      duringInit(random, init) {
        draw = random;
        calls++;
        return init();
      },
    };
    const game = createRoomGame({ tick, init: () => draw?.() }, realm);
    const [a, b, other] = [SEED, SEED, new Uint8Array(16)].map((seed) => game.create(seed));
    expect([a.state === b.state, a.state === other.state]).toEqual([true, false]);
    expect([game.createBlank(SEED).state, game.restore(SEED, a.save()).state, calls]).toEqual([
      undefined,
      a.state,
      3,
    ]);
  });

  it("checks what init returns", () => {
    expect(() => runRoom({ tick, init() {} })).toThrow(withCode("no-return", "`init`"));
    expect(() => runRoom({ tick, init: () => ({ at: new Date(Number.NaN) }) })).toThrow(
      "state.at is an invalid Date",
    );
  });
});

describe("a tick", () => {
  it("gets undefined first without init, copies of its entries, and the time", () => {
    const room = runRoom({
      tickRate: 20,
      tick(state = { seen: [] }, inputs, { tick, dt, time }) {
        state.seen.push({ inputs: structuredClone(inputs), tick, dt, time });
        for (const input of inputs) if (input.kind === "input") input.data.x = 9;
        return state;
      },
    });
    const held = { kind: "input", id: "ann", data: { x: 1 } } as const;
    room.step();
    room.step(
      { kind: "join", id: "ann" },
      { kind: "leave", id: "bob", reason: "left" },
      { kind: "event", id: "ann", data: 1 },
      held,
    );
    expect(held.data).toEqual({ x: 1 });
    expect(room.state.seen[1]).toEqual({
      inputs: [
        { kind: "join", id: "ann" },
        { kind: "leave", id: "bob", reason: "left" },
        { kind: "event", from: "ann", data: 1 },
        { kind: "input", from: "ann", data: { x: 1 } },
      ],
      tick: 1,
      dt: 0.05,
      time: 0.05,
    });
  });

  it("draws the same numbers for the same tick, however often it was tried", () => {
    const definition = { tick: (_state: unknown, _inputs: unknown, { random }: Ctx) => [random(), random()] };
    const [straight, rehearsed] = [runRoom(definition), runRoom(definition)];
    rehearsed.simulation.rehearse({ tick: 0, entries: [], skipped: false });
    expect(rehearsed.state).toBeUndefined();
    straight.step();
    rehearsed.step();
    const first = straight.state;
    straight.step();
    expect(rehearsed.state).toEqual(first);
    expect(new Set([...first, ...straight.state]).size).toBe(4);
  });

  it("emits events as they were at the call", () => {
    const room = runRoom({
      tick(_state, _inputs, ctx) {
        const event = { n: 1 };
        ctx.emit(event);
        event.n = 1 / 0;
        ctx.emitTo("ann", event);
        return null;
      },
    });
    expect(room.step()).toEqual([{ json: '{"n":1}' }, { json: '{"n":1e999}', to: "ann" }]);
  });

  it.each([
    [(ctx: Ctx) => ctx.emit({ hit: [1n] }), "state", "event.hit[0] is a bigint"],
    [(ctx: Ctx) => ctx.emitTo(null as any, 1), "state", "needs a peer's id"],
    [(ctx: Ctx) => ctx.emitTo("ann", 1), "rollback", "cannot keep an event private"],
  ] as const)("fails on a bad emit (%#)", (emit, sync, text) => {
    expect(() => runRoom({ sync, tick: (_state, _inputs, ctx) => [emit(ctx)] }).step()).toThrow(text);
  });

  it("cannot use the ctx of an earlier tick", () => {
    let kept: Ctx | undefined;
    const room = runRoom({
      tick(_state, _inputs, ctx) {
        kept ??= ctx;
        return kept.random();
      },
    });
    const emitted = room.step();
    expect(() => kept?.emit(1)).toThrow(withCode("stale-ctx", "ctx.emit()"));
    expect(() => room.step()).toThrow(withCode("stale-ctx", "ctx.random()"));
    expect(emitted).toEqual([]);
  });
});

describe("saved state", () => {
  const saved = runRoom({ tick, init: () => ({ hp: 1 / 0, name: "é" }) }).simulation.save();

  it("is JSON, and is reshaped only by migrate", () => {
    expect(new TextDecoder().decode(saved)).toBe('{"hp":1e999,"name":"é"}');
    const game = createRoomGame({ tick, migrate: (old: any) => ({ health: old.hp }) }, OPEN_REALM);
    expect(game.restore(SEED, saved).state).toEqual({ hp: 1 / 0, name: "é" });
    expect(game.migrate(SEED, saved).state).toEqual({ health: 1 / 0 });
  });

  it("comes from init when old code had made none", () => {
    const none = runRoom({ tick }).simulation.save();
    expect(createRoomGame({ tick, init: () => 7 }, OPEN_REALM).migrate(SEED, none).state).toBe(7);
  });

  it("is refused by name if it is damaged, or if migrate loses it", () => {
    const game = createRoomGame({ tick, migrate() {} }, OPEN_REALM);
    expect(() => game.restore(SEED, saved.slice(1))).toThrow(withCode("bad-save", "not a room's"));
    expect(() => game.migrate(SEED, saved)).toThrow(withCode("no-return", "`migrate`"));
  });
});

describe("precision", () => {
  it("rounds what clients get, by the most specific path, and leaves the server exact", () => {
    const first = {
      rows: [{ x: 0.31, y: 0.31, tag: "a" }],
      byId: { a: { at: [1.26, 1.26] }, b: { at: [1.26] } },
      far: 1 / 0,
      t: 13,
    };
    const precision = { "rows.*.x": 0.1, byId: 1 / 4, "byId.a.at.1": 1, far: 0.5, t: 5, "not.there": 1 };
    const room = runRoom({ tick, init: () => first, precision });
    const { replica } = room.join("ann");
    room.send();
    expect(replica.state).toEqual({
      rows: [{ x: 0.3, y: 0.31, tag: "a" }],
      byId: { a: { at: [1.25, 1] }, b: { at: [1.25] } },
      far: 1 / 0,
      t: 15,
    });
    expect(room.state).toEqual(first);
  });

  it("rounds long runs of like rows, around an odd one and an index with a hint of its own", () => {
    const rowsOf = (x: number, y: number) =>
      Array.from({ length: 300 }, (_, at) => (at === 200 ? { x } : { tag: "a", y, x }));
    const first = { some: rowsOf(0.3, 0.3), all: rowsOf(0.3, 0.3), one: rowsOf(0.3, 0.3) };
    const room = runRoom({
      tick,
      init: () => first,
      precision: { "some.*.x": 0.25, "all.*": 0.5, "one.7.x": 1 },
    });
    const { replica } = room.join("ann");
    room.send();
    const one = rowsOf(0.3, 0.3).with(7, { tag: "a", y: 0.3, x: 0 });
    expect(replica.state).toEqual({ some: rowsOf(0.25, 0.3), all: rowsOf(0.5, 0.5), one });
  });

  it("makes noise cost a few bits a number", () => {
    const room = runRoom({
      init: () => ({ xs: Array(100).fill(500) }),
      tick: ({ xs }, _inputs, ctx) => ({ xs: xs.map((x: number) => x + ctx.random()) }),
      precision: { "xs.*": 1 / 64 },
    });
    const { replica, received } = room.join("ann");
    for (let ticks = 0; ticks < 10; ticks++) {
      room.step();
      room.send();
    }
    expect(replica.state.xs).toEqual(room.state.xs.map((x: number) => Math.round(x * 64) / 64));
    expect(received[9].length).toBeLessThan(130);
  });
});
