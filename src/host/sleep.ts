import type { FactKeeper } from "./fact-keeper.ts";
import type { Host } from "./host.ts";
import type { Roster } from "./roster.ts";

/** Whoever ticks a room. */
export interface Pacer {
  /** The wall clock. */
  date(): number;
  /** The room has a tick to run. `isUrgent`: it need not wait for that tick's time. */
  wake(isUrgent: boolean): void;
}

/** A room between ticks that are far apart. */
export class Sleep {
  constructor(
    readonly roster: Roster,
    readonly keeper: FactKeeper,
    readonly pacer: Pacer | undefined,
    readonly host: Pick<Host, "phase">,
  ) {}

  /** When to call `attend`, while the room does not tick. */
  alarmAtMs(nowMs: number): number {
    return nowMs + this.#untilTimerMs(nowMs);
  }

  attend(nowMs: number): void {
    if (this.#untilTimerMs(nowMs) > 0) return;
    this.roster.inbox.isTimerDue = true;
    this.pacer?.wake(true);
  }

  #untilTimerMs(nowMs: number): number {
    if (this.host.phase !== "running") return Infinity;
    const dateMs = this.pacer?.date() ?? nowMs;
    return this.roster.inbox.timers.nextAtMs - Math.max(dateMs, this.keeper.lastNowMs);
  }
}
