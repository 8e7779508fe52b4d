import type { Transform2d } from "../code-gen/core.ts";

export interface Point {
  readonly x: number;
  readonly y: number;
}

export function placeOf({ unsafe }: Transform2d, entity: number): Point {
  return { x: unsafe.positionX[entity], y: unsafe.positionY[entity] };
}

export function along(from: Point, way: Point, amount: number): Point {
  return { x: from.x + way.x * amount, y: from.y + way.y * amount };
}

export function distance(from: Point, to: Point): number {
  const [x, y] = [to.x - from.x, to.y - from.y];
  return Math.sqrt(x * x + y * y);
}

export function direction(from: Point, to: Point): Point {
  const length = distance(from, to) || 1;
  return { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

/** Of two directions: 1 if they agree, 0 at a right angle, and -1 if they are opposed. */
export function dot(a: Point, b: Point): number {
  return a.x * b.x + a.y * b.y;
}

/** How far a point is from the straight path between two others. */
export function distanceToPath(point: Point, from: Point, to: Point): number {
  const way = direction(from, to);
  const ahead = dot(way, { x: point.x - from.x, y: point.y - from.y });
  return distance(point, along(from, way, Math.max(0, Math.min(ahead, distance(from, to)))));
}
