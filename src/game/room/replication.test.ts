import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { drift, editAtRandom, randomValue, seededRandom } from "../../core/codec/fixtures/random-edits.ts";
import { copyPlain, toJson } from "../../core/codec/plain.ts";
import { hashPlain } from "../../core/codec/plain-hash.ts";
import { runRoom } from "./fixtures/running-room.ts";

const json = (value: unknown) => toJson(value, "value");

describe("replication", () => {
  it("matches a model that is deep-copied each tick, through edits, failed ticks, late joins and skipped sends", () => {
    const property = fc.property(fc.integer(), fc.boolean(), (seed, hasView) => {
      const random = seededRandom(seed);
      let model: any = copyPlain({
        a: randomValue(random),
        b: randomValue(random),
        c: [randomValue(random)],
      });
      const edit = (state: any, tick: number) => {
        const draws = seededRandom(seed + tick * 7919);
        if (tick % 20 > 10) drift(state);
        for (let edits = Math.floor(draws() * 4); edits > 0; edits--) editAtRandom(state, draws);
        return draws() < 0.1 ? { ...state } : state;
      };
      let failure: "throw" | "NaN" | undefined;
      const room = runRoom(
        {
          init: () => model,
          tick(state, _inputs, ctx) {
            const next = edit(state, ctx.tick);
            if (failure === "throw") throw new Error("planned");
            if (failure === "NaN") next.last = Number.NaN;
            return next;
          },
          ...(hasView && { view: (state: unknown) => state }),
        },
        { mayGenerateCode: seed % 4 !== 0 },
      );
      // Repeated walks make shapes hot, so half of the runs also go through generated code, or a page's short cuts.
      if (seed % 2 === 0) warmUp(room.game, model);
      room.join("first");
      for (let tick = 0; tick < 60; tick++) {
        failure = random() < 0.1 ? (random() < 0.5 ? "throw" : "NaN") : undefined;
        if (random() < 0.05)
          room.simulation.rehearse({ tick: 0, entries: [], skipped: failure !== undefined });
        if (failure === undefined) {
          room.step();
          model = copyPlain(edit(model, tick));
        } else {
          expect(() => room.step()).toThrow(/planned|is NaN/);
        }
        expect(json(room.state)).toBe(json(model));
        expect(room.simulation.hash()).toBe(hashPlain(model));
        if (random() < 0.05) room.join(random() < 0.5 ? "first" : `late${tick}`);
        if (random() < 0.2) continue;
        room.send();
        for (const { replica } of room.viewers.values()) expect(json(replica.state)).toBe(json(model));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 80 });
  });

  const listEdits: ((list: number[]) => unknown)[] = [
    (list) => list.push(1, 2, 3, 4, 5),
    (list) => list.pop(),
    (list) => list.pop(),
    (list) => list.push(9),
    (list) => list.unshift(8),
  ];

  it.each([
    ["one tick", [listEdits]],
    ["several ticks", listEdits.map((edit) => [edit])],
  ])("follows pushes, pops and an unshift in %s", (_name, ticks) => {
    const room = runRoom({
      init: () => ({ list: [] }),
      tick(state, _inputs, ctx) {
        for (const edit of ticks[ctx.tick]) edit(state.list);
        return state;
      },
    });
    const { replica } = room.join("ann");
    room.send();
    for (const _ of ticks) {
      room.step();
      room.send();
    }
    expect([room.state, replica.state]).toEqual([{ list: [8, 1, 2, 3, 9] }, { list: [8, 1, 2, 3, 9] }]);
  });
});

function warmUp(game: ReturnType<typeof runRoom>["game"], state: unknown) {
  const rows = (key: string) => Array.from({ length: 2100 }, () => ({ [key]: 0, x: 0, tag: 0 }));
  const copies = json(state).length < 300 ? Array.from({ length: 2100 }, () => state) : [];
  game.restore(new Uint8Array(16), new TextEncoder().encode(json([rows("id"), rows("n"), copies])));
}
