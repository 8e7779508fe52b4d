import { expect, it } from "vitest";
import { runRoom } from "./fixtures/running-room.ts";

const shared = { x: 1 };
const EDITS: Record<string, (byId: any) => unknown> = {
  "gains a key": (byId) => Object.assign(byId, { late: { x: 1 } }),
  "loses a key": (byId) => delete byId.p7,
  "has a key moved to its end": (byId) => delete byId.p7 && Object.assign(byId, { p7: { x: 7 } }),
  "has an entry undefined": (byId) => Object.assign(byId, { p7: undefined }),
  "has an entry reshaped": (byId) => Object.assign(byId.p70, { name: "a" }),
  "has one object in two places": (byId) => Object.assign(byId, { p7: byId.p8 }),
  "is given an object from outside": (byId) => Object.assign(byId, { p7: shared }),
};

function steadyRecord(edit: (byId: any) => unknown, view?: (state: unknown) => unknown) {
  const first = () => Object.fromEntries(Array.from({ length: 100 }, (_, x) => [`p${x}`, { x }]));
  const tick = (byId: any, at: number) => {
    for (const entry of Object.values<any>(byId)) if (entry) entry.x++;
    if (at === 10) edit(byId);
    return byId;
  };
  const room = runRoom({ init: first, tick: (byId, _inputs, ctx) => tick(byId, ctx.tick), view });
  const { replica } = room.join("ann");
  for (let at = 0, copy = first(); at < 20; at++) {
    room.step();
    room.send();
    const json = JSON.stringify(tick(copy, at));
    copy = JSON.parse(json);
    expect([JSON.stringify(room.state), JSON.stringify(replica.state)]).toEqual([json, json]);
  }
}

it.each(Object.keys(EDITS))("a large record that has long kept its keys is right when it %s", (name) => {
  steadyRecord(EDITS[name]);
  steadyRecord(EDITS[name], (state) => state);
  expect(shared.x).toBe(1);
});

it("such a record is refused when its prototype is replaced", () => {
  expect(() => steadyRecord((byId) => Object.setPrototypeOf(byId, { isAdmin: true }))).toThrow(
    "prototype was replaced",
  );
});
