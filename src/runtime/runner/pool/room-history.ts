import { TickworkError } from "../../../core/errors.ts";
import type { Written } from "../../../core/journal/record.ts";
import { type FatalEntry, isSent } from "../../../host/probation.ts";
import type { Clock } from "../../clock.ts";
import type { RoomSpec } from "../room-runner.ts";
import type { MemberKind, PlacedRoom } from "./pool-member.ts";
import type { WorkerDeath } from "./worker.ts";

/** One slow turn counts for no more, since it may be the collector's. */
const MOST_PER_TURN_MS = 100;
/** A room is heavy once its slow turns add up to this, less a hundredth of the time that has passed. */
const HEAVY_DEBT_MS = 200;
const FORGIVEN_SHARE = 0.01;
/** A larger save holds its thread up at each checkpoint. */
const LARGE_BYTES = 1024 * 1024;
/** How long a room is kept apart after it was last heavy, or has ended a worker. */
const APART_MS = 5 * 60_000;
/** How long the rooms of a worker that died of no known cause say when they run. */
const TRACED_MS = 30_000;
/** A kill from outside can strike anywhere. This many in a row at one point are the kernel's, for the memory used there. */
const MOST_REPEATS = 4;
/** A room is stopped when it is proven to have ended this many workers in a row with no entry to blame. */
const MOST_UNBLAMED = 5;
const STOPPED_MS = 10 * 60_000;
const MOST_FATAL = 256;
const MOST_ROOMS = 16_384;

class History {
  debtMs = 0;
  chargedAtMs = 0;
  heavyUntilMs = 0;
  tracedUntilMs = 0;
  suspectUntilMs = 0;
  fatal: readonly FatalEntry[] = [];
  unblamed = 0;
  /** What it was running at its workers' last deaths, and at how many in a row. */
  lastRun: string | undefined;
  repeats = 0;
  stopped: { readonly untilMs: number; readonly cause: string } | undefined;
}

/** What a pool has learned of rooms, which decides where each runs. A game's new rooms share one history. */
export class RoomHistory {
  readonly #clock: Clock;
  /** Oldest first. */
  readonly #histories = new Map<string, History>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** How a room is to be opened. Throws for one that is stopped. */
  plan({ name, claimed, creation }: RoomSpec): Pick<RoomSpec, "tracedUntilMs" | "fatal"> & {
    readonly kind: MemberKind;
    readonly isLarge: boolean;
  } {
    const nowMs = this.#clock.now();
    const history = this.#histories.get(creation ? newRoomsOf(name) : claimed.id) ?? new History();
    const { stopped, tracedUntilMs, suspectUntilMs, fatal } = history;
    if (stopped && nowMs < stopped.untilMs)
      throw new TickworkError("open-failed", `It ends each worker that runs it: ${stopped.cause}.`);
    const wasHeavy = nowMs < history.heavyUntilMs;
    const isLarge = creation ? wasHeavy : claimed.records.some(({ length }) => length > LARGE_BYTES);
    if (nowMs < suspectUntilMs) return { kind: "suspect", isLarge, tracedUntilMs: suspectUntilMs, fatal };
    return { kind: isLarge || wasHeavy ? "heavy" : "light", isLarge, tracedUntilMs };
  }

  /** Where an open room belongs by now. */
  kindOf({ id, isLarge }: PlacedRoom): MemberKind {
    const history = this.#histories.get(id);
    if (history && this.#clock.now() < history.suspectUntilMs) return "suspect";
    return isLarge || (history && this.#clock.now() < history.heavyUntilMs) ? "heavy" : "light";
  }

  /** Takes note of a slow turn, and says whether that has made the room heavy. */
  charge({ id }: PlacedRoom, turnMs: number): boolean {
    const nowMs = this.#clock.now();
    const history = this.#of(id);
    const wasHeavy = nowMs < history.heavyUntilMs;
    const owedMs = Math.max(0, history.debtMs - (nowMs - history.chargedAtMs) * FORGIVEN_SHARE);
    history.debtMs = Math.min(owedMs, HEAVY_DEBT_MS) + Math.min(turnMs, MOST_PER_TURN_MS);
    history.chargedAtMs = nowMs;
    if (history.debtMs > HEAVY_DEBT_MS) history.heavyUntilMs = nowMs + APART_MS;
    return !wasHeavy && history.debtMs > HEAVY_DEBT_MS;
  }

  /** Takes note of the size of a room's write. A new room's first is its whole state. */
  weigh(room: PlacedRoom, records: readonly Written[]): void {
    const isLarge = records.some(({ bytes }) => bytes.length > LARGE_BYTES);
    if (room.isNew && isLarge !== room.isLarge)
      this.#of(newRoomsOf(room.name)).heavyUntilMs = isLarge ? this.#clock.now() + APART_MS : 0;
    if (room.isNew || isLarge) room.isLarge = isLarge;
    room.isNew = false;
  }

  /** Its worker has died, and no room is known to be the cause. */
  trace(room: PlacedRoom): void {
    const history = this.#of(keyOf(room));
    history.tracedUntilMs = this.#clock.now() + TRACED_MS;
    history.lastRun = undefined;
  }

  /** It was running as its worker died. */
  accuse(room: PlacedRoom, { cause, entries, isProven }: WorkerDeath): void {
    const nowMs = this.#clock.now();
    const history = this.#of(keyOf(room));
    if (nowMs >= history.suspectUntilMs) history.unblamed = 0;
    history.suspectUntilMs = nowMs + APART_MS;
    if (room.isNew && !room.status) return;
    const run = room.status ? JSON.stringify(entries) : "resuming";
    history.repeats = run !== undefined && run === history.lastRun ? history.repeats + 1 : 1;
    history.lastRun = run;
    const isRepeated = history.repeats >= MOST_REPEATS;
    if (!isProven && !isRepeated) return;
    const blamed = entries?.some(isSent) ? entries.filter(isSent) : (entries ?? []);
    const fatal = blamed.map((entry) => ({ ...entry, actedAlone: entries?.length === 1, cause }));
    history.fatal = [...history.fatal, ...fatal].slice(-MOST_FATAL);
    history.unblamed = fatal.length > 0 ? 0 : history.unblamed + 1;
    if (fatal.length > 0 || !(entries || isRepeated || history.unblamed >= MOST_UNBLAMED)) return;
    history.stopped = { untilMs: nowMs + STOPPED_MS, cause };
    history.suspectUntilMs += STOPPED_MS;
  }

  #of(key: string): History {
    const history = this.#histories.get(key) ?? new History();
    this.#histories.delete(key);
    this.#histories.set(key, history);
    const [oldest] = this.#histories.keys();
    if (this.#histories.size > MOST_ROOMS) this.#histories.delete(oldest);
    return history;
  }
}

function newRoomsOf({ game }: RoomSpec["name"]): string {
  return `new ${game}`;
}

/** A room that dies in the making may be made again under another id. */
function keyOf({ id, name, isNew, status }: PlacedRoom): string {
  return isNew && !status ? newRoomsOf(name) : id;
}
