/* Metres, from the centre spot. y runs down the screen. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export const PITCH = { halfLength: 15, halfWidth: 8.5, cornerCut: 1.8 };
export const GOAL = { halfWidth: 2.5, depth: 1.7, postRadius: 0.18 };

/** The way that a side attacks: 1 for the left side, and -1 for the right. */
export function headingOf(side: number): number {
  return side === 0 ? 1 : -1;
}

export function kickOffPlace(seat: number): Point {
  const [x, y] = [
    [3.4, 0],
    [7, -3.6],
    [11, 1.5],
  ][seat >> 1];
  const heading = headingOf(seat % 2);
  return { x: -heading * x, y: heading * y };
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
