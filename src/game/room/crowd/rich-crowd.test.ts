import { expect, it } from "vitest";
import { seededRandom } from "../../../core/codec/fixtures/random-edits.ts";
import { describeDifference } from "../../../core/codec/plain.ts";
import { Bag, edit, firstState, Point } from "../fixtures/rich-room.ts";
import { runRoom } from "../fixtures/running-room.ts";

const [SEEDS, TICKS] = process.env.TICKWORK_FULL ? [8, 80] : [1, 14];
const EYES: Record<string, number> = { bo: 3, carl: 6, ann: 5 };
const thingsOf = ({ list, byId }: any) => [...list, ...byId.values()];
const isNear = (thing: any, id: string) => Math.abs(thing.x - EYES[id]) <= 4;
const sightOf = ({ list, byId, tiles }: any, id: string) => ({
  list: list.filter((thing: any) => isNear(thing, id)),
  byId: new Map([...byId].filter(([, thing]) => isNear(thing, id))),
  tiles,
});
const interest = {
  of: ["list", "byId"],
  position: ["x", "y"] as const,
  radius: 4,
  center: (_: unknown, id: string) => ({ x: EYES[id], y: 0 }),
};

/** Things that hold every kind of state, and that jump in and out of sight. They stand on integers, so none lingers. */
function richCrowd(seed: number, members: object) {
  const things = (from: number) => {
    const { parts } = firstState(seed * 2 + from);
    return Array.from({ length: 48 }, (_, id) => ({ id, x: id % 10, y: 0, bag: parts[id] ?? new Bag(id) }));
  };
  return runRoom({
    classes: { Point, Bag },
    init: () => ({
      list: things(0),
      byId: new Map(things(1).map((thing) => [thing.id, thing])),
      tiles: new Uint8Array(100),
    }),
    tick(state, _inputs, { tick }) {
      const random = seededRandom(seed * 1000 + tick);
      const all = thingsOf(state);
      const parts = all.filter(({ id }) => id < 8).map(({ bag }) => bag);
      for (let turn = 0; turn < 3; turn++) edit({ strays: 0, parts }, Math.floor(random() * 1e9));
      for (const thing of all) if (random() < 0.05) thing.x = Math.floor(random() * 10);
      state.tiles.fill(tick, tick % 9 === 0 ? 0 : 98);
      return state;
    },
    ...members,
  });
}

it.each(
  Object.entries({
    interest: { interest },
    view: { view: sightOf },
    both: { interest, view: (state: unknown) => state },
  }).flatMap(([name, members]) => Array.from({ length: SEEDS }, (_, seed) => [name, seed, members] as const)),
)(
  "sends every kind of state by %s, in the bytes that a viewer would get alone (seed %i)",
  (_, seed, members) => {
    const [crowded, alone] = [richCrowd(seed, members), richCrowd(seed, members)];
    for (let tick = 0; tick < TICKS; tick++) {
      for (const [at, id] of Object.keys(EYES).entries()) if (tick % 17 === at * 2) crowded.join(id);
      if (tick % 17 === 4) alone.join("ann");
      for (const room of [crowded, alone]) {
        room.step();
        expect([...room.send(true).faults]).toEqual([]);
      }
      for (const [id, { replica }] of crowded.viewers)
        expect(
          describeDifference(replica.state, sightOf(crowded.state, id), `${tick}: ${id}`),
        ).toBeUndefined();
    }
    expect(crowded.viewers.get("ann")?.received.join(";")).toBe(alone.viewers.get("ann")?.received.join(";"));
  },
);
