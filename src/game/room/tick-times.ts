import { type Frame, nowOf } from "../../core/simulation/frame.ts";
import type { Ctx } from "./contract.ts";

export type Times = Pick<Ctx, "tick" | "time" | "now">;

interface Reader {
  hasReadTime: boolean;
}

const SOURCE = Symbol("tick");

interface Timed {
  readonly dt: number;
  [SOURCE]: (() => Frame) | undefined;
}

function timeOf(read: (frame: Frame, dt: number) => number): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get(this: Timed): number {
      return read((this[SOURCE] as () => Frame)(), this.dt);
    },
  };
}

// The same getters for every `ctx`, so that all have one hidden class. They are its own, so that it can be spread.
const TICK = timeOf(({ tick }) => tick);
const TIME = timeOf(({ tick }, dt) => tick * dt);
const NOW = timeOf(nowOf);

/** Gives `ctx` the times of a tick, which tell `reader` when they are read. */
export function withTimes<Rest extends { readonly dt: number }>(
  ctx: Rest,
  reader: Reader,
  frame: Frame,
): Rest & Times {
  (ctx as Rest & Timed)[SOURCE] = () => {
    reader.hasReadTime = true;
    return frame;
  };
  Object.defineProperty(ctx, "tick", TICK);
  Object.defineProperty(ctx, "time", TIME);
  return Object.defineProperty(ctx, "now", NOW) as Rest & Times;
}
