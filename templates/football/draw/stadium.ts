import type { Sprite } from "pixi.js";
import { boards, GOAL, headingOf, PITCH } from "../rules/pitch.ts";
import { disc, glow, paint } from "./paint.ts";
import { KITS, NIGHT } from "./palette.ts";

const SIZE = { width: 44, height: 28 };
const { halfLength, halfWidth } = PITCH;

/** All that never moves: the crowd, the grass, its lines, the nets and the boards. */
export function paintStadium(): Sprite {
  return paint(SIZE.width, SIZE.height, 46, (pen) => {
    const rim = new Path2D();
    for (const { x, y } of boards()) rim.lineTo(x, y);
    rim.closePath();
    paintCrowd(pen);
    pen.lineJoin = "round";
    for (const [width, colour] of [
      [1.3, "#060b14"],
      [0.7, "#2a3a55"],
      [0.24, "#dfe9fb"],
    ] as const) {
      pen.lineWidth = width;
      pen.strokeStyle = colour;
      pen.stroke(rim);
    }
    pen.save();
    pen.clip(rim);
    paintGrass(pen);
    for (const side of [0, 1]) paintEnd(pen, side);
    pen.restore();
    for (const x of [-halfLength, halfLength])
      for (const y of [-GOAL.halfWidth, GOAL.halfWidth])
        disc(pen, x + Math.sign(x) * 0.2, y + Math.sign(y) * 0.2, GOAL.postRadius, "#fff");
  });
}

function paintCrowd(pen: CanvasRenderingContext2D): void {
  for (let y = -SIZE.height / 2; y < SIZE.height / 2; y += 0.62) {
    for (let x = -SIZE.width / 2; x < SIZE.width / 2; x += 0.55) {
      const depth = Math.max(
        Math.abs(x) - halfLength - (Math.abs(y) < GOAL.halfWidth + 1.3 ? 2.7 : 1.2),
        Math.abs(y) - halfWidth - 1.1,
      );
      if (depth < 0 || Math.random() < 0.1) continue;
      const kit = KITS[Number(x + 16 * (Math.random() - 0.5) > 0)];
      const [left, top] = [x + Math.random() * 0.1, y + Math.random() * 0.1];
      disc(pen, left, top, 0.23, [kit.shirt, kit.dark, kit.shirt, "#cfd8ea"][Math.floor(Math.random() * 4)]);
      disc(pen, left, top - 0.04, 0.12, ["#e8b88f", "#8a5a3a", "#2b2020"][Math.floor(Math.random() * 3)]);
      const edge = Math.min(SIZE.width / 2 - Math.abs(x), SIZE.height / 2 - Math.abs(y));
      pen.globalAlpha = Math.min(1, Math.max(0.4 + depth * 0.12, 1.1 - edge * 0.3));
      disc(pen, left, top, 0.25, NIGHT);
      pen.globalAlpha = 1;
    }
  }
}

function paintGrass(pen: CanvasRenderingContext2D): void {
  for (let stripe = -7; stripe < 7; stripe++) {
    pen.fillStyle = stripe % 2 ? "#2f9a52" : "#38a95c";
    pen.fillRect(stripe * 2.5, -halfWidth, 2.52, 2 * halfWidth);
  }
  for (let blade = 0; blade < 9000; blade++) {
    pen.fillStyle = blade % 2 ? "#ffffff10" : "#00280014";
    pen.fillRect((Math.random() - 0.5) * 34, (Math.random() - 0.5) * 17, 0.04, 0.16);
  }
  disc(pen, 0, 0, 20, glow(pen, 0, 0, 20, ["#f4ffc826", "#f4ffc808", "#03142066"]));
  pen.strokeStyle = "#ffffffc0";
  pen.lineWidth = 0.1;
  pen.stroke(new Path2D(`M0 ${-halfWidth}V${halfWidth}M2.6 0A2.6 2.6 0 1 1 2.6 -0.01`));
  disc(pen, 0, 0, 0.15, "#fff");
}

/** The end that a side defends. */
function paintEnd(pen: CanvasRenderingContext2D, side: number): void {
  const mouth = GOAL.halfWidth;
  pen.save();
  pen.scale(-headingOf(side), 1);
  pen.translate(halfLength, 0);
  pen.stroke(new Path2D("M0 -5H-4.6V5H0M0 -3.7H-1.7V3.7H0M-4.6 -1.8A2.2 2.2 0 0 0 -4.6 1.8"));
  disc(pen, -3.3, 0, 0.12, "#fff");
  pen.fillStyle = `${KITS[side].dark}d0`;
  pen.fillRect(0, -mouth, GOAL.depth, 2 * mouth);
  pen.fillStyle = "#ffffff66";
  for (let x = 0; x < GOAL.depth; x += 0.25) pen.fillRect(x, -mouth, 0.03, 2 * mouth);
  for (let y = -mouth; y < mouth; y += 0.25) pen.fillRect(0, y, GOAL.depth, 0.03);
  pen.fillStyle = "#fff";
  pen.fillRect(-0.06, -mouth, 0.12, 2 * mouth);
  pen.restore();
}
