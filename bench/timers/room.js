// A room that sets one timer when the server tells it to, and reports when it fires.
export default {
  init: () => ({ atMs: 0 }),
  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "timer") ctx.report(state.atMs);
      if (input.kind !== "event") continue;
      state.atMs = input.data;
      ctx.setTimer("ring", state.atMs);
    }
    return state;
  },
};
