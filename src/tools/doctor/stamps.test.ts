import { expect, it } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { examine } from "./examine.ts";

it("stamps the entries of a game with a history, and so finds what only a late shot runs", async () => {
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
