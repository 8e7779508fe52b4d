// Units that walk, and take orders. Its size is in its options.
export default {
  tickRate: 240,
  init: ({ options }) => ({
    ticks: 0,
    units: Array.from({ length: options.units }, (_, id) => ({
      id,
      x: id / 7,
      y: 0,
      dx: 1 + (id % 3),
      hp: 100,
    })),
  }),
  tick(state, inputs) {
    state.ticks++;
    for (const unit of state.units) unit.x += unit.dx / 60;
    for (const { kind, data } of inputs)
      if (kind === "input") state.units[data % state.units.length].y = data;
    return state;
  },
};
