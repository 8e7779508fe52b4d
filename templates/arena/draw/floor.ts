import { Container, Sprite } from "pixi.js";
import { ARENA_RADIUS, lengthOf, PILLARS, pointAt } from "../rules/map.ts";
import { circle, glow, hexagon, neon, type Pen, paint } from "./paint.ts";

const SIZE = 2048;
const TILE_RADIUS = 44;
const WALL_COLOR = "#7d6bff";

/** Everything that never moves. */
export function createFloor(): Container {
  const pillars = PILLARS.map(({ x, y, radius }) => {
    const size = 2 * radius + 90;
    return new Sprite({ texture: paint(size, size, (pen) => paintPillar(pen, radius)), anchor: 0.5, x, y });
  });
  const ground = new Sprite({ texture: paint(SIZE, SIZE, paintGround, 1), anchor: 0.5 });
  return new Container({ children: [ground, ...pillars] });
}

function paintGround(pen: Pen): void {
  glow(pen, SIZE / 2, [...Array(5).fill("#4a35d060"), "#4a35d050", "#4a35d000"]);
  for (let star = 0; star < 500; star++) {
    const { x, y } = pointAt(Math.random() * 2 * Math.PI, ARENA_RADIUS + Math.random() * 600);
    pen.fillStyle = `rgb(190 200 255 / ${Math.random() * 0.7})`;
    pen.fillRect(x, y, 2, 2);
  }
  pen.save();
  pen.clip(circle(ARENA_RADIUS));
  glow(pen, ARENA_RADIUS, ["#221a5c", "#131540", "#0d1130", "#0b0d28", "#171347"]);
  paintTiles(pen);
  pen.strokeStyle = "#7d6bff30";
  pen.lineWidth = 3;
  pen.setLineDash([22, 18]);
  for (const radius of [230, ARENA_RADIUS - 170]) pen.stroke(circle(radius));
  pen.restore();
  neon(pen, circle(ARENA_RADIUS + 3), WALL_COLOR, 7);
  pen.setLineDash([70, 42]);
  neon(pen, circle(ARENA_RADIUS + 30), "#ff4fd8", 2);
}

function paintTiles(pen: Pen): void {
  const count = Math.ceil(ARENA_RADIUS / TILE_RADIUS);
  pen.lineWidth = 1.5;
  for (let column = -count; column <= count; column++) {
    for (let row = -count; row <= count; row++) {
      const x = column * 1.5 * TILE_RADIUS;
      const y = (row + (column & 1) / 2) * Math.sqrt(3) * TILE_RADIUS;
      if (lengthOf(x, y) > ARENA_RADIUS + TILE_RADIUS) continue;
      const tile = hexagon(TILE_RADIUS - 3, x, y);
      pen.fillStyle = `rgb(110 120 255 / ${Math.random() ** 5 * 0.11})`;
      pen.strokeStyle = "#6e78ff1c";
      pen.fill(tile);
      pen.stroke(tile);
    }
  }
}

function paintPillar(pen: Pen, radius: number): void {
  glow(pen, radius + 45, ["#7d6bffa0", "#7d6bff60", "#7d6bff00"]);
  glow(pen, radius, ["#32217e", "#15103c", "#090a1e"]);
  neon(pen, circle(radius - 2), WALL_COLOR, 4);
  neon(pen, hexagon(radius * 0.36), "#ff4fd8", 2.4);
  pen.strokeStyle = "#7d6bff70";
  pen.lineWidth = 4;
  pen.lineCap = "butt";
  pen.setLineDash([(radius * 0.7 * Math.PI) / 6]);
  pen.stroke(circle(radius * 0.7));
}
