import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hashPlain } from "../../../core/codec/plain-hash.ts";
import { SERVER_ID, SPECTATOR_ID } from "../../../core/simulation/frame.ts";
import type { Room } from "../contract.ts";
import { COLLECTIONS, crowdRoom, eyeOf, RADIUS } from "../fixtures/crowd.ts";
import { runRoom } from "../fixtures/running-room.ts";

const RUNS = process.env.TICKWORK_FULL ? 40 : 1;

const interest = {
  of: ["things"],
  position: ["x", "y"],
  radius: 10,
  center: (state: any, id: string) => state.eyes[id],
} as const;

/** A room whose next state is set from outside, with ann at the origin. */
function staged(things: unknown, members: Partial<Room<any>> = {}) {
  let change: ((state: any) => unknown) | undefined;
  const room = runRoom({
    init: () => ({ eyes: { ann: { x: 0, y: 0 } }, things }),
    tick(state) {
      change?.(state);
      return state;
    },
    interest,
    ...members,
  });
  const { replica } = room.join("ann");
  const play = (next?: typeof change) => {
    change = next;
    room.step();
    return room.send().faults;
  };
  return { room, replica, play };
}

describe("a room's interest", () => {
  const variants: [string, Partial<Room<any>>][] = [
    ["alone", {}],
    ["with precision", { precision: { "units.*.x": 1 / 64, players: 0.1 } }],
    ["with a view", { view: ({ eyes: _, ...rest }, id) => ({ id, ...rest }) }],
  ];

  it.each(variants)("%s sends the same bytes whatever happens out of sight", (_, members) => {
    const property = fc.property(fc.nat(), (seed) => {
      const [a, b] = [1, 2].map((secret) => {
        const room = runRoom({ ...crowdRoom(seed, seed + secret), ...members });
        for (let tick = 0; tick < 36; tick++) {
          if (tick === 7 * secret - 7) for (const id of ["bo", "carl"].slice(0, secret)) room.join(id);
          if (tick === 3 || tick === 30) room.join("ann");
          room.step();
          if (tick % 11 !== 10) expect(room.send().faults.size).toBe(0);
        }
        return room.viewers;
      });
      expect(a.get("ann")?.received.join(";")).toBe(b.get("ann")?.received.join(";"));
      expect(a.get("bo")?.received.join(";")).not.toBe(b.get("bo")?.received.join(";"));
    });
    fc.assert(property, { seed: 1, numRuns: RUNS });
  });

  it.each([undefined, (state: unknown) => state])(
    "gives each replica what a plain filter gives, with the view %s",
    (view) => {
      const property = fc.property(fc.nat(), (seed) => {
        const room = runRoom({ ...crowdRoom(seed, seed + 1), view });
        const seen = new Map<string, Set<number>>();
        for (let tick = 0; tick < 36; tick++) {
          if (tick % 9 === 0) room.join(["ann", "bo", "carl"][(tick / 9) % 3]);
          room.step();
          if (tick % 7 === 6) continue;
          room.send();
          for (const [id, { replica }] of room.viewers) {
            const expected = { ...room.state };
            const eye = id === "ann" ? expected.eyes.ann : eyeOf(id, seed + 1, expected.round);
            const [before, now] = [seen.get(id), new Set<number>()];
            const isSeen = ({ x, y, tag }: any) =>
              eye &&
              Math.hypot(x - eye.x, y - eye.y) <= RADIUS * (before?.has(tag) ? 1.1 : 1) &&
              now.add(tag);
            for (const name of COLLECTIONS) {
              const all = expected[name];
              if (Array.isArray(all)) expected[name] = all.filter(isSeen);
              else if (all instanceof Map)
                expected[name] = new Map([...all].filter(([, pet]) => isSeen(pet)));
              else
                expected[name] = Object.fromEntries(Object.entries(all).filter(([, thing]) => isSeen(thing)));
            }
            seen.set(id, now);
            expect(replica.hash()).toBe(hashPlain(expected));
          }
        }
      });
      fc.assert(property, { seed: 2, numRuns: RUNS });
    },
  );

  it("lets a thing in at the radius, and out a tenth further", () => {
    const { replica, play } = staged([{ x: 0, y: 0 }]);
    const seen = [10.5, 10, 10.9, 11.1, 10.5].map((x) => {
      play((state) => Object.assign(state.things[0], { x }));
      return replica.state.things.length;
    });
    expect(seen).toEqual([0, 1, 1, 0, 0]);
  });

  it("follows a thing with no id, whatever happens to those out of sight", () => {
    const far = () => ({ x: 500, y: 0 });
    const { replica, play } = staged([...Array.from({ length: 100 }, far), { x: 9, y: 0 }, far(), far()]);
    play();
    play((state) => {
      state.things[100].x = 10.5;
      state.things = [far(), far(), far(), state.things[100]];
    });
    expect(replica.state.things).toEqual([{ x: 10.5, y: 0 }]);
  });

  it("reads a position that lies deeper, and gives `view` the smaller state", () => {
    const things = { near: { at: [0, 99, 3] }, far: { at: [0, 0, 30] } };
    const { replica, play } = staged(things, {
      interest: { ...interest, position: ["at.0", "at.2"], center: (state) => state.things.near },
      view: (state) => Object.keys(state.things),
    });
    play();
    expect(replica.state).toEqual(["near"]);
  });

  it("shows a viewer who is nowhere all but the things", () => {
    const { room, play } = staged([{ x: 0, y: 0 }]);
    const { replica } = room.join(SPECTATOR_ID);
    expect(play().size).toBe(0);
    expect(replica.state).toEqual({ ...room.state, things: [] });
  });

  it.each<[unknown, string | undefined]>([
    [{ x: 1 }, "state.things.odd has no `y`"],
    [{ x: "1", y: 1 }, "state.things.odd has a string for `x`"],
    [7, "state.things.odd is 7"],
    [{ x: null, y: null }, undefined],
    [{ x: Infinity, y: 0 }, undefined],
    [null, undefined],
  ])("sends %j to nobody, and the rest as ever", (odd, message) => {
    const { replica, play } = staged({ odd, sound: { x: 1, y: 1 } });
    const faults = [...play()].map(([viewer, thrown]) => [viewer, String(thrown)]);
    expect(faults).toEqual(message ? [[SERVER_ID, expect.stringContaining(message)]] : []);
    expect(replica.state.things).toEqual({ sound: { x: 1, y: 1 } });
  });

  it.each<[(state: any) => any, string]>([
    [() => ({ x: 0, z: 0 }), "What `interest.center` returned has no `y`"],
    [() => ({ x: Number.NaN, y: 0 }), "has NaN for `x`"],
    [() => 3, "returned is 3"],
    [async () => JSON.parse("{"), "returned is a Promise"],
    [(state) => state.things.pop(), "may not change the state"],
  ])("faults only the viewer whose centre is %s", (faulty, message) => {
    const center = (state: any, id: string) => (id === "bob" ? faulty(state) : state.eyes.ann);
    const { room, replica, play } = staged([{ x: 1, y: 1 }], { interest: { ...interest, center } });
    room.join("bob");
    expect([...play()].map(String)).toEqual([expect.stringMatching(new RegExp(`^bob,.*${message}`))]);
    expect(replica.state.things).toEqual([{ x: 1, y: 1 }]);
  });

  it.each([
    [["thigns"], [], "Did you mean `things`?"],
    [["things"], "many", "is not an array, a record or a Map"],
  ])("sends nothing while %j is no collection", (of, things, message) => {
    const { replica, play } = staged(things, { interest: { ...interest, of } });
    expect(String(play().get("ann"))).toContain(message);
    expect(replica.state).toBeUndefined();
  });

  it.each<[any, string]>([
    [{ interest: [] }, "`interest` must be an object"],
    [{ interest: { ...interest, of: "things" } }, "`interest.of` must list keys"],
    [{ interest: { ...interest, of: [] } }, "`interest.of` must list keys"],
    [{ interest: { ...interest, position: ["x", "y", "z"] } }, "must name two fields"],
    [{ interest: { ...interest, position: ["x", "x"] } }, "must name two fields"],
    [{ interest: { ...interest, radius: 0 } }, "must be a finite number above 0"],
    [{ interest: { ...interest, center: undefined } }, "`interest.center` must be a function"],
    [{ interest: { ...interest, centre: 0 } }, "Did you mean `center`?"],
    [{ sync: "rollback" }, "`interest` cannot hide anything under rollback"],
  ])("is refused as %j", (members, message) => {
    expect(() => staged([], members)).toThrow(message);
  });
});
