import { CELLS } from "./rules.js";

export default {
  init: () => ({ cells: Array(CELLS).fill(0), moves: 0 }),
  tick(state, inputs) {
    for (const input of inputs) {
      if (input.kind === "event") state.cells[input.data.cell] = ++state.moves;
    }
    return state;
  },
};
