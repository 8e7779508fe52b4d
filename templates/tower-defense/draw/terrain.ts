import {
  distanceBetween,
  MAP_HEIGHT,
  MAP_WIDTH,
  type Point,
  pointOnRoad,
  ROAD,
  ROAD_LENGTH,
  ROAD_WIDTH,
  SLOTS,
} from "../rules/map.ts";
import type { Camera } from "./camera.ts";
import {
  drawBurrow,
  drawFlowers,
  drawOak,
  drawPad,
  drawPine,
  drawRock,
  drawToadstool,
  drawTuft,
} from "./scenery.ts";
import { at, disc, outline, oval, type Pen } from "./shapes.ts";

const PONDS = [
  { x: 405, y: 52, radius: 36 },
  { x: 448, y: 44, radius: 28 },
  { x: 372, y: 34, radius: 26 },
  { x: 34, y: 410, radius: 40 },
  { x: 14, y: 362, radius: 34 },
  { x: -14, y: 420, radius: 48 },
];
/** What scenery keeps clear of, beside the ponds. */
const IN_PLAY = [
  ...ROAD.filter((_, distance) => distance % 12 === 0).map(({ x, y }) => ({
    x,
    y,
    radius: ROAD_WIDTH / 2 + 4,
  })),
  ...SLOTS.map(({ x, y }) => ({ x, y, radius: 32 })),
  { ...ROAD[ROAD_LENGTH], radius: 46 },
];

/** Paints all that never moves, out to the window's edges. It is called once for each size of window. */
export function drawTerrain(pen: Pen, camera: Camera): void {
  drawMeadow(pen, camera);
  drawPonds(pen, camera);
  drawRoad(pen, camera);
  for (const slot of SLOTS) at(pen, camera.toStage(slot), () => drawPad(pen));
  scatter(camera, 24, (place, luck, clearing) => {
    if (clearing < 6 || luck > 0.42) return;
    const draw = luck < 0.3 ? drawTuft : luck < 0.39 ? drawFlowers : luck < 0.41 ? drawRock : drawToadstool;
    at(pen, place, () => draw(pen, (luck * 997) % 1));
  });
  scatter(camera, 36, (place, luck, clearing) => {
    if (clearing < 44 || luck > (clearing - 30) / 50) return;
    const variety = (luck * 997) % 1;
    const draw =
      noise(Math.floor(place.x / 130), Math.floor(place.y / 130)) + variety * 0.5 < 0.7 ? drawPine : drawOak;
    at(pen, { x: place.x, y: place.y + 16 }, () => draw(pen, variety), 0.8 + variety * 0.35);
  });
  at(pen, camera.toStage(ROAD[0]), () => drawBurrow(pen));
  drawDusk(pen, camera);
}

function drawMeadow(pen: Pen, camera: Camera): void {
  const { left, top, width, height } = camera.bounds;
  pen.fillStyle = "#7dbb57";
  pen.fillRect(left, top, width, height);
  scatter(camera, 64, ({ x, y }, luck) => {
    const paint = luck < 0.5 ? "rgb(190 225 110 / 0.16)" : "rgb(50 135 80 / 0.11)";
    oval(pen, x, y, 34 + luck * 34, 22 + luck * 16, paint);
  });
}

function drawPonds(pen: Pen, camera: Camera): void {
  const layers = [
    [8, "#5f9f4c"],
    [4, "#e6d39b"],
    [0, "#8fe0e0"],
    [-5, "#54bcd8"],
    [-16, "#42a5d0"],
  ] as const;
  const ponds = PONDS.map((pond) => ({ ...camera.toStage(pond), radius: pond.radius }));
  for (const [margin, paint] of layers) {
    for (const { x, y, radius } of ponds) disc(pen, x, y, radius + margin, paint);
  }
  for (const { x, y, radius } of ponds) {
    outline(pen, 1.6, "rgb(255 255 255 / 0.55)", `M${x - 12} ${y + 6}q4 3 8 0t8 0`);
    oval(pen, x + radius * 0.4, y - radius * 0.35, 5.5, 3.8, "#5db85c");
    if (radius > 30) disc(pen, x + radius * 0.4, y - radius * 0.35 - 1.5, 2, "#ffc2dd");
  }
}

