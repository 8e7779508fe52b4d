/** How many times the steps on both sides of it make a step a jump. */
const JUMP_RATIO = 8;
const MAX_AXES = 4;
const AXIS = /[xyzXYZW]$|\bw$/;

/** One number in each of a span's four updates. */
export type Samples = readonly [before: number, from: number, to: number, after: number];

/** The name that the parts of a vector share: `x` and `y` have one, and so have `positionX` and `positionY`. */
export function vectorOf(field: string): string {
  return field.replace(AXIS, "*");
}

/** The parts of a vector at `share` of a step. A jump, such as a teleport or a loss of health, has not happened yet. */
export function blendVector(parts: readonly Samples[], share: number): number[] {
  let [earlier, step, later] = [0, 0, 0];
  for (const [before, from, to, after] of parts) {
    earlier += squared(from, before);
    step += squared(to, from);
    later += squared(after, to);
  }
  const isJump = step === Infinity || step > JUMP_RATIO * JUMP_RATIO * Math.max(earlier, later);
  return parts.map(([, from, to]) => (isJump || from === to ? from : from + (to - from) * share));
}

/** A list of numbers likewise. A short one is taken for a vector. */
export function blendList(parts: readonly Samples[], share: number): number[] {
  return parts.length <= MAX_AXES
    ? blendVector(parts, share)
    : parts.flatMap((part) => blendVector([part], share));
}

function squared(a: number, b: number): number {
  return a === b ? 0 : (a - b) * (a - b);
}
