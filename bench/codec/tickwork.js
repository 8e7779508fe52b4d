import { createWorkload, readAll } from "./motions.js";
import { gameOf, streamRoom } from "./streamed-room.js";

/** At least as fine as Colyseus's 16 bits. */
const PRECISION = {
  "entities.*.x": 1 / 64,
  "entities.*.y": 1 / 64,
  "entities.*.vx": 1 / 256,
  "entities.*.vy": 1 / 256,
};

/** @returns {import("./lane.js").Contender} */
export default function (scenario) {
  const { first, move } = createWorkload(scenario);
  const { simulation, replica, encode } = streamRoom(
    gameOf({
      init: () => ({ entities: first }),
      tick(state) {
        move(state.entities, (index, fields) => {
          state.entities[index] = fields;
        });
        return state;
      },
      precision: scenario.rounded ? PRECISION : undefined,
    }),
  );
  return {
    encode,
    decode(update) {
      replica.apply(update);
      return readAll(replica.state.entities);
    },
    source: () => simulation.state.entities,
    decoded: () => replica.state.entities,
  };
}
