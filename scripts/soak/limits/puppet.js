/** Work that takes time in proportion to `rounds`. */
export function spin(rounds) {
  let noise = 1;
  for (let round = 0; round < rounds; round++) noise = (noise * 31 + round) | 0;
  return noise;
}

const noiseOf = (length, tick) =>
  Array.from({ length }, (_, index) => ((index * tick ** 2 * 40503) % 1000003) / 7);

/** What an event's keys make the room do. The first three add to the load. */
const ORDERS = {
  letters: (state, length) => {
    state.load = (state.load ?? "") + "x".repeat(length);
  },
  numbers: (state, length) => {
    state.load ??= [];
    state.load.push(noiseOf(length, state.load.length + 1));
  },
  entities: (state, length) => {
    state.load ??= [];
    for (let left = length; left > 0; left--)
      state.load.push({ id: state.load.length, x: left / 2, y: 0, hp: 100 });
  },
  depth: (state, depth) => {
    state.load = JSON.parse("[".repeat(depth) + "]".repeat(depth));
  },
  rounds: (state, rounds) => {
    state.load = spin(rounds);
  },
  noise: (state, length) => {
    state.noise = length;
  },
  breakFor: (state, ticks, ctx) => {
    state.broken = { from: ctx.tick + 1, to: ctx.tick + ticks };
  },
  shout: (_, length, ctx) => ctx.emit(["x".repeat(length)]),
  ask: (_, [name, count, length = 0], ctx) => {
    for (let left = count; left > 0; left--) ctx.request(name, "x".repeat(length));
  },
  timers: (_, count, ctx) => {
    for (let left = count; left > 0; left--) ctx.setTimer(`${left}`, ctx.now + 60_000);
  },
  boom: () => {
    throw new Error("boom");
  },
};

// A room that does as it is told, and echoes each event's `n` once it has.
export default {
  maxPeers: 8,
  listing: (state) => state.load,
  init: () => ({ load: null, noise: 0, broken: { from: 0, to: -1 }, mail: 0, leaves: {}, replies: {} }),
  tick(state, inputs, ctx) {
    if (ctx.tick >= state.broken.from && ctx.tick <= state.broken.to) throw new Error("broken");
    if (state.noise > 0) state.load = noiseOf(state.noise, ctx.tick);
    for (const { kind, id, reason, from, data, error } of inputs) {
      if (kind === "leave") state.leaves[id] = reason;
      if (kind === "reply") state.replies[error ?? "ok"] = (state.replies[error ?? "ok"] ?? 0) + 1;
      if (kind !== "event") continue;
      for (const [name, value] of Object.entries(data)) ORDERS[name]?.(state, value, ctx);
      if (from === "@server") state.mail++;
      ctx.emit([from, data.n ?? null]);
    }
    return state;
  },
};
