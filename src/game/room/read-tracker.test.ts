import { expect, test } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";

const account = { email: "ann@example.com", gear: [{ kind: "axe" }] };

test.each([
  "state.gear = structuredClone(data.gear)",
  "state.gear = data.gear; state = structuredClone(state)",
  "try { state.gear = structuredClone(data.gear) } catch { state.gear = [] }",
  "state.gear = Object.freeze(data).gear",
  "state.gear = Object.create(Object.prototype, Object.getOwnPropertyDescriptors(data)).gear",
])("a join is cut down to what `%s` reads, and does the same", async (statement) => {
  const { game } = await gameFrom(`export default {
    init: () => ({}),
    tick(state, inputs) {
      for (const { data } of inputs) { ${statement} }
      return state;
    },
  };`);
  const simulation = game.create(new Uint8Array(16));
  const entries = [{ kind: "join", id: "ann", data: account } as const];
  const frame = simulation.redactJoins({ tick: 0, entries, skipped: false });
  simulation.step(frame);
  expect(simulation.state).toEqual({ gear: account.gear });
  expect(JSON.stringify(frame)).not.toContain(account.email);
});
