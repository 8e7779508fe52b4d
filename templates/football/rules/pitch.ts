/* Metres, from the centre spot. y runs down the screen. */
import { distance, type Point } from "./geometry.ts";

export const PITCH = { halfLength: 15, halfWidth: 8.5, cornerCut: 1.8 };
export const GOAL = { halfWidth: 3, depth: 1.7, postRadius: 0.18 };

/** The way that a side attacks: 1 for the left side, and -1 for the right. */
export function headingOf(side: number): number {
  return side === 0 ? 1 : -1;
}

/** The side that `kicksOff` starts nearer the ball. */
export function kickOffPlace(seat: number, kicksOff: number): Point {
  const [x, y] = [
    [seat === kicksOff ? 1.8 : 4.5, 0],
    [7, -3.6],
    [11, 1.5],
  ][seat >> 1];
  const heading = headingOf(seat % 2);
  return { x: -heading * x, y: heading * y };
}

/**
 * Where a dead ball is dropped: on open grass a little way off, and as near to one side as to the other.
 * So nobody gains by pinning it. `footballers` is by seat.
 */
export function dropPlace(dead: Point, footballers: readonly Point[]): Point {
  let best = { place: dead, cost: Infinity };
  for (let x = -10; x <= 10; x++) {
    for (let y = -6; y <= 6; y++) {
      const place = { x, y };
      const nearest = [Infinity, Infinity];
      for (const [seat, footballer] of footballers.entries())
        nearest[seat % 2] = Math.min(nearest[seat % 2], distance(footballer, place));
      if (distance(dead, place) < 4 || Math.min(...nearest) < 2) continue;
      const cost = 10 * Math.abs(nearest[0] - nearest[1]) + distance(dead, place);
      if (cost < best.cost) best = { place, cost };
    }
  }
  return best.place;
}

/** The boards round the pitch and behind both goals, in order. Cut corners keep the ball from sticking. */
export function boards(): Point[] {
  const { halfLength, halfWidth, cornerCut } = PITCH;
  const quarter = [
    { x: halfLength - cornerCut, y: halfWidth },
    { x: halfLength, y: halfWidth - cornerCut },
    { x: halfLength, y: GOAL.halfWidth },
    { x: halfLength + GOAL.depth, y: GOAL.halfWidth },
  ];
  const end = [...quarter, ...quarter.map(({ x, y }) => ({ x, y: -y })).reverse()];
  return [...end, ...end.map(({ x, y }) => ({ x: -x, y: -y }))];
}
