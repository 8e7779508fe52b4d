/** A vector of either dimension. */
export type Numbers = readonly number[];

export function dot(a: Numbers, b: Numbers): number {
  return a.reduce((sum, number, axis) => sum + number * b[axis], 0);
}

export function lengthOf(a: Numbers): number {
  return Math.sqrt(dot(a, a));
}

/** `a + b * times` */
export function add(a: Numbers, b: Numbers, times = 1): number[] {
  return a.map((number, axis) => number + b[axis] * times);
}

export function scale(a: Numbers, times: number): number[] {
  return a.map((number) => number * times);
}

/** What is left of `a` in the plane that has this unit normal. */
export function project(a: Numbers, normal: Numbers): number[] {
  return add(a, normal, -dot(a, normal));
}
