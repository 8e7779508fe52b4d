import type { Point } from "../rules/map.ts";
import type { Tower } from "../rules/state.ts";
import { STONE } from "./scenery.ts";
import {
  at,
  box,
  disc,
  drum,
  GOLD,
  INK,
  outline,
  oval,
  type Pen,
  SEAT_COLORS,
  SHADOW,
  shape,
} from "./shapes.ts";

export type TowerLook = Pick<Tower, "kind" | "level" | "builder">;

const WOOD = ["#cf9455", "#855430", "#e8bb7c"];
const IRON = ["#8f94b3", "#4d5070", "#b4b8cf"];

/** How far above the ground its weapon is. */
function weaponHeight({ kind, level }: TowerLook): number {
  return kind === "archer" ? 29 + level * 4 : 21 + level * 3;
}

/** A tower on the origin. `recoil` falls from 1 to 0 after each shot. */
export function drawTower(pen: Pen, tower: TowerLook, aim: number, recoil: number): void {
  const { kind, level } = tower;
  const height = weaponHeight(tower) - 4;
  const radius = kind === "archer" ? 17 + level : 22 + level;
  const color = SEAT_COLORS[tower.builder];
  oval(pen, 6, 5, radius + 6, radius * 0.62, SHADOW);
  const walls = kind === "cannon" ? (level === 2 ? IRON : STONE) : level === 0 ? WOOD : STONE;
  drum(pen, radius, height - 5, walls);
  outline(
    pen,
    1,
    "rgb(43 36 64 / 0.3)",
    `M-11 ${radius * 0.3}h6M4 ${radius * 0.42}h7M7 ${radius * 0.3 - 7}h6`,
  );
  at(pen, { x: 0, y: 5 - height }, () =>
    drum(pen, radius + 2.5, 5, [color, color, level === 2 ? GOLD : walls[2]]),
  );
  oval(pen, 0, -height, radius - 2, (radius - 2) * 0.6, walls[1]);
  for (let pip = 0; level > 0 && pip <= level; pip++) {
    disc(pen, (pip - level / 2) * 8, radius * 0.62 - 3, 3.4, GOLD);
    outline(pen, 1.2, INK);
  }
  at(
    pen,
    { x: 0, y: -height - 4 },
    () => {
      pen.scale(1, 0.82);
      pen.rotate(aim);
      if (kind === "archer") drawCrossbow(pen, level, recoil);
      else drawBarrel(pen, level, recoil);
    },
    1.18 + level * 0.1,
  );
}

function drawCrossbow(pen: Pen, level: number, recoil: number): void {
  pen.translate(-recoil * 3, 0);
  outline(pen, 1, "#fff8e6", `M4 -14L${-8 + recoil * 12} 0L4 14`);
  box(pen, -11, -2.5, 27, 5, 2, "#9a6335");
  outline(pen, 1.2, INK);
  const bow = "M4 -14Q17 0 4 14";
  outline(pen, 5.4, INK, bow);
  outline(pen, 3, ["#f0cf96", "#e6ecf5", GOLD][level], bow);
}

function drawBarrel(pen: Pen, level: number, recoil: number): void {
  pen.translate(-recoil * 7, 0);
  const barrel = "M-4 -9.5L21 -6.5V6.5L-4 9.5A9.6 9.6 0 1 1 -4 -9.5";
  shape(pen, barrel, "#41425c");
  outline(pen, 1.5, INK, barrel);
  outline(pen, 2.5, "rgb(255 255 255 / 0.28)", "M-7 -3.5L16 -2.5");
  for (const [x, half] of [
    [2, 9.5],
    [19, 8],
  ]) {
    box(pen, x, -half, 4.5, half * 2, 2, level > 0 ? GOLD : "#777b9c");
    outline(pen, 1.2, INK);
  }
  if (recoil > 0.65) shape(pen, "M25 0l5 -9l3 5l13 4l-13 4l-3 5z", "#ffe9a0");
}

/** A shot that is `progress` of the way from a tower's foot to its target. */
export function drawShot(pen: Pen, tower: TowerLook, from: Point, to: Point, progress: number): void {
  const lob = tower.kind === "cannon" ? 130 : 16;
  const flight = (share: number): Point => ({
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share - weaponHeight(tower) * (1 - share) - lob * share * (1 - share),
  });
  const share = 0.15 + progress * 0.85;
  const { x, y } = flight(share);
  const tail = flight(Math.max(0.12, share - 0.22));
  if (tower.kind === "cannon") {
    oval(pen, x, from.y + (to.y - from.y) * share, 6, 3, SHADOW);
    const middle = flight(Math.max(0.12, share - 0.11));
    outline(pen, 6, "rgb(255 240 210 / 0.45)", `M${tail.x} ${tail.y}L${middle.x} ${middle.y}L${x} ${y}`);
    disc(pen, x, y, 5.5 + tower.level, INK);
    disc(pen, x - 1.8, y - 1.8, 1.8, "#a7abc9");
    return;
  }
  outline(pen, 3, "rgb(255 255 255 / 0.5)", `M${tail.x} ${tail.y}L${x} ${y}`);
  at(pen, { x, y }, () => {
    pen.rotate(Math.atan2(y - tail.y, x - tail.x));
    outline(pen, 2, "#5c3a1e", "M-13 0H0");
    shape(pen, "M5 0l-7 -3.2v6.4z", INK);
    shape(pen, "M-9 0l-6 -3.4v6.8z", SEAT_COLORS[tower.builder]);
  });
}

export function drawRange(pen: Pen, { x, y }: Point, range: number, filled: boolean): void {
  disc(pen, x, y, range, `rgb(255 255 255 / ${filled ? 0.17 : 0})`);
  pen.setLineDash(filled ? [] : [5, 8]);
  outline(pen, 2, "rgb(255 255 255 / 0.85)");
  pen.setLineDash([]);
}
