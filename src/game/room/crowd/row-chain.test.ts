import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { copyPlain } from "../../../core/codec/plain.ts";
import type { Room } from "../contract.ts";
import { crowdRoom, eyeOf } from "../fixtures/crowd.ts";
import { runRoom } from "../fixtures/running-room.ts";

const IDS = ["ann", "bo", "carl"];

/** A room that is large enough to lend `view` its own objects. Its rows move in the ticks that `moves` allows. */
function herd(view: Room<any>["view"], moves = (_tick: number) => true, members: Partial<Room<any>> = {}) {
  const room = runRoom({
    init: () => ({ rows: Array.from({ length: 500 }, (_, id) => ({ id, x: id, tags: ["a"] })) }),
    tick(state, _inputs, { tick }) {
      if (tick === 1) state.rows.pop();
      if (moves(tick)) for (const row of state.rows) row.x += 0.3;
      return state;
    },
    view,
    ...members,
  });
  const [ann, bo] = IDS.map((id) => room.join(id));
  const play = () => {
    room.step();
    return room.send(true);
  };
  return { room, ann, bo, play };
}

describe("views of many things", () => {
  it("send each viewer the bytes that it would get alone, from copies of its views", () => {
    const property = fc.property(fc.nat(), (seed) => {
      const shown = new Map<string, unknown>();
      const { init, tick } = crowdRoom(seed, seed + 1);
      function view({ round, units, players }: any, id: string) {
        const isNear = ({ x }: any) => Math.abs(x - eyeOf(id, 0, round).x) < 70;
        // A disguise must not show in the bytes, though it is a copy among the state's own objects.
        const near = units
          .filter(isNear)
          .map((unit: any) => (unit.hp > id.length ? unit : { ...unit, hp: 9 }));
        const seen = [{ near, players, round }, near, id === "bo" ? null : { players, near }, players][
          round % 4
        ];
        shown.set(id, copyPlain(seen));
        return seen;
      }
      const crowded = runRoom({ init, tick, view });
      const alone = IDS.map((id) => runRoom({ tick: () => null, view: () => shown.get(id) }));
      for (let step = 0; step < 36; step++) {
        for (const [at, id] of IDS.entries())
          if (step % 20 === at * 2) for (const room of [crowded, alone[at]]) room.join(id);
        for (const room of [crowded, ...alone]) {
          room.step();
          expect(room.send(true).faults.size).toBe(0);
        }
        for (const [id, { replica }] of crowded.viewers)
          expect(JSON.stringify(replica.state)).toBe(JSON.stringify(shown.get(id)));
      }
      for (const [at, id] of IDS.entries())
        expect(crowded.viewers.get(id)?.received.join(";")).toBe(
          alone[at].viewers.get(id)?.received.join(";"),
        );
    });
    fc.assert(property, { seed: 3, numRuns: process.env.TICKWORK_FULL ? 40 : 1 });
  });

  it("send nothing while nothing changes, and go on from there", () => {
    const { room, ann, play } = herd(
      ({ rows }) => ({ rows }),
      (tick) => tick < 4 || tick > 6,
    );
    const areEmpty = Array.from({ length: 10 }, () => {
      const isEmpty = play().delta("ann")?.length === 0;
      expect(ann.replica.state.rows[7]).toEqual(room.state.rows[7]);
      return Number(isEmpty);
    });
    expect(areEmpty.join("")).toBe("0000111000");
  });

  it("read a thing once for all who see it, in a view that is itself a Map", () => {
    let reads = 0;
    const thing = {
      get hp() {
        return ++reads * 0;
      },
    };
    const { ann, play } = herd(({ rows }) => new Map([...rows.entries(), ["thing", thing]]));
    for (let tick = 0; tick < 5; tick++) play();
    reads = 0;
    play();
    expect([reads, ann.replica.state.size, ann.replica.state.get(7).id]).toEqual([1, 500, 7]);
  });

  it("are rounded by the path in the view, also where two paths lead to one object", () => {
    const precision = { "coarse.*.x": 1, "fine.*.x": 0.5 };
    const { bo, play } = herd(({ rows }) => ({ coarse: rows, fine: rows, exact: rows }), undefined, {
      precision,
    });
    for (let tick = 0; tick < 4; tick++) play();
    play();
    play();
    const { coarse, fine, exact } = bo.replica.state;
    expect([coarse[0].x, fine[1].x, exact[0].x]).toEqual([2, 3, 0.3 + 0.3 + 0.3 + 0.3 + 0.3 + 0.3]);
  });

  it("are rounded by a hint that names an index, whichever thing is there", () => {
    const { ann, room, play } = herd(({ rows }, _id, tick) => rows.slice(tick), undefined, {
      precision: { "2.x": 10 },
    });
    for (let tick = 0; tick < 8; tick++) {
      play();
      const [a, b, c] = room.state.rows.slice(tick + 1).map(({ x }) => x);
      expect(ann.replica.state.slice(1, 4).map(({ x }) => x)).toEqual([a, Math.round(b / 10) * 10, c]);
    }
  });

  it("are held to `stateBytes` as a whole", () => {
    const row = (_: unknown, id: number) => ({ id, text: "a".repeat(100) });
    const view = (_state: unknown, _id: string, tick: number) => ({
      rows: Array.from({ length: 40 + tick }, row),
    });
    // The list's key and value, and for each row its place, two values, two keys and the text.
    const stateBytes = 12 + 43 * (8 + 16 + 6 + 100);
    const room = runRoom({ tick: () => null, view }, { limits: { stateBytes, stateDepth: 64 } });
    room.join("ann");
    const faults = Array.from({ length: 5 }, () => room.step() && [...room.send().faults].join());
    expect(faults).toEqual(["", "", "", "", expect.stringContaining("view is larger than the limit")]);
  });

  it("use the last update's memory again only if its caller allows", () => {
    const { play } = herd(({ rows }, _id, tick) => rows.slice(0, 400 + 10 * tick));
    const buffers = Array.from({ length: 12 }, (_, tick) => {
      const update = play();
      if (tick >= 6) update.arena!.mayReuse = true;
      return update.delta("ann")!.buffer;
    });
    expect(new Set(buffers.slice(2, 7)).size).toBe(5);
    expect(buffers[11]).toBe(buffers[10]);
  });

  it.each<[string, (state: any) => unknown, string]>([
    ["writes a number", ({ rows }) => rows[400].x++, "`view` may not change the state"],
    ["writes a function", ({ rows }) => rows[9].tags.push(String), "`view` may not change the state"],
    ["sorts", ({ rows }) => rows.reverse(), "`view` may not change the state"],
    [
      "is not plain",
      ({ rows }) => ({ rows: rows.with(3, { id: 3, x: Number.NaN }) }),
      "view.rows[3].x is NaN",
    ],
  ])("fault only the viewer whose view %s, and leave the game as it was", (_name, faulty, message) => {
    const sound = ({ rows }: any) => ({ rows });
    const room = herd((state, id, tick) => (id === "ann" && tick === 3 ? faulty(state) : sound(state)));
    const control = herd(sound);
    const faults = Array.from({ length: 6 }, () => control.play() && [...room.play().faults].join());
    expect(faults).toEqual(["", "", "", expect.stringContaining(message), "", ""]);
    expect(room.bo.received.join(";")).toBe(control.bo.received.join(";"));
    expect(room.ann.replica.hash()).toBe(control.ann.replica.hash());
    expect(room.room.simulation.hash()).toBe(control.room.simulation.hash());
  });

  it("go on being given the state's own objects as its lists come to rest", () => {
    let wasFrozen = false;
    const { play } = herd(
      ({ cells }) => {
        wasFrozen ||= Object.isFrozen(cells);
        return cells[0];
      },
      undefined,
      {
        init: () => ({ cells: new Array(4000).fill(0) }),
        tick: (state, _inputs, { tick }) => ({
          cells: tick % 25 < 2 ? state.cells.fill(tick + 0.5) : state.cells,
        }),
      },
    );
    for (let tick = 0; tick < 75; tick++) play();
    expect(wasFrozen).toBe(false);
  });
});
