export interface Point {
  x: number;
  y: number;
}

export const MAP_WIDTH = 960;
export const MAP_HEIGHT = 600;
export const ROAD_WIDTH = 46;

/** The road's corners, from the creeps' burrow to the keep. */
const CORNERS: readonly Point[] = [
  { x: 60, y: 120 },
  { x: 310, y: 120 },
  { x: 310, y: 300 },
  { x: 130, y: 300 },
  { x: 130, y: 490 },
  { x: 490, y: 490 },
  { x: 490, y: 130 },
  { x: 850, y: 130 },
  { x: 850, y: 310 },
  { x: 670, y: 310 },
  { x: 670, y: 490 },
  { x: 870, y: 490 },
];
const BEND_RADIUS = 56;

/** Where towers can stand. */
export const SLOTS: readonly Point[] = [
  { x: 225, y: 210 },
  { x: 125, y: 210 },
  { x: 400, y: 190 },
  { x: 400, y: 300 },
  { x: 215, y: 395 },
  { x: 310, y: 395 },
  { x: 405, y: 405 },
  { x: 575, y: 215 },
  { x: 670, y: 220 },
  { x: 765, y: 220 },
  { x: 580, y: 330 },
  { x: 580, y: 440 },
  { x: 755, y: 400 },
  { x: 620, y: 62 },
];

/** The middle of the road at every unit of distance: straights joined by quarter circles. */
function traceRoad(): Point[] {
  const points = [CORNERS[0]];
  const bendSteps = Math.round((BEND_RADIUS * Math.PI) / 2);
  for (let index = 1; index < CORNERS.length; index++) {
    const [from, corner, next] = [points[points.length - 1], CORNERS[index], CORNERS[index + 1]];
    const ahead = direction(CORNERS[index - 1], corner);
    const straight = Math.round(distanceBetween(from, corner)) - (next ? BEND_RADIUS : 0);
    for (let step = 1; step <= straight; step++) points.push(moved(from, ahead, step));
    if (!next) break;
    const bendStart = moved(corner, ahead, -BEND_RADIUS);
    for (let step = 1; step <= bendSteps; step++) {
      const angle = (step / bendSteps) * (Math.PI / 2);
      const forward = moved(bendStart, ahead, BEND_RADIUS * Math.sin(angle));
      points.push(moved(forward, direction(corner, next), BEND_RADIUS * (1 - Math.cos(angle))));
    }
  }
  return points;
}

export const ROAD: readonly Point[] = traceRoad();
export const ROAD_LENGTH = ROAD.length - 1;

/** The place `distance` along the road and `lane` to one side of its middle. */
export function pointOnRoad(distance: number, lane = 0): Point {
  const along = Math.min(Math.max(distance, 0), ROAD_LENGTH);
  const index = Math.min(Math.floor(along), ROAD_LENGTH - 1);
  const from = ROAD[index];
  const dx = ROAD[index + 1].x - from.x;
  const dy = ROAD[index + 1].y - from.y;
  return { x: from.x + dx * (along - index) - dy * lane, y: from.y + dy * (along - index) + dx * lane };
}

export function distanceBetween(a: Point, b: Point): number {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return Math.sqrt(dx * dx + dy * dy);
}

function direction(from: Point, to: Point): Point {
  return { x: Math.sign(to.x - from.x), y: Math.sign(to.y - from.y) };
}

function moved(from: Point, heading: Point, distance: number): Point {
  return { x: from.x + heading.x * distance, y: from.y + heading.y * distance };
}
