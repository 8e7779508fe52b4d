import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { runRoom, SEED } from "./fixtures/running-room.ts";

/** A room whose ticks are whatever `play` is given. Once "compiled", its rows go through generated code; once "busy", through a page's short cuts. */
function scripted(warmth: "cold" | "busy" | "compiled", limits?: { stateBytes: number; stateDepth: number }) {
  let change: (state: any) => unknown = () => {};
  const room = runRoom(
    {
      init: () => ({
        n: 0,
        rows: Array.from({ length: 50 }, (_, id) => ({ id, t: 0.5, at: { x: 1 }, path: [1, 2] })),
      }),
      tick(state) {
        change(state);
        return state;
      },
    },
    { limits, mayGenerateCode: warmth !== "busy" },
  );
  const viewer = room.join("ann");
  for (let ticks = warmth === "cold" ? 0 : 60; ticks > 0; ticks--) room.step();
  room.send();
  return {
    room,
    viewer,
    play(next: typeof change) {
      change = next;
      room.step();
      room.send();
      expect(JSON.stringify(viewer.replica.state)).toBe(JSON.stringify(room.state));
      return room.state;
    },
  };
}

describe.each(["cold", "busy", "compiled"] as const)("a room's state (%s)", (warmth) => {
  class Creep {}
  class Queue extends Array {}

  it.each<[(state: any) => unknown, string]>([
    [(state) => (state.rows[3].t = Number.NaN), "state.rows[3].t is NaN"],
    [(state) => (state.rows[3].path[1] = Number.NaN), "state.rows[3].path[1] is NaN"],
    [(state) => (state.rows[3].at.x = new Map([[{}, 1]])), "state.rows[3].at.x is a Map with a key that"],
    [(state) => (state["a b"] = new WeakSet()), 'state["a b"] is an instance of WeakSet'],
    [(state) => (state.rows[0] = new Creep()), "state.rows[0] is an instance of Creep"],
    [(state) => (state.rows = new Queue()), "state.rows is an instance of Queue"],
    [(state) => (state.n = Float32Array.of(1, Number.NaN)), "state.n[1] is NaN"],
    [(state) => (state.n = () => 1), "state.n is a function"],
    [(state) => (state.n = Symbol()), "state.n is a symbol"],
    [(state) => (state.rows[1].at = state.rows), "state.rows[1].at is a cycle: it leads back to state.rows"],
    [(state) => delete state.rows[2], "state.rows[2] is undefined, or a hole"],
    [(state) => (state.rows[2].path[0] = undefined), "state.rows[2].path[0] is undefined"],
    [
      (state) => Reflect.set(state.rows[2], "__proto__", { admin: true }),
      "state.rows[2] is an object whose prototype",
    ],
    // These give it no key that a loop would find.
    [(state) => Reflect.set(state.rows[2], "__proto__", []), "state.rows[2] is an object whose prototype"],
    [(state) => Reflect.set(state, "__proto__", new Set()), "state is an object whose prototype"],
    [(state) => Reflect.set(state, "__proto__", new Map()), "state is an object whose prototype"],
  ])("refuses what is not plain, and loses nothing (%#)", (spoil, message) => {
    const { room, viewer, play } = scripted(warmth);
    const before = room.state;
    const failing = (state: any) => {
      state.rows[0].t++;
      spoil(state);
    };
    expect(() => play(failing)).toThrow(message);
    expect(() => room.simulation.rehearse({ tick: 0, entries: [], skipped: false })).toThrow(message);
    expect(play((state) => state.n++)).toEqual({ ...before, n: 1 });
    expect(viewer.received.at(-1)!.length).toBeLessThan(4);
  });

  it("lets the game's own error through untouched", () => {
    const error = new TypeError("mine");
    let thrown: unknown;
    try {
      scripted(warmth).play(() => {
        throw error;
      });
    } catch (caught) {
      thrown = caught;
    }
    expect(thrown).toBe(error);
  });

  it("parts aliases, and module constants, from the next tick on", () => {
    const constant = { list: [1] };
    const { play } = scripted(warmth);
    play((state) => {
      state.rows[1].at = state.rows[0].at;
      state.rows.push(state.rows[49]);
      state.rows[5] = state.rows[6];
      state.a = state.b = constant;
    });
    const { rows, a, b } = play((state) => {
      state.rows[0].at.x = 2;
      state.rows[49].at.x = 2;
      state.rows[5].path.pop();
      state.a.list.push(2);
    });
    expect([rows[1].at.x, rows[50].at.x, rows[6].path, a, b, constant]).toEqual([
      1,
      1,
      [1, 2],
      { list: [1, 2] },
      constant,
      { list: [1] },
    ]);
  });

  it("copies the rows of a rebuilt list, and checks each", () => {
    const constant = { x: 1 };
    const { play } = scripted(warmth);
    play((state) => (state.flat = Array.from({ length: 2100 }, () => ({ x: 0 }))));
    play((state) => state.flat.fill(constant));
    const { flat } = play((state) => state.flat[2000].x++);
    expect([flat[1999], flat[2000], constant]).toEqual([{ x: 1 }, { x: 2 }, { x: 1 }]);
    const rebuild = (state: any) =>
      (state.flat = state.flat.map((_: unknown, at: number) =>
        Object.assign(at === 50 ? new Creep() : {}, { x: 3 }),
      ));
    expect(() => play(rebuild)).toThrow("state.flat[50] is an instance of Creep");
  });

  it("thaws what a tick froze", () => {
    const { play } = scripted(warmth);
    play((state) => {
      state.fresh = Object.freeze({ n: 0 });
      Object.freeze(state.rows[0]);
      Object.freeze(Object.assign(state.rows[1], { at: { x: 5 } }));
    });
    const state = play((state) => [state.n++, state.fresh.n++, state.rows[0].t++, state.rows[1].at.x++]);
    expect([state.n, state.fresh.n, state.rows[0].t, state.rows[1].at.x]).toEqual([1, 1, 1.5, 6]);
  });

  it("drops undefined properties and the sign of zero before the next tick", () => {
    const { play } = scripted(warmth);
    play(({ rows }) => {
      rows[1].t = undefined;
      rows[2].t = rows[3].path[0] = rows[4].at.x = -0;
    });
    const { seen } = play((state) => {
      const { rows } = state;
      state.seen = ["t" in rows[1], 1 / rows[2].t, 1 / rows[3].path[0], 1 / rows[4].at.x];
    });
    expect(seen).toEqual([false, 1 / 0, 1 / 0, 1 / 0]);
  });

  it("drops what was assigned to an array under a key that is no index", () => {
    const { play } = scripted(warmth);
    const keys = [-1, 0.5, "map", "constructor"];
    play(({ rows }) => {
      for (const key of keys) rows[key] = rows[7].path[key] = "junk";
    });
    const { seen } = play((state) => {
      state.seen = keys.filter((key) => state.rows[key] === "junk" || state.rows[7].path[key] === "junk");
    });
    expect(seen).toEqual([]);
  });

  it("sees a key that was added, or deleted and added again", () => {
    const { rows } = scripted(warmth).play(({ rows }) => {
      rows[1][""] = 1;
      delete rows[2].id;
      rows[2].id = 2;
    });
    expect([Object.keys(rows[1]).at(-1), Object.keys(rows[2]).at(-1)]).toEqual(["", "id"]);
  });

  it("gives back its prototype to an object that has lost it", () => {
    const { play } = scripted(warmth);
    play((state) => [state, state.rows[2]].map((object) => Reflect.set(object, "__proto__", null)));
    const { n } = play((state) => (state.n = [state, state.rows[2]].map((object) => "valueOf" in object)));
    expect(n).toEqual([true, true]);
  });

  it("keeps keys that players chose as data", () => {
    const { play } = scripted(warmth);
    const keys = ["__proto__", '"]; throw 1; //', "\u2028`\\"];
    play((state) => (state.odd = keys.flatMap((key) => Array(1100).fill({ [key]: { n: 1 } }))));
    for (let ticks = 0; ticks < 3; ticks++)
      play((state) => state.odd.map((row: any) => Object.values<any>(row)[0].n++));
    const { odd } = play(() => {});
    expect([0, 1100, 2200].map((index) => Object.entries(odd[index]))).toEqual(
      keys.map((key) => [[key, { n: 4 }]]),
    );
  });

  it("refuses a state past its limits at once, even one that is vast only when copied", () => {
    const { play } = scripted(warmth, { stateBytes: 20_000, stateDepth: 40 });
    const nest = (depth: number, width: number): unknown =>
      depth === 0 ? 1 : Array(width).fill(nest(depth - 1, width));
    for (const tooLarge of [
      "x".repeat(20_000),
      nest(30, 2),
      new Array(2 ** 30),
      Array(30).fill("x".repeat(1000)),
    ]) {
      expect(() => play((state) => (state.n = tooLarge))).toThrow(
        expect.objectContaining({ code: "too-large" }),
      );
    }
    expect(() => play((state) => (state.n = nest(40, 1)))).toThrow("nested more than 40 deep");
    play((state) => (state.n = nest(39, 1)));
    const grow = () => play((state) => state.rows.push({ text: "x".repeat(1000) }));
    expect(() => Array.from({ length: 20 }, grow)).toThrow("limit of 20000 bytes");
  });
});

