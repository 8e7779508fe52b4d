import { expect, it } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { examine } from "./examine.ts";

it("fires a game's timers, however far off, and so finds what only they run", async () => {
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
