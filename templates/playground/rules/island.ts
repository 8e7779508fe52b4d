/* Metres, with y up. The camera looks towards negative z. */
import type { Vector3 } from "tickwork/physics3d";

export const Kind = { walker: 0, crate: 1, ball: 2, plank: 3, wrecker: 4 } as const;

export const ISLAND_RADIUS = 13;
export const ISLAND_SIDES = 12;
/** Whatever sinks below this is gone. */
export const SEA_FLOOR = -5;

export const CRATE_HALF = 0.5;
export const SPRING = { x: -3.5, z: 5.5, radius: 1.1 };
export const SEESAW = { pivot: { x: 7.5, y: 0.6, z: 4 }, half: { x: 2.8, y: 0.09, z: 0.7 } };
export const WRECKER = { hook: { x: 5.5, y: 5.6, z: -1 }, rope: 4.3, radius: 0.85 };
export const WRECKER_AT_REST = { ...WRECKER.hook, y: WRECKER.hook.y - WRECKER.rope };

/** Fixed boxes that stand on the ground: steps up to a lookout, and the posts that hold the wrecking ball. */
export const BLOCKS: readonly { x: number; z: number; half: Vector3; colour: string }[] = [
  ...[1, 2, 3, 4, 5].map((step) => ({
    x: -8.5,
    z: 4.6 - step * 0.9,
    half: { x: 1.2, y: step * 0.15, z: 0.45 },
    colour: ["#ff8d7b", "#ffb86b", "#ffe07a", "#8fe0a8", "#7cc8ff"][step - 1],
  })),
  { x: -8.5, z: -1.85, half: { x: 1.6, y: 0.9, z: 1.5 }, colour: "#b9a4ff" },
  ...[-2.6, 2.6].map((side) => ({
    x: WRECKER.hook.x + side,
    z: WRECKER.hook.z,
    half: { x: 0.16, y: WRECKER.hook.y / 2, z: 0.16 },
    colour: "#ff7a6b",
  })),
];

export const TREES = [2.75, 3.55, 4.1, 4.75, 5.35, 5.95, 0.75].map((angle) => ({
  x: 11.5 * Math.cos(angle),
  z: 11.5 * Math.sin(angle),
}));

/** Where each crate starts. */
export const CRATES: readonly Vector3[] = [
  ...stack(-0.5, -3, [5, 4, 3, 2, 1]),
  ...stack(5.5, -4.5, [2, 2, 2]),
  ...stack(-5, -6, [1, 1, 1, 1]),
];

export function spawnPlace(slot: number): Vector3 {
  return { x: (slot % 4) * 1.5 - 0.5, y: 2, z: 4 + 1.5 * Math.floor(slot / 4) };
}

function stack(x: number, z: number, rows: number[]): Vector3[] {
  return rows.flatMap((count, row) =>
    Array.from({ length: count }, (_, at) => ({
      x: x + (at - (count - 1) / 2) * 2.12 * CRATE_HALF,
      y: (2 * row + 1) * CRATE_HALF,
      z,
    })),
  );
}
