import { VirtualClock } from "../../../adapters/simulated/virtual-clock.ts";

/** A real clock is far from 0, and a store may hold rooms from weeks ago. */
const START_MS = 30 * 24 * 60 * 60 * 1000;

/** A virtual clock for code that uses promises: after each timer, all that it has resolved runs before the next. */
export class EventLoop {
  readonly clock = new VirtualClock();

  constructor() {
    this.clock.runUntil(START_MS);
  }

  async run(forMs: number): Promise<void> {
    const untilMs = this.clock.now() + forMs;
    // Called from a promise's callback, `nextTick` comes once no other is left.
    do await new Promise(process.nextTick);
    while (this.clock.runNext(untilMs));
  }

  /** Says whether `isDone` came true within the time. */
  async runUntil(isDone: () => boolean, withinMs: number): Promise<boolean> {
    for (let leftMs = withinMs; leftMs > 0 && !isDone(); leftMs -= 100) await this.run(100);
    return isDone();
  }
}
