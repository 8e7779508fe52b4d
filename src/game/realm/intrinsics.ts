import { deterministicMath } from "../../core/math/deterministic-math.ts";
import { runsOf } from "./runs.ts";
import { stableSort } from "./stable-sort.ts";

const { pow } = deterministicMath;
const TypedArray = Object.getPrototypeOf(Uint8Array);

function power(base: number, exponent: number): number {
  if (typeof base === "bigint" || typeof exponent === "bigint") return base ** exponent;
  return pow(base, exponent);
}

class Sortable {
  constructor(private readonly list: unknown[]) {}

  sort(compare?: (a: unknown, b: unknown) => number): unknown[] {
    return typeof compare === "function" ? stableSort(this.list, compare) : this.list.sort(compare);
  }

  toSorted(compare?: (a: unknown, b: unknown) => number): unknown[] {
    return new Sortable(this.list.slice()).sort(compare);
  }
}

/** What the bundler's rewrites call, for the syntax and methods that shadowing a global cannot reach. */
export const INTRINSICS = {
  /** `base ** exponent` */
  __tickworkPower: power,
  /** `object[key] **= exponent`, where working out the object or the key has effects. */
  __tickworkRaise<Target, Key>(
    object: Target,
    key: Key,
    read: (object: Target, key: Key) => number,
    write: (object: Target, key: Key, value: number) => number,
  ): (exponent: number) => number {
    const base = read(object, key);
    return (exponent) => write(object, key, power(base, exponent));
  },
  /** Wraps what a system's `for…of` goes over. */
  __tickworkRuns: runsOf,
  /** Wraps the receiver of `.sort(f)` or `.toSorted(f)`. Anything with a `sort` of its own passes through. */
  __tickworkSortable(receiver: unknown[] | undefined): unknown {
    const sort = receiver?.sort;
    const isBuiltIn = sort === Array.prototype.sort || sort === TypedArray.prototype.sort;
    return receiver && isBuiltIn ? new Sortable(receiver) : receiver;
  },
};
