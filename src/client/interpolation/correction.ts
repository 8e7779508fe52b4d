/** What is kept for each value of a predicted entity. */
export const CORRECTION_SLOTS = 4;
const [EXACT, ERROR, SPEED, SEEN_SPEED] = [0, 1, 2, 3];

/** An error falls to a twentieth in 100 ms. */
const FADE_MS = 33;

/** The share of an error that is left after this long. */
export function fadeOver(elapsedMs: number): number {
  return Math.exp(-elapsedMs / FADE_MS);
}

/** Starts a value's record afresh, as at a spawn or a teleport. */
export function resetCorrection(record: number[], at: number, exact: number): void {
  record[at + EXACT] = exact;
  record[at + ERROR] = record[at + SPEED] = record[at + SEEN_SPEED] = 0;
}

/** The value as the game last had it, without its error. */
export function exactValue(record: number[], at: number): number {
  return record[at + EXACT];
}

/**
 * Moves a value's record on by `change` over `ticks`, and returns the error to add to it. In a correction,
 * whatever part of the change was not ordinary motion becomes error, so that the picture does not jump.
 */
export function absorbCorrection(
  record: number[],
  at: number,
  change: number,
  ticks: number,
  corrected: boolean,
  fade: number,
): number {
  if (ticks > 0) {
    const seen = change / ticks;
    // A jump lasts one update and motion lasts longer, which a median tells apart even when every
    // update is a correction. Without it, other players' mistakes would make one's own avatar lag.
    record[at + SPEED] = corrected ? median(seen, record[at + SEEN_SPEED], record[at + SPEED]) : seen;
    record[at + SEEN_SPEED] = seen;
  }
  const jump = corrected ? change - record[at + SPEED] * ticks : 0;
  record[at + EXACT] += change;
  record[at + ERROR] = (record[at + ERROR] - jump) * fade;
  return record[at + ERROR];
}

function median(a: number, b: number, c: number): number {
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}
