// A careless game: it trusts every payload, so bad ones make its ticks throw.
export default {
  init: () => ({ players: {}, sparks: [] }),
  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "join") state.players[input.id] = { x: 0 };
      if (input.kind === "leave") delete state.players[input.id];
      if (input.kind === "input") state.players[input.from].x += input.data.dx;
      if (input.kind !== "event") continue;
      // Ever new keys and strings, which the codec's tables must not keep.
      state.sparks.push({ [`k${ctx.tick}`]: input.data.text.slice(0, 20), life: 60 });
      ctx.emit([input.from, input.data.n]);
      if (input.data.n % 50 === 0) ctx.report(input.data.n);
    }
    state.sparks = state.sparks.filter((spark) => --spark.life > 0);
    return state;
  },
};
