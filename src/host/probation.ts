import { TickworkError } from "../core/errors.ts";
import { type Entry, type Frame, SERVER_ID } from "../core/simulation/frame.ts";
import { assignBlame, type Culprit, type Failure, type Search, type Verdict } from "./blame.ts";

/** Clients send again what the room had not taken as soon as they are back, so screening need not last. */
const SCREENED_SECONDS = 5;
/** After this many of a player's entries have each ended a process, no more of its entries are tried. */
const MOST_FATAL_PER_PLAYER = 2;

/** An entry as plain data, by which it is known when it is sent again. */
export interface EntryKey {
  readonly kind: Entry["kind"];
  readonly id: string;
  readonly json: string;
}

/** An entry that was running as a process ended. */
export interface FatalEntry extends EntryKey {
  readonly actedAlone: boolean;
  readonly cause: string;
}

/**
 * Blame for a failure that takes the process with it. Each entry is rehearsed by itself, and is first named to
 * somebody who will outlive this process. Those that are known to be fatal are blamed without being run.
 */
export class Probation {
  #next: readonly EntryKey[] | undefined;
  readonly #fatal: readonly FatalEntry[];
  #screenedTicks = 0;

  constructor(fatal: readonly FatalEntry[]) {
    this.#fatal = fatal;
  }

  /** A stand-in for the failure of a frame that must go through `screen` before it is run. */
  withhold({ entries, skipped }: Frame, tickRate: number): Failure | undefined {
    if (skipped) return undefined;
    const isScreening = this.#screenedTicks++ < SCREENED_SECONDS * tickRate;
    return isScreening || entries.some((entry) => this.#culpritOf(entry)) ? { thrown: undefined } : undefined;
  }

  *screen(entries: readonly Entry[]): Search<Verdict | Failure> {
    const fatal = new Map<Entry, Culprit>();
    for (const entry of entries) {
      const culprit = this.#culpritOf(entry);
      if (culprit) fatal.set(entry, culprit);
    }
    const rest = entries.filter((entry) => !fatal.has(entry));
    if (rest.length > 0) yield [];
    if (rest.length > 1) for (const entry of rest) yield [entry];
    const failure = yield rest;
    if (!failure) return { culprits: fatal, postponed: new Set() };
    const verdict = yield* assignBlame(rest, failure);
    return "thrown" in verdict ? verdict : { ...verdict, culprits: new Map([...fatal, ...verdict.culprits]) };
  }

  /** The next run of game code is given these entries. */
  willRun(entries: readonly Entry[]): void {
    this.#next = entries.map(keyOf);
  }

  /** Called as game code starts: its entries, if they are known. */
  takeEntries(): readonly EntryKey[] | undefined {
    const entries = this.#next;
    this.#next = undefined;
    return entries;
  }

  #culpritOf(entry: Entry): Culprit | undefined {
    const senders = this.#fatal.filter(({ id }) => id === entry.id);
    if (senders.length === 0) return undefined;
    const { kind, json } = keyOf(entry);
    const own = senders.filter(({ actedAlone }) => actedAlone);
    const isBarred = entry.id !== SERVER_ID && isSent(entry) && own.length >= MOST_FATAL_PER_PLAYER;
    const known = isBarred ? own[0] : senders.find((other) => other.kind === kind && other.json === json);
    if (!known) return undefined;
    const message = `This ${kind} is left out, as its sender's ${known.kind} ended the worker that ran it: ${known.cause}.`;
    return { thrown: new TickworkError("tick-timeout", message), actedAlone: known.actedAlone };
  }
}

/** Whether it is an input or an event, and no change in who is there. */
export function isSent({ kind }: Pick<Entry, "kind">): boolean {
  return kind === "event" || kind === "input";
}

function keyOf(entry: Entry): EntryKey {
  return { kind: entry.kind, id: entry.id, json: JSON.stringify({ ...entry, behind: undefined }) };
}