function drawRoad(pen: Pen, camera: Camera): void {
  // Overlapping discs of uneven size give the road a worn edge.
  const layers = [
    [7, 1, "#659f49"],
    [2.5, -1, "#b08850"],
    [0.5, 1.5, "#e2c286"],
    [-10, 1, "#ead099"],
  ] as const;
  for (const [margin, drop, paint] of layers) {
    for (let distance = 0; distance <= ROAD_LENGTH; distance += 7) {
      const { x, y } = camera.toStage(pointOnRoad(distance));
      disc(pen, x, y + drop, ROAD_WIDTH / 2 + margin + noise(distance, margin < 0 ? 1 : 2) * 2.6 - 1, paint);
    }
  }
  for (let distance = 0; distance < ROAD_LENGTH; distance += 11) {
    const { x, y } = camera.toStage(pointOnRoad(distance, (noise(distance, 3) - 0.5) * ROAD_WIDTH * 0.9));
    const size = 0.8 + noise(distance, 4) ** 3 * 2.6;
    oval(pen, x, y + 0.8, size * 1.4, size, "#c7a468");
    if (size > 1.8) oval(pen, x, y, size * 1.2, size * 0.8, "#f5e4ba");
  }
}

/** Darkens the forest towards the edges, so that the eye stays on the road. */
function drawDusk(pen: Pen, camera: Camera): void {
  const { left, top, width, height } = camera.bounds;
  at(pen, { x: left + width / 2, y: top + height / 2 }, () => {
    pen.scale(width, height);
    const dusk = pen.createRadialGradient(0, 0, 0.1, 0, 0, 0.75);
    dusk.addColorStop(0, "rgb(255 240 170 / 0.1)");
    dusk.addColorStop(0.5, "rgb(60 90 70 / 0.03)");
    dusk.addColorStop(1, "rgb(12 28 56 / 0.6)");
    pen.fillStyle = dusk;
    pen.fillRect(-0.5, -0.5, 1, 1);
  });
}

/** Visits a jittered grid from back to front, with each place's luck and its distance from anything in play. */
function scatter(
  camera: Camera,
  spacing: number,
  visit: (place: Point, luck: number, clearing: number) => void,
): void {
  const { left, top, width, height } = camera.bounds;
  const places: Point[] = [];
  for (let row = Math.floor(top / spacing) - 1; row < (top + height) / spacing + 1; row++) {
    for (let column = Math.floor(left / spacing) - 1; column < (left + width) / spacing + 1; column++) {
      places.push({
        x: (column + noise(column, row) * 0.8) * spacing,
        y: (row + noise(row, column + 99) * 0.8) * spacing,
      });
    }
  }
  for (const place of places.sort((a, b) => a.y - b.y)) {
    visit(place, noise(place.x, place.y), clearingAt(camera.toStage(place)));
  }
}

function clearingAt(point: Point): number {
  if (
    Math.abs(point.x - MAP_WIDTH / 2) > MAP_WIDTH * 0.6 ||
    Math.abs(point.y - MAP_HEIGHT / 2) > MAP_HEIGHT * 0.65
  ) {
    return Infinity;
  }
  let least = Infinity;
  for (const thing of IN_PLAY) least = Math.min(least, distanceBetween(point, thing) - thing.radius);
  for (const pond of PONDS) least = Math.min(least, (distanceBetween(point, pond) - pond.radius - 6) * 2);
  return least;
}

/** In [0, 1), and always the same for the same numbers, so that every player sees one landscape. */
function noise(a: number, b: number): number {
  return Math.abs(Math.sin(a * 12.9898 + b * 78.233) * 43758.5453) % 1;
}
