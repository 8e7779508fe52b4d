import type { Clock } from "../../runtime/clock.ts";

const TIME_ORIGIN_MS = performance.timeOrigin;

export const realClock: Clock = {
  // It never jumps, yet reads as the time of day, so that deadlines mean the same to the next process.
  now: () => TIME_ORIGIN_MS + performance.now(),
  date: () => Date.now(),
  setTimer(delayMs, run) {
    // Even when it is late, sockets get their turn first.
    if (delayMs <= 0) {
      const immediate = setImmediate(run);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(run, Math.ceil(delayMs));
    return () => clearTimeout(timer);
  },
};
