import type { Texture } from "pixi.js";
import { Loot } from "../rules/balance.ts";
import { circle, glow, hexagon, neon, paint } from "./paint.ts";
import { LOOT_COLORS, PILOTS, SPACE_COLOR } from "./palette.ts";

const HULL = "M27 0L2 -10L-8 -21L-19 -19L-11 -6L-16 0L-11 6L-19 19L-8 21L2 10Z";
/** By kind of loot. */
const EMBLEMS = [
  "M0 -6L4 0L0 6L-4 0Z",
  "M0 8V-9M-3 8L-9 -5M3 8L9 -5",
  "M3 -10L-6 1H6L-3 10",
  "M0 -10V10M-10 0H10M-6 -6L6 6M-6 6L6 -6",
  "M0 -8V8M-8 0H8",
];

/** The textures of everything that moves. White ones are tinted as they are drawn. */
export class Art {
  readonly ships = PILOTS.map(({ color }) => paintShip(color));
  readonly bullets = PILOTS.map(({ color }) => paintBullet(color));
  readonly loot = LOOT_COLORS.map(paintLoot);
  readonly glow = paint(64, 64, (pen) => glow(pen, 32, ["#ffff", "#fff7", "#fff2", "#fff0"]), 1);
  readonly ring = paint(128, 128, (pen) => neon(pen, circle(50), "#fff", 2));
  readonly arrow = paint(40, 40, (pen) => neon(pen, new Path2D("M-4 -7L5 0L-4 7"), "#fff", 3));
  readonly crown = paint(48, 40, (pen) =>
    neon(pen, new Path2D("M-9 6L-11 -5L-5 0L0 -8L5 0L11 -5L9 6Z"), LOOT_COLORS[Loot.shard], 2),
  );
}

function paintShip(color: string): Texture {
  return paint(96, 96, (pen) => {
    const hull = new Path2D(HULL);
    for (const fill of [SPACE_COLOR, `${color}48`]) {
      pen.fillStyle = fill;
      pen.fill(hull);
    }
    neon(pen, hull, color, 2.6);
    pen.fillStyle = "#fff";
    pen.fill(new Path2D("M13 0L-1 -4L-5 0L-1 4Z"));
  });
}

function paintBullet(color: string): Texture {
  return paint(64, 28, (pen) => {
    const tail = pen.createLinearGradient(-30, 0, 4, 0);
    tail.addColorStop(0, `${color}00`);
    tail.addColorStop(1, color);
    pen.fillStyle = tail;
    pen.fill(new Path2D("M-30 0L3 -4L3 4Z"));
    glow(pen, 14, [`${color}c0`, `${color}40`, `${color}00`]);
    pen.fillStyle = "#fff";
    pen.fill(new Path2D("M-9 0L3 -2L6 0L3 2Z"));
  });
}

function paintLoot(color: string, kind: number): Texture {
  const isShard = kind === Loot.shard;
  const size = isShard ? 28 : 88;
  return paint(size, size, (pen) => {
    const emblem = new Path2D(EMBLEMS[kind]);
    glow(pen, size / 2, [`${color}50`, `${color}20`, `${color}00`]);
    pen.fillStyle = color;
    if (isShard) pen.fill(emblem);
    else neon(pen, hexagon(20), color, 2);
    neon(pen, emblem, color, isShard ? 0.8 : 2.6);
  });
}
