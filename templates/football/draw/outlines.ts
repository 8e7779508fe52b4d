import type { Graphics } from "pixi.js";
import { colliderOutlines } from "tickwork/physics2d";
import type { FootballCore } from "../code-gen/runner.ts";

/** Draws the colliders as the newest tick has them, which is a little ahead of the interpolated sprites. */
export function drawOutlines(graphics: Graphics, core: FootballCore): void {
  for (const { lines, sensor, bodyType } of colliderOutlines(core)) {
    for (let at = 0; at < lines.length; at += 4)
      graphics.moveTo(lines[at], lines[at + 1]).lineTo(lines[at + 2], lines[at + 3]);
    graphics.stroke({
      width: 0.07,
      color: sensor ? "#ffe45c" : bodyType === "fixed" ? "#5cf2ff" : "#ff5cf0",
    });
  }
}
