import { type Entry, SERVER_ID } from "../core/simulation/frame.ts";
import { isStoppage } from "./authority.ts";

/** Something thrown. It is wrapped because `undefined` can be thrown too. */
export interface Failure {
  readonly thrown: unknown;
}

export interface Culprit extends Failure {
  /** It fails with no other sender's entry beside it, so nobody can have framed it. */
  readonly actedAlone: boolean;
}

/** What a tick leaves out of the entries that it was offered. */
export interface Verdict {
  readonly culprits: ReadonlyMap<Entry, Culprit>;
  /** These wait for the next tick. */
  readonly postponed: ReadonlySet<Entry>;
}

/** Yields the entries to rehearse, and is told how that went. Its caller decides when each rehearsal runs. */
export type Search<Result> = Generator<readonly Entry[], Result, Failure | undefined>;

/** After this many culprits in one tick a player's later events wait, so that no backlog holds a tick up for long. */
const CULPRITS_PER_PLAYER = 4;
/** How many of those an overrun counts for. */
const OVERRUN_WEIGHT = 2;

/** Where only a combination fails, the entry of the higher rank is blamed. So only a leave can displace a leave. */
function rankOf({ kind, id }: Entry): number {
  if (kind === "leave") return 0;
  if (kind === "join") return 1;
  if (id === SERVER_ID) return 2;
  return kind === "input" ? 3 : 4;
}

/**
 * Finds the entries that make a tick fail: about 2 log2(entries) rehearsals for each that throws, and one run of the
 * time limit for each that overruns. Returns the failure if the tick fails with no entries at all.
 */
export function* assignBlame(entries: readonly Entry[], failure: Failure): Search<Verdict | Failure> {
  const unprovoked = entries.length === 0 ? failure : yield [];
  if (unprovoked) return unprovoked;
  const bisection = new Bisection(entries);
  const suspects = entries.toSorted((a, b) => rankOf(a) - rankOf(b));
  // An overrun may have been the machine's doing, so nothing is blamed for one without repeating it.
  yield* isStoppage(failure.thrown) ? bisection.tryEach(suspects) : bisection.bisect(suspects, failure);
  return { culprits: bisection.culprits, postponed: bisection.postponed };
}

/** Grows the set of entries that run together. */
class Bisection implements Verdict {
  readonly culprits = new Map<Entry, Culprit>();
  readonly postponed = new Set<Entry>();
  readonly #entries: readonly Entry[];
  readonly #cleared = new Set<Entry>();
  readonly #weights = new Map<string, number>();

  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  /** By halving. `known` is how they fail beside those cleared, if that has been tried. */
  *bisect(group: readonly Entry[], known?: Failure): Search<void> {
    const suspects = group.filter((entry) => !this.postponed.has(entry));
    if (suspects.length === 0) return;
    const failure = known ?? (yield this.#besideCleared(suspects));
    if (!failure) {
      for (const entry of suspects) this.#cleared.add(entry);
    } else if (suspects.length === 1) {
      const [entry] = suspects;
      const own = this.#besideCleared(suspects).filter(({ id }) => id === entry.id);
      const alone = own.length > this.#cleared.size ? failure : yield own;
      this.#blame(entry, { thrown: (alone ?? failure).thrown, actedAlone: alone !== undefined });
    } else if (isStoppage(failure.thrown)) {
      yield* this.tryEach(suspects);
    } else {
      const middle = suspects.length >> 1;
      yield* this.bisect(suspects.slice(0, middle));
      yield* this.bisect(suspects.slice(middle));
    }
  }

  /** For an overrun. A rehearsal that passes is cheap and one that overruns is not, so each entry is tried by itself. */
  *tryEach(suspects: readonly Entry[]): Search<void> {
    const likeliestFirst = suspects.toSorted((a, b) => rankOf(b) - rankOf(a));
    for (const entry of likeliestFirst) {
      if (this.postponed.has(entry)) continue;
      const alone = yield [entry];
      if (alone && isStoppage(alone.thrown)) this.#blame(entry, { ...alone, actedAlone: true });
    }
    const rest = suspects.filter((entry) => !this.culprits.has(entry));
    if (rest.length < suspects.length) yield* this.bisect(rest);
    else for (const entry of rest) yield* this.bisect([entry]);
  }

  /** In the frame's order. */
  #besideCleared(suspects: readonly Entry[]): Entry[] {
    const added = new Set(suspects);
    return this.#entries.filter((entry) => this.#cleared.has(entry) || added.has(entry));
  }

  #blame(entry: Entry, culprit: Culprit): void {
    const { kind, id } = entry;
    if (kind === "leave" && !culprit.actedAlone) {
      this.postponed.add(entry);
      return;
    }
    this.culprits.set(entry, culprit);
    const weight = (this.#weights.get(id) ?? 0) + (isStoppage(culprit.thrown) ? OVERRUN_WEIGHT : 1);
    this.#weights.set(id, weight);
    if (weight < CULPRITS_PER_PLAYER || id === SERVER_ID) return;
    // A player's events are settled in order, so only those after the last that has been judged can wait.
    const events = this.#entries.filter((other) => other.kind === "event" && other.id === id);
    const last = events.findLastIndex((event) => this.culprits.has(event) || this.#cleared.has(event));
    for (const event of events.slice(last + 1)) this.postponed.add(event);
  }
}
