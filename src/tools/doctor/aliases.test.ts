import { expect, it } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { examine } from "./examine.ts";

/** A room that runs `first` in tick 3, and `later` in each tick from 5 on. */
async function problemsOf(first: string, later: string, more = "") {
  const game = await gameFrom(`export default {
    init: () => ({ players: { ann: { hp: 99 }, bob: { hp: 99 } }, byId: new Map([[7, { hp: 1 }]]), ${more} }),
    tick(state, inputs, ctx) {
      if (ctx.tick === 3) { ${first} }
      if (ctx.tick >= 5) { ${later} }
      return state;
    },
  };`);
  return examine(game, { ticks: 12 }).problems;
}

it("rejects a write through one of two paths to an object, with both paths and both fixes", async () => {
  const [problem, ...others] = await problemsOf(
    "state.idle = state.players.bob; state.target = state.players.ann;",
    "state.target.hp -= 70;",
  );
  expect(problem.message).toMatch(
    /^state\.target and state\.players\.ann are one object.*tick 5.*Keep an id.*a copy/,
  );
  expect(problem.place).toMatch(/room\.ts:4:/);
  expect(others).toEqual([]);
});

it.each([
  [
    "state.alive = new Set([state.byId.get(7)]);",
    "state.alive.delete(state.byId.get(7));",
    "",
    "state.alive[0] and state.byId.get(7)",
  ],
  [
    "state.turn = state.players.bob;",
    "ctx.emit(state.turn === state.players.bob);",
    "",
    "state.turn and state.players.bob",
  ],
  ["", "state.rows[1][0] = 1;", "rows: Array(3).fill([0])", "state.rows[1] and state.rows[0]"],
  [
    "",
    "if (state.a === state.b) state.a.b.c;",
    "...((a) => ({ a, b: a }))(new Uint8Array(1))",
    "state.b and state.a",
  ],
])("rejects %s %s", async (first, later, more, paths) => {
  expect((await problemsOf(first, later, more))[0].message).toContain(`${paths} are one object`);
});

it.each([
  ["state.row = state.tiles.subarray(4);", "state.row[0]++;", "state.row and state.tiles"],
  [
    "state.byId.set(8, new Uint32Array(state.tiles.buffer)); state.same = state.tiles;",
    "state.byId.get(8)[1] = 7;",
    "state.tiles and state.byId.get(8)",
  ],
])("rejects a write to a buffer under two typed arrays: %s", async (first, later, paths) => {
  const [problem] = await problemsOf(first, later, "tiles: new Uint8Array(8)");
  expect(problem.message).toContain(`${paths} are typed arrays over one buffer`);
  expect(problem.message).toMatch(/tick 5.*`subarray`.*`slice\(\)`/);
});

it.each([
  [
    "const all = Int8Array.of(1, 2, 3); state.a = all.subarray(0, 1); state.b = all.subarray(1);",
    "state.b[0]++;",
  ],
  [
    "state.a = Int8Array.of(1, 2); state.b = state.a.subarray(1); state.c = state.a;",
    "ctx.emit(state.b[0]);",
  ],
  ["state.winner = state.players.ann;", "state.sum = state.winner.hp + ctx.tick;"],
  ["", "state.target = state.players.ann; state.target.hp--;"],
  ["state.target = { ...state.players.ann };", "state.target.hp--;"],
])("passes what ordinary JavaScript would play alike: %s %s", async (first, later) => {
  expect(await problemsOf(first, later)).toEqual([]);
});

it("finds a module's typed array that is put into state and changed", async () => {
  const game = await gameFrom(`const ORIGIN = new Float32Array(2);
    export default { init: () => ({}), tick(state) { state.at = ORIGIN; state.at[0] = 1; return state; } };`);
  expect(examine(game, { ticks: 12 }).problems[0].message).toContain("`ORIGIN` into state, at state.at");
});
