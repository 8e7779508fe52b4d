// Its options say how much work a tick is, and how many items its state has. Players see none of them.
export default {
  tickRate: 60,
  init: ({ options: { work = 0, items = 0 } = {} }) => ({
    ticks: 0,
    noise: 1,
    work,
    items: Array.from({ length: items }, (_, id) => ({
      id,
      owner: `the player with the number ${id}`,
      x: id / 7,
      y: id / 3,
    })),
  }),
  tick(state) {
    state.ticks++;
    state.noise = spin(state.noise, state.work);
    return state;
  },
  view: ({ ticks }) => ({ ticks }),
};

export function spin(seed, work) {
  let noise = seed;
  for (let left = work; left > 0; left--) noise = (Math.imul(noise, 1_664_525) + 1_013_904_223) | 0;
  return noise;
}