describe("a simulation", () => {
  it("names a missing return, and a promise", () => {
    expect(() => runRoom({ tick() {} }).step()).toThrow("End it with `return state`");
    expect(() => runRoom({ tick: () => Promise.reject(new Error("later")) }).step()).toThrow(
      "returned a Promise",
    );
  });

  it("keeps its last good state when a tick is cut off", () => {
    const { room, play } = scripted("cold");
    const saved = room.simulation.save();
    const endless = () =>
      play((state) => {
        for (;;) state.n++;
      });
    expect(() => runInNewContext("endless()", { endless }, { timeout: 20 })).toThrow("timed out");
    expect(room.simulation.save()).toEqual(saved);
  });

  it("shows a state that later ticks leave alone, and that is safe to change", () => {
    const { room, play } = scripted("cold");
    const first = room.state;
    const second = play((state) => state.rows[1].t++);
    expect([first.rows[1].t, second.rows[1].t]).toEqual([0.5, 1.5]);
    expect(second.rows[0]).toBe(first.rows[0]);
    second.rows.reverse();
    expect(play(() => {}).rows[0].id).toBe(0);
  });

  it("takes on the true state of a simulation or a replica, and shares nothing with it", () => {
    const { room, viewer, play } = scripted("cold");
    play((state) => state.n++);
    for (const source of [room.simulation, viewer.replica]) {
      source.state.rows.reverse();
      const copy = room.game.createBlank(SEED);
      copy.overwrite(source);
      expect([copy.hash(), source.hash()]).toEqual([room.simulation.hash(), room.simulation.hash()]);
      copy.step({ tick: 5, entries: [], skipped: false });
      expect(copy.describeDifference(source)).toBe("state.n is 2 here and 1 there");
    }
  });

  it("follows rows without ids through moves that span several ticks between sends", () => {
    const room = runRoom({
      init: () => Array.from({ length: 200 }, (_, index) => ({ x: Math.sin(index), y: Math.cos(index) })),
      tick: (rows: object[], _inputs, ctx) =>
        ctx.tick % 2 === 0 ? [...rows.slice(50), ...rows.slice(0, 50)] : rows.slice(1),
    });
    const { replica, received } = room.join("ann");
    room.send();
    for (let sends = 0; sends < 3; sends++) {
      for (let ticks = 0; ticks < 3; ticks++) room.step();
      room.send();
      expect(replica.state).toEqual(room.state);
      expect(received.at(-1)!.length).toBeLessThan(30);
    }
  });

  it("keeps the numbers of rooms apart, though they share buffers", () => {
    const { game } = runRoom({
      tick(state: number[], inputs) {
        state[0]++;
        if (inputs.length > 0) throw new Error("planned");
        return state;
      },
    });
    const rooms = [100, 200, 300].map((first) => {
      const simulation = game.restore(SEED, new TextEncoder().encode(`[${first}]`));
      return { simulation, feed: simulation.openFeed() };
    });
    for (let tick = 0; tick < 12; tick++) {
      rooms.forEach(({ simulation, feed }, index) => {
        simulation.step({ tick, entries: [], skipped: false });
        if (tick % (index + 1) === 0) feed.advance(tick, []);
      });
      for (const { simulation } of rooms)
        expect(() =>
          simulation.step({ tick, entries: [{ kind: "join", id: "ann" }], skipped: false }),
        ).toThrow("planned");
    }
    expect(rooms.map(({ simulation }) => simulation.state)).toEqual([[112], [212], [312]]);
  });

  it("sends a few bytes when the first of 1,000 rows goes, or a list of numbers slides", () => {
    const { viewer, play } = scripted("cold");
    const noise = (index: number) => Math.sin(index * index);
    play((state) => {
      state.rows = Array.from({ length: 1000 }, (_, index) => ({ x: noise(index) }));
      state.samples = Array.from({ length: 1000 }, (_, index) => noise(index + 1));
    });
    play((state) => state.rows.shift());
    play((state) => state.samples.push(state.samples.shift()));
    expect(viewer.received.slice(-2).map(({ length }) => length < 20)).toEqual([true, true]);
  });
});
