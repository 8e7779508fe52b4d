import { createWorkload } from "../codec/motions.js";

const workload = (motion, count) => createWorkload({ motion, count, stride: 1 });
const WORKLOADS = {
  "straight, 100": workload("straight", 100),
  "straight, 1000": workload("straight", 1000),
  "steer, 100": workload("steer", 100),
  "steer, 180": workload("steer", 180),
};

/** The codec suite's moving entities. An event names the workload. */
export default {
  init: () => ({ name: "", entities: [] }),
  tick(state, inputs) {
    for (const input of inputs) {
      if (input.kind !== "event") continue;
      state.name = input.data;
      state.entities = WORKLOADS[state.name].first.map((entity) => ({ ...entity }));
    }
    WORKLOADS[state.name]?.move(state.entities);
    return state;
  },
};
