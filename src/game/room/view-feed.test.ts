import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { drift, editAtRandom, randomValue, seededRandom } from "../../core/codec/fixtures/random-edits.ts";
import { copyPlain, toJson } from "../../core/codec/plain.ts";
import { hashPlain } from "../../core/codec/plain-hash.ts";
import type { Room } from "./contract.ts";
import { runRoom } from "./fixtures/running-room.ts";

function cards(secret: string, view?: Room<any>["view"]) {
  return runRoom({
    init: () => ({ table: { pot: { coins: 0 }, pile: [] }, hands: { ann: ["two"], bob: [secret] } }),
    tick(state, _inputs, ctx) {
      state.table.pot.coins += ctx.random();
      if (ctx.tick % 7 === 0) state.table.pile.push({ card: ["ace", "king"][ctx.tick % 2] });
      if (ctx.tick % secret.length === 0) state.hands.bob.unshift(secret);
      return state;
    },
    view: view ?? (({ table, hands }, id) => ({ table, hand: hands[id] ?? null })),
  });
}

function run(room: ReturnType<typeof runRoom>, ticks: number) {
  for (let left = ticks - 1; left > 0; left--) {
    room.step();
    room.send();
  }
  room.step();
  return room.send();
}

describe("views", () => {
  it("give a late joiner its own view from its first tick", () => {
    const room = cards("ace");
    room.join("ann");
    run(room, 5);
    const { replica } = room.join("bob");
    for (let ticks = 0; ticks < 3; ticks++) {
      run(room, 1);
      expect(replica.state).toEqual({ table: room.state.table, hand: room.state.hands.bob });
      expect(replica.hash()).toBe(hashPlain(replica.state));
    }
  });

  it("send a player the same bytes in two games that differ only in another's secret", () => {
    const games = [cards("ace"), cards("seven of hearts")];
    for (const room of games) {
      for (const id of ["bob", "ann"]) room.join(id);
      run(room, 100);
      room.join("watcher");
      run(room, 200);
    }
    const [a, b] = games.map(
      ({ viewers }) =>
        (id: string) =>
          viewers.get(id)?.received,
    );
    expect([a("ann"), a("watcher")]).toEqual([b("ann"), b("watcher")]);
    expect(a("bob")).not.toEqual(b("bob"));
  });

  it("send each viewer what it would get alone in a game whose whole state was a copy of its view", () => {
    const property = fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const ids = ["a", "b", "c", "d"];
      const shown = new Map<string, unknown>();
      const crowded = runRoom({
        init: () => ({
          sides: [{ v: randomValue(random) }, { v: randomValue(random) }],
          sideOf: [0, 0, 0, 1],
        }),
        tick(state) {
          for (const side of state.sides) random() < 0.5 ? editAtRandom(side, random) : drift(side);
          if (random() < 0.03) state.sideOf[Math.floor(random() * 4)] = Math.floor(random() * 3);
          return state;
        },
        view(state, id) {
          shown.set(id, copyPlain(state.sides[state.sideOf[ids.indexOf(id)]]));
          return state.sides[state.sideOf[ids.indexOf(id)]];
        },
      });
      const alone = ids.map((id) => runRoom({ tick: () => null, view: () => shown.get(id) }));
      for (let tick = 0; tick < 300; tick++) {
        ids.forEach((id, index) => {
          if (tick === index * 20 || random() < 0.005)
            for (const room of [crowded, alone[index]]) room.join(id);
        });
        for (const room of [crowded, ...alone]) run(room, 1);
      }
      ids.forEach((id, index) => {
        const { received, replica } = crowded.viewers.get(id)!;
        expect(received).toEqual(alone[index].viewers.get(id)?.received);
        if (shown.get(id)) expect(toJson(replica.state, id)).toBe(toJson(shown.get(id), id));
      });
    });
    fc.assert(property, { seed: 1, numRuns: 8 });
  });

  it("share one encoding among equal views, once their chains have merged", () => {
    const room = cards("ace");
    for (const id of ["ann", "first"]) room.join(id);
    run(room, 20);
    room.join("second");
    const update = run(room, 130);
    expect(update.delta("first")).toBe(update.delta("second"));
    expect(update.delta("first")).not.toBe(update.delta("ann"));
  });

  it.each<[string, (state: any) => unknown, string]>([
    ["throws", () => JSON.parse("{"), "JSON"],
    ["is not plain", () => ({ seen: new WeakSet() }), "view.seen is an instance of WeakSet"],
    ["returns nothing", () => undefined, "`view` returned nothing"],
    ["sorts the state", (state) => state.table.pile.reverse(), "`view` may not change the state"],
    ["deletes from the state", (state) => delete state.hands.ann, "`view` may not change the state"],
  ])("fault only the viewer whose view %s, and carry on after", (_name, faulty, message) => {
    const room = cards("ace", (state, id, tick) => (id === "bob" && tick === 140 ? faulty(state) : state));
    const control = cards("ace");
    const viewers = [room.join("bob"), room.join("ann")];
    const update = run(room, 141);
    expect([...update.faults]).toEqual([
      ["bob", expect.objectContaining({ message: expect.stringContaining(message) })],
    ]);
    expect([update.delta("bob"), update.snapshot("bob")]).toEqual([undefined, undefined]);
    expect(viewers[1].replica.state).toEqual(room.state);
    run(room, 1);
    run(control, 142);
    for (const { replica } of viewers) expect(replica.state).toEqual(control.state);
  });

  it.each<[string, number, (things: unknown[]) => unknown]>([
    ["a list", 2, (things) => things],
    ["a list in an object", 3, (things) => ({ things })],
  ])("of %s whose things come and go may be as deep as any other", (_name, around, viewOf) => {
    const nested = (depth: number): unknown => (depth === 0 ? 1 : { in: nested(depth - 1) });
    for (const count of [2, 40]) {
      const view = (_state, id: string, tick: number) =>
        viewOf(
          Array.from({ length: count }, (_, at) => ({
            id: at + tick,
            part: nested(tick < 3 || at > 0 ? 0 : 8 - around + Number(id === "over")),
          })),
        );
      const room = runRoom({ tick: () => 0, view }, { limits: { stateBytes: 1e6, stateDepth: 8 } });
      for (const id of ["within", "over"]) room.join(id);
      run(room, 3);
      for (const _ of [1, 2])
        expect([...run(room, 1).faults]).toEqual([
          ["over", expect.objectContaining({ message: expect.stringContaining("stateDepth") })],
        ]);
    }
  });

  it("are rounded by precision, and get the tick", () => {
    const room = runRoom({ tick: () => 0.26, view: (x, _id, tick) => ({ x, tick }), precision: { x: 0.1 } });
    const { replica } = room.join("ann");
    expect(room.send().faults.size).toBe(0);
    run(room, 3);
    expect(replica.state).toEqual({ x: 0.3, tick: 2 });
  });
});
