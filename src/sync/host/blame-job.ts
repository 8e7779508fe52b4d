import { type Entry, type Frame, SERVER_ID } from "../../simulation/frame.ts";
import { assignBlame, type Failure, type Search, type Verdict } from "./blame.ts";
import { type Audience, isStoppage, type Referee, type Ruling } from "./referee.ts";

/** How often a search starts, if what it clears overruns all the same. */
const MAX_SEARCHES = 3;

/** Takes a tick that failed to its ruling, one run of game code at a time, so that other rooms can tick in between. */
export class BlameJob {
  readonly #referee: Referee;
  readonly #frame: Frame;
  readonly #audience: Audience;
  #search: Search<Verdict | Failure>;
  #next: IteratorResult<readonly Entry[], Verdict | Failure>;
  #searches = 1;
  /** Set while game code runs for the tick, and so still set if a guard cut it off. */
  #isRunning = false;

  constructor(referee: Referee, frame: Frame, audience: Audience, failure: Failure) {
    this.#referee = referee;
    this.#frame = frame;
    this.#audience = audience;
    this.#search = assignBlame(frame.entries, failure);
    this.#next = this.#search.next();
  }

  /** Takes one step, and more while there is time. If a guard throws, discard the simulation and call `overran`. */
  advance(hasTime: () => boolean): Ruling | undefined {
    this.#isRunning = false;
    do {
      if (!this.#referee.isIntact) {
        this.#referee.rebuild(hasTime);
        continue;
      }
      const next = this.#next;
      this.#isRunning = true;
      if (next.done) return this.#referee.ruleAgain(this.#frame, next.value, this.#audience);
      const trial = { ...this.#frame, entries: next.value };
      // If rehearsals missed the overrun, it may lie in a view, which only a whole tick works out.
      const failure =
        this.#searches === 1
          ? this.#referee.rehearse(trial)
          : this.#referee.rehearseWithViews(trial, this.#audience);
      this.#isRunning = false;
      this.#next = this.#search.next(failure);
    } while (hasTime());
    return undefined;
  }

  /** Takes note that the last run of game code was cut off. Says whether the tick may still come to a ruling. */
  overran(thrown: unknown): boolean {
    if (!this.#isRunning || this.#searches > MAX_SEARCHES) return false;
    this.#isRunning = false;
    if (!this.#next.done) {
      this.#next = this.#search.next({ thrown });
    } else if (++this.#searches <= MAX_SEARCHES) {
      this.#search = assignBlame(this.#frame.entries, { thrown });
      this.#next = this.#search.next();
    } else {
      this.#next = { done: true, value: withoutPlayers(this.#frame.entries, thrown) };
    }
    const { done, value } = this.#next;
    return !(done && "thrown" in value && isStoppage(value.thrown));
  }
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
