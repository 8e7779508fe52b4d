const TURN = 2 * Math.PI;

/** An angle takes the shorter way round. */
export function changeOf(from: number, to: number, isAngle: boolean): number {
  const change = to - from;
  return isAngle ? change - TURN * Math.round(change / TURN) : change;
}
