import { type Entry, type Frame, SERVER_ID } from "../core/simulation/frame.ts";
import { type Authority, isStoppage, type TickResult } from "./authority.ts";
import { assignBlame, type Failure, type Search, type Verdict } from "./blame.ts";
import type { Probation } from "./probation.ts";
import type { SelectViewers } from "./replication.ts";

/** How often a search starts, if what it clears overruns all the same. */
const MAX_SEARCHES = 3;
const SLOW_BLAME_MS = 30;

/** Finds out why a tick failed, one run of game code at a time, so that other rooms can tick in between. */
export class BlameJob {
  #search: Search<Verdict | Failure>;
  #next: IteratorResult<readonly Entry[], Verdict | Failure>;
  #searches = 1;
  /** Set while game code runs for the tick, and so still set if a guard cut it off. */
  #isRunning = false;

  constructor(
    readonly authority: Authority,
    readonly frame: Frame,
    readonly selectViewers: SelectViewers,
    failure: Failure,
    readonly startedAtMs: number,
    readonly probation?: Probation,
  ) {
    this.#search = probation?.screen(frame.entries) ?? assignBlame(frame.entries, failure);
    this.#next = this.#search.next();
  }

  /** How many times over it has taken long enough to hold its room up. */
  stalls(nowMs: number): number {
    return Math.floor((nowMs - this.startedAtMs) / SLOW_BLAME_MS);
  }

  /** Takes one step, and more while there is time. If a guard throws, discard the simulation and call `overran`. */
  advance(hasTime: () => boolean): TickResult | undefined {
    this.#isRunning = false;
    do {
      if (!this.authority.isIntact) {
        this.authority.rebuild(hasTime);
        continue;
      }
      const next = this.#next;
      this.#isRunning = true;
      this.probation?.willRun(next.done ? clearedBy(next.value, this.frame) : next.value);
      if (next.done) return this.authority.retry(this.frame, next.value, this.selectViewers);
      const trial = { ...this.frame, entries: next.value };
      // If rehearsals missed the overrun, it may lie in a view, which only a whole tick works out.
      const failure =
        this.#searches === 1
          ? this.authority.rehearse(trial)
          : this.authority.rehearseWithViews(trial, this.selectViewers);
      this.#isRunning = false;
      this.#next = this.#search.next(failure);
    } while (hasTime());
    return undefined;
  }

  /** Takes note that the last run of game code was cut off. Says whether the tick may still come to a result. */
  overran(thrown: unknown): boolean {
    if (!this.#isRunning || this.#searches > MAX_SEARCHES) return false;
    this.#isRunning = false;
    if (!this.#next.done) {
      this.#next = this.#search.next({ thrown });
    } else if (++this.#searches <= MAX_SEARCHES) {
      this.#search =
        this.probation?.screen(this.frame.entries) ?? assignBlame(this.frame.entries, { thrown });
      this.#next = this.#search.next();
    } else {
      this.#next = { done: true, value: withoutPlayers(this.frame.entries, thrown) };
    }
    const { done, value } = this.#next;
    return !(done && "thrown" in value && isStoppage(value.thrown));
  }
}

function clearedBy(verdict: Verdict | Failure, { entries }: Frame): Entry[] {
  return "thrown" in verdict ? [] : entries.filter((entry) => !verdict.culprits.has(entry));
}

/** For entries that take so near the limit that they pass each rehearsal and fail each tick. */
function withoutPlayers(entries: readonly Entry[], thrown: unknown): Verdict {
  const players = entries.filter(({ id }) => id !== SERVER_ID);
  const sent = players.filter(({ kind }) => kind === "event" || kind === "input");
  return {
    culprits: new Map(sent.map((entry) => [entry, { thrown, actedAlone: false }])),
    postponed: new Set(players.filter(({ kind }) => kind === "join" || kind === "leave")),
  };
}
