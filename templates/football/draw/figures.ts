import type { Sprite } from "pixi.js";
import { BALL, FOOTBALLER } from "../rules/balance.ts";
import { disc, glow, paint } from "./paint.ts";
import { KITS } from "./palette.ts";

const SHARPNESS = 96;
const NUMBERS = ["9", "7", "1"];

export function paintFootballer(seat: number): Sprite {
  const { radius } = FOOTBALLER;
  const { shirt, light, dark } = KITS[seat % 2];
  return paint(3 * radius, 3 * radius, SHARPNESS, (pen) => {
    paintShadow(pen, radius);
    disc(pen, 0, 0, radius, "#fff");
    disc(pen, 0, 0, radius * 0.88, glow(pen, -0.25, -0.3, radius * 1.5, [light, shirt, dark]));
    // Browsers round tiny font sizes.
    pen.scale(0.01, 0.01);
    pen.font = "800 72px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillStyle = "#fff";
    pen.fillText(NUMBERS[seat >> 1], 0, 26);
  });
}

/** The ball's shadow and shading stay put while its patches turn. */
export function paintBall(): { base: Sprite; patches: Sprite } {
  const { radius } = BALL;
  const base = paint(3 * radius, 3 * radius, SHARPNESS, (pen) => {
    paintShadow(pen, radius);
    disc(pen, 0, 0, radius, glow(pen, -0.12, -0.15, radius * 1.5, ["#fff", "#fff", "#9fb0c4"]));
  });
  const patches = paint(2 * radius, 2 * radius, SHARPNESS, (pen) => {
    pen.arc(0, 0, radius, 0, 2 * Math.PI);
    pen.clip();
    pen.fillStyle = "#16202e";
    for (let patch = 0; patch < 6; patch++) {
      pen.rotate((2 * Math.PI) / 5);
      pen.beginPath();
      for (let corner = 0; corner < 5; corner++) {
        const [angle, centre, flip] = [(2 * Math.PI * corner) / 5, patch ? radius : 0, patch ? -1 : 1];
        pen.lineTo(centre + flip * 0.15 * Math.cos(angle), 0.15 * Math.sin(angle));
      }
      pen.fill();
    }
  });
  return { base, patches };
}

/** The ring under this page's own footballer. */
export function paintMarker(): Sprite {
  return paint(2.4, 2.4, SHARPNESS, (pen) => {
    disc(pen, 0, 0, 1.1, "#ffe45c30");
    pen.strokeStyle = "#ffe45c";
    pen.lineWidth = 0.1;
    pen.setLineDash([0.5, 0.191]);
    pen.stroke();
  });
}

function paintShadow(pen: CanvasRenderingContext2D, radius: number): void {
  const [x, y, reach] = [0.14 * radius, 0.22 * radius, 1.25 * radius];
  disc(pen, x, y, reach, glow(pen, x, y, reach, ["#001008a0", "#001008a0", "#00100880", "#00100800"]));
}
