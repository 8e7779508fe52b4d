import { describe, expect, test } from "vitest";
import type { Frame } from "../../core/simulation/frame.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { examine } from "./examine.ts";

import { room, verdictOn, withLib } from "./fixtures/examined.ts";

const SEED = new Uint8Array(16);

describe("a live room's log", () => {
  const frames: Frame[] = [
    { tick: 9000, entries: [{ kind: "input", id: "ann", data: 1 }], skipped: false },
    { tick: 9001, entries: [], skipped: true },
    { tick: 9002, entries: [{ kind: "event", id: "ann", data: 31337 }], skipped: false },
    { tick: 9003, entries: [], skipped: false },
  ];
  const recent = { seed: SEED, saved: new TextEncoder().encode('{"old":true}'), frames };
  const migrating = (migrate: string, body: string) =>
    withLib(
      room('import { f } from "lib";', body).replace("init:", `migrate: (old: any) => ${migrate}, init:`),
      "let n = 0; exports.f = () => ++n;",
    );

  test("goes through migrate, and reaches what no script does", async () => {
    const files = migrating(
      "({ late: old.old })",
      "if (state.late && (state.n || inputs[0]?.data % 1e4 === 1337)) state.n = f();",
    );
    expect((await verdictOn(files)).ok).toBe(true);
    expect((await verdictOn(files, { recent })).problems[0].message).toMatch(/At tick 9003,.*state\.n/);
  });

  test("is played on from where it ends", async () => {
    const { problems } = await verdictOn(migrating("old", "if (ctx.tick > 9050) state.n = f();"), { recent });
    expect(problems[0].message).toMatch(/At tick 905\d,/);
  });

  test("rejects code that cannot take over the state", async () => {
    const { problems } = await verdictOn(migrating("old.gone.x", ""), { recent });
    expect(problems).toEqual([
      {
        place: expect.stringContaining("room.ts:2:"),
        message: expect.stringContaining("live room's state failed"),
      },
    ]);
  });
});

test("stamps the entries of a game with a history, and so finds what only a late shot runs", async () => {
  const game = await gameFrom(`export default {
    init: () => ({ x: 0, speed: 0 }),
    history: (state) => ({ x: state.x }),
    tick(state, inputs, ctx) {
      for (const input of inputs)
        if (input.kind === "event" && input.data === "shoot" && ctx.seenBy(input).x < state.x - 5) state.speed = NaN;
      state.x++;
      return state;
    },
  };`);
  const { problems, warnings } = examine(game, { ticks: 200 });
  expect(JSON.stringify([problems, warnings])).toContain("state.speed");
});

test("fires a game's timers, however far off, and so finds what only they run", async () => {
  const roomThat = (onTimer: string) =>
    gameFrom(`export default { init: () => ({ atMs: 0 }), tick(state, inputs, ctx) {
      if (state.atMs === 0) ctx.setTimer("day", (state.atMs = ctx.now + 86_400_000));
      for (const input of inputs) if (input.kind === "timer") { ${onTimer} }
      return state;
    } };`);
  const honest = examine(await roomThat("if (ctx.now < state.atMs) throw new Error('early');"), {
    ticks: 1500,
  });
  expect(honest).toMatchObject({ ok: true, warnings: [] });
  const broken = examine(await roomThat("state.atMs = NaN;"), { ticks: 1500 });
  expect(JSON.stringify([broken.problems, broken.warnings])).toContain("state.atMs");
});
