import type { PhysicsOptions } from "tickwork";
import { GRAVITY } from "./balance.ts";
import { ISLAND_RADIUS, ISLAND_SIDES } from "./island.ts";

const corners = Array.from({ length: ISLAND_SIDES }, (_, corner) => corner);
const rim = corners.flatMap((corner) => {
  const angle = (2 * Math.PI * corner) / ISLAND_SIDES;
  return [ISLAND_RADIUS * Math.sin(angle), 0, ISLAND_RADIUS * Math.cos(angle)];
});

/** The game's `physics` member. The page uses it too, to outline the mesh. */
export const PHYSICS: PhysicsOptions = {
  gravity: { x: 0, y: -GRAVITY, z: 0 },
  meshes: {
    // A fan of triangles round the middle.
    ground: {
      type: "triangles",
      points: [...rim, 0, 0, 0],
      indices: corners.flatMap((corner) => [ISLAND_SIDES, corner, (corner + 1) % ISLAND_SIDES]),
    },
  },
};
