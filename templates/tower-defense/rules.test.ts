// `tick` is a plain function, so a rule can be tested by calling it. No server or clock is involved.
import type { Input } from "tickwork";
import { createCtx, inputs } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import room from "./room.ts";
import { ROAD_LENGTH } from "./rules/map.ts";
import { type Creep, FIRST_WAVE_TICKS, type Pointer, STARTING_GOLD, STARTING_LIVES } from "./rules/state.ts";
import { CREEPS, TOWERS } from "./rules/units.ts";

/** A game that Ann and Bob have just started, while Cy watches. */
function startGame() {
  const state = room.init();
  let tick = 0;
  function step(...batch: Input<unknown>[]) {
    const ctx = createCtx({ tick: tick++ });
    room.tick(state, batch as Input<Pointer>[], ctx);
    return ctx.emitted;
  }
  const ready = { type: "ready" };
  step(
    ...["ann", "bob", "cy"].map((id) => inputs.join(id)),
    inputs.event("ann", ready),
    inputs.event("bob", ready),
  );
  return {
    state,
    step,
    order: (data: unknown, from = "ann") => step(inputs.event(from, data)),
    wait(ticks: number) {
      for (let count = 0; count < ticks; count++) step();
    },
    addCreep(distance: number, health = 100) {
      const creep: Creep = {
        id: state.nextCreepId++,
        kind: "slime",
        distance,
        lane: 0,
        health,
        maxHealth: health,
      };
      state.creeps.push(creep);
      return creep;
    },
  };
}

describe("orders", () => {
  it("prices building, upgrading and selling on the server", () => {
    const { state, order } = startGame();
    order({ type: "build", slot: 0, kind: "archer", price: 0, level: 2 });
    expect([state.gold, state.towers[0].level]).toEqual([150, 0]);
    order({ type: "upgrade", slot: 0, level: 1 }, "bob");
    expect([state.gold, state.towers[0].level]).toEqual([90, 1]);
    order({ type: "sell", slot: 0 });
    expect([state.gold, state.towers]).toEqual([167, []]);
  });

  it("charges once when both players click the same thing, and tells the slower one", () => {
    const { state, step } = startGame();
    state.gold = 1000;
    const both = (data: unknown) => step(inputs.event("ann", data), inputs.event("bob", data));
    expect(JSON.stringify(both({ type: "build", slot: 3, kind: "archer" }))).toContain(
      '"type":"refused","seat":1',
    );
    both({ type: "upgrade", slot: 3, level: 1 });
    expect([state.gold, state.towers.length, state.towers[0].level]).toEqual([890, 1, 1]);
  });

  it("never lets the purse go below zero", () => {
    const { state, order } = startGame();
    order({ type: "build", slot: 0, kind: "cannon" });
    order({ type: "build", slot: 1, kind: "cannon" });
    order({ type: "upgrade", slot: 0, level: 1 });
    expect(state).toMatchObject({ gold: 80, towers: [{ slot: 0, level: 0 }] });
  });

  it("pays for hurrying a wave once", () => {
    const { state, order } = startGame();
    order({ type: "hurry" });
    order({ type: "hurry" });
    expect([state.gold, state.creeps.length]).toEqual([STARTING_GOLD + 24, 1]);
  });

  it("ignores watchers and malformed payloads", () => {
    const { state, order, step } = startGame();
    const before = structuredClone(state);
    order({ type: "build", slot: 0, kind: "archer" }, "cy");
    const badSlots = [-1, 0.5, 99, "0", null].map((slot) => ({ type: "build", slot, kind: "archer" }));
    const badKinds = ["__proto__", "constructor", 1].map((kind) => ({ type: "build", slot: 0, kind }));
    for (const data of [null, 7, "build", [], {}, { x: "1", y: 2 }, ...badSlots, ...badKinds]) {
      step(inputs.event("ann", data), inputs.input("ann", data));
      expect(state).toEqual(before);
    }
  });

  it("keeps a pointer on the map, and drops it when its player leaves", () => {
    const { state, step } = startGame();
    step(inputs.input("bob", { x: -5, y: 1e9, bot: "yes" }));
    expect(state.pointers).toEqual([null, { x: 0, y: 600, bot: false }]);
    step(inputs.leave("bob"));
    expect(state.pointers).toEqual([null, null]);
  });
});

describe("battle", () => {
  it("starts the first wave on schedule", () => {
    const { state, wait } = startGame();
    wait(FIRST_WAVE_TICKS - 1);
    expect(state.creeps).toHaveLength(0);
    wait(1);
    expect(state.creeps).toHaveLength(1);
  });

  it("has an archer shoot the nearest creep in range, and pays for the kill", () => {
    const { state, order, wait, addCreep } = startGame();
    const [farther, , outOfRange] = [addCreep(100), addCreep(165, 1), addCreep(1500)];
    order({ type: "build", slot: 0, kind: "archer" }, "bob");
    wait(TOWERS.archer.flightTicks);
    expect(state.creeps).toEqual([farther, outOfRange]);
    expect([farther.health, state.gold, state.scores[1].kills]).toEqual([100, 150 + CREEPS.slime.bounty, 1]);
  });

  it("has a cannon hurt the whole crowd where its shell lands", () => {
    const { order, wait, addCreep } = startGame();
    const creeps = [addCreep(150), addCreep(165), addCreep(180), addCreep(60)];
    order({ type: "build", slot: 0, kind: "cannon" });
    wait(TOWERS.cannon.flightTicks);
    const left = 100 - TOWERS.cannon.levels[0].damage;
    expect(creeps.map(({ health }) => health)).toEqual([left, left, left, 100]);
  });

  it("takes a life for a leak", () => {
    const { state, wait, addCreep } = startGame();
    addCreep(ROAD_LENGTH - 1);
    wait(1);
    expect(state).toMatchObject({ lives: STARTING_LIVES - 1, gold: STARTING_GOLD, creeps: [] });
  });
});
