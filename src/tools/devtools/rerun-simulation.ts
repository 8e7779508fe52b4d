import { type Emitted, type Entry, type Frame, nowOf } from "../../core/simulation/frame.ts";
import type { Game } from "../../core/simulation/game.ts";
import type { Simulation, Vet } from "../../core/simulation/simulation.ts";
import type { Guard } from "../../host/authority.ts";
import { assignBlame, type Failure } from "../../host/blame.ts";
import { applyVerdict, errorTextOf, restoreRejected } from "../../host/rejection.ts";
import type { Timers } from "../../host/timers.ts";

/** The order of a frame's entries. */
const RANKS: Readonly<Record<Entry["kind"], number>> = {
  timer: 0,
  join: 1,
  leave: 2,
  event: 3,
  reply: 3,
  closing: 4,
  input: 5,
};

/** A recorded tick, as it came out under the current code. */
export interface RerunTick {
  readonly frame: Frame;
  readonly emitted: readonly Emitted[];
  /** What it threw, if it did. */
  readonly failure?: Failure;
}

export interface RerunParts {
  readonly game: Game;
  readonly simulation: Simulation;
  readonly timers: Timers;
  readonly mostTimers: number;
  readonly guard: Guard;
}

/** Runs recorded ticks as a room would: it fires its own timers, and leaves out the entries that throw. */
export class RerunSimulation {
  readonly #parts: RerunParts;
  readonly #vet: Vet;

  constructor(parts: RerunParts) {
    this.#parts = parts;
    this.#vet = (frame, emitted) => parts.timers.check(frame, emitted, parts.mostTimers);
  }

  /** Entries that the recording rejected get another chance. Throws only if the guard stops the code. */
  step(recorded: Frame): RerunTick {
    const { tick, facts, rejected = [] } = recorded;
    const { timers } = this.#parts;
    const kept = rejected.filter(({ entry }) => isPresence(entry));
    const retried = rejected.filter(({ entry }) => !isPresence(entry));
    const entries = inOrder([
      ...timers.due(nowOf(recorded)),
      ...restoreRejected(recorded.entries, retried).filter(({ kind }) => kind !== "timer"),
    ]);
    const frame: Frame = {
      tick,
      entries,
      skipped: false,
      facts,
      rejected: kept.length > 0 ? kept : undefined,
    };
    const relapse = this.#retryPresence(frame);
    const attempted = this.#attempt(frame);
    const result = "thrown" in attempted ? this.#blame(frame, attempted) : { ...attempted, failure: relapse };
    timers.follow(result.frame, result.emitted);
    return result;
  }

  /**
   * A rejected join or leave is only tried: the room has turned that player away, or will offer the leave again.
   * A join is recorded without what it brought, so only the error that it threw then counts against it.
   */
  #retryPresence(frame: Frame): Failure | undefined {
    for (const { entry, error } of frame.rejected ?? []) {
      const failure = this.#rehearse(frame, inOrder([...frame.entries, entry]));
      if (failure && (entry.kind === "leave" || errorTextOf(failure) === error)) return failure;
    }
    return undefined;
  }

  #blame(frame: Frame, failure: Failure): RerunTick {
    const search = assignBlame(frame.entries, failure);
    let next = search.next();
    while (!next.done) next = search.next(this.#rehearse(frame, next.value));
    const verdict = next.value;
    if ("culprits" in verdict) {
      const attempted = this.#attempt(applyVerdict(frame, verdict));
      if ("frame" in attempted) return { ...attempted, failure };
    }
    return { frame: { tick: frame.tick, entries: [], skipped: true }, emitted: [], failure };
  }

  #attempt(offered: Frame): RerunTick | Failure {
    return this.#caught(() => {
      const frame = this.#validated(offered, offered.entries);
      return { frame, emitted: this.#parts.simulation.step(frame, true, this.#vet) };
    });
  }

  #rehearse(frame: Frame, entries: readonly Entry[]): Failure | undefined {
    return this.#caught(
      () => void this.#parts.simulation.rehearse(this.#validated(frame, entries), this.#vet),
    );
  }

  #caught<Result>(run: () => Result): Result | Failure {
    return this.#parts.guard(() => {
      try {
        return run();
      } catch (thrown) {
        return { thrown };
      }
    });
  }

  /** Inputs take the shape of the current schema. */
  #validated(frame: Frame, offered: readonly Entry[]): Frame {
    const entries = offered.map((entry) =>
      // No player may send the `null` that tells a world of a held input that has stopped.
      entry.kind === "event" || (entry.kind === "input" && entry.data !== null)
        ? { ...entry, data: this.#parts.game.validateInput(entry.kind, entry.id, entry.data) }
        : entry,
    );
    return { ...frame, entries };
  }
}

export function isPresence({ kind }: Entry): boolean {
  return kind === "join" || kind === "leave";
}

function inOrder(entries: readonly Entry[]): Entry[] {
  const byId = (a: Entry, b: Entry): number => (a.kind !== "input" ? 0 : a.id < b.id ? -1 : 1);
  return entries.toSorted((a, b) => RANKS[a.kind] - RANKS[b.kind] || byId(a, b));
}
