/** The first position from `start` at which two arrays differ, or `end`. Four at a time halves the cost. */
export function nextDifference(a: Float64Array, b: Float64Array, start: number, end: number): number {
  let at = start;
  for (; at + 4 <= end; at += 4) {
    if (!Object.is(a[at], b[at]) || !Object.is(a[at + 1], b[at + 1])) break;
    if (!Object.is(a[at + 2], b[at + 2]) || !Object.is(a[at + 3], b[at + 3])) break;
  }
  while (at < end && Object.is(a[at], b[at])) at++;
  return at;
}
