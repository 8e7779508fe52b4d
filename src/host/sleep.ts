import { type Entry, type Frame, nowOf } from "../core/simulation/frame.ts";
import type { TickResult } from "./authority.ts";
import type { Broadcaster } from "./broadcaster.ts";
import type { FactKeeper } from "./fact-keeper.ts";
import type { Host } from "./host.ts";
import type { JournalWriter } from "./journal-writer.ts";

/** Whoever ticks a room. */
export interface Pacer {
  /** The wall clock. */
  date(): number;
  /** The room has a tick to run. `isUrgent`: it need not wait for that tick's time. */
  wake(isUrgent: boolean): void;
  /** Has a sleeping room count its ticks up to the present. */
  catchUp(): void;
}

/**
 * Why a room stays awake after a tick. `"busy"`: the tick did something. `"held"`: it is empty or braked.
 * `"waiting"`: the next tick has other inputs. `"clients"`: one of them is still owed something.
 */
export type SleepObstacle = "busy" | "fault" | "held" | "waiting" | "clients";

interface SleepParts {
  readonly keeper: FactKeeper;
  readonly broadcaster: Broadcaster;
  readonly journal: JournalWriter;
  readonly pacer: Pacer | undefined;
  mayTick?(nowMs: number): boolean;
}

/**
 * A room between ticks that are far apart. After a tick that did nothing the next ones would do nothing either, so they
 * are only counted, until an entry or a timer comes.
 */
export class Sleep {
  isAsleep = false;
  readonly #host: Host;
  readonly #parts: SleepParts;
  /** `"due"` in a room that has slept since its last tick. */
  #lookAhead: "none" | "due" | "running" | "still" | "never" = "none";

  constructor(host: Host, parts: SleepParts) {
    this.#host = host;
    this.#parts = parts;
    host.roster.wake = (isUrgent = false) => {
      // Clients that predict have stamped inputs for this tick, which may yet come in time.
      if (this.isAsleep) parts.pacer?.wake(isUrgent && !host.roster.authority.replication.isPredicted);
    };
  }

  /**
   * For the tick that ends a sleep: what to call after its step, to try the next tick while the room is in the CPU's
   * caches. If that would do nothing, the room need not wake for it.
   */
  takeLookAhead(): ((frame: Frame) => void) | undefined {
    if (this.#lookAhead === "still") this.#lookAhead = "none";
    if (this.#lookAhead !== "due") return undefined;
    this.#lookAhead = "none";
    return ({ tick, entries, skipped, facts }) => {
      const { simulation, replication } = this.#host.roster.authority;
      if (skipped || replication.isPredicted || entries.some(changesPresence)) return;
      this.#lookAhead = "running";
      const next = {
        tick: tick + 1,
        entries: entries.filter(({ kind }) => kind === "input"),
        skipped,
        facts,
      };
      this.#lookAhead = simulation.wouldRest?.(next) ? "still" : "none";
    };
  }

  /** Says whether a stop struck the look ahead. That is no fault of the tick, which runs again without it. */
  abortLookAhead(): boolean {
    if (this.#lookAhead !== "running") return false;
    this.#lookAhead = "never";
    return true;
  }

  /** Call it once a tick has been sent. Unless the room falls asleep, it says why not. */
  follow({ frame, emitted, verdict }: TickResult, nowMs: number): SleepObstacle | undefined {
    const host = this.#host;
    const { pacer, broadcaster } = this.#parts;
    const isStill =
      this.#lookAhead === "still"
        ? host.peers.every(({ channel }) => channel?.isQuiet ?? true)
        : host.simulation.isAtRest && emitted.length === 0 && (frame.entries[0]?.kind ?? "input") === "input";
    if (verdict.culprits.size > 0 || frame.skipped) return "fault";
    if (!isStill) return this.#lookAhead === "still" ? "clients" : "busy";
    if (!pacer || !host.isPlaying || host.brake) return "held";
    if (!this.#repeats(frame)) return "waiting";
    // A page hears of a rejected event once that is durable, by a receipt that only a tick sends.
    this.isAsleep =
      broadcaster.isLevel &&
      !host.peers.some(({ channel }) => channel?.needsResync || channel?.hasRejections);
    if (!this.isAsleep) return "clients";
    if (this.#lookAhead !== "never") this.#lookAhead = "due";
    broadcaster.sendSlept(nowMs);
    return undefined;
  }

  /** The first tick from then on must be run, for a leave. */
  get timeoutAtMs(): number {
    return this.#host.roster.graceEndsAtMs;
  }

  /** Counts up to this many ticks as slept through, and says how many. The tick of a timer must be run. */
  pass(mostTicks: number): number {
    const { roster, log } = this.#host;
    const { keeper, journal } = this.#parts;
    const [tick, { facts }] = [log.nextTick, keeper];
    const { nextAtMs } = roster.inbox.timers;
    const rate = facts.clock?.[2] ?? 0;
    const untilTimer = Math.ceil(((nextAtMs - nowOf({ tick, facts }) - 1) * rate) / 1000);
    const ticks =
      rate === 0 || nextAtMs === Infinity ? mostTicks : Math.max(0, Math.min(mostTicks, untilTimer));
    log.sleep(ticks);
    journal.sleep(ticks);
    return ticks;
  }

  /** When a timer is due, in a room that does not tick. */
  timerAtMs(nowMs: number): number {
    if (this.#host.phase !== "running") return Infinity;
    const { pacer, keeper } = this.#parts;
    return (
      nowMs + this.#host.roster.inbox.timers.nextAtMs - Math.max(pacer?.date() ?? nowMs, keeper.lastNowMs)
    );
  }

  /** Call it before each turn. A room that only spectators are in is given turns, but runs a tick only for a timer. */
  checkTimers(nowMs: number): void {
    const { inbox } = this.#host.roster;
    if (inbox.isIdle && this.timerAtMs(nowMs) <= nowMs) inbox.isTimerDue = true;
  }

  /** When its links need looking after, if no tick comes first. */
  linksAtMs(): number {
    const { roster, phase } = this.#host;
    if (phase !== "running") return Infinity;
    let atMs = this.isAsleep ? roster.graceEndsAtMs : Infinity;
    for (const { channel } of roster.everyone)
      if (channel) atMs = Math.min(atMs, this.#parts.broadcaster.pingAtMs(channel));
    if (this.isAsleep) roster.expectedAtMs = atMs;
    return atMs;
  }

  /** Call it at the earlier of those two times. */
  attend(nowMs: number): void {
    const { roster, isActive } = this.#host;
    const { pacer, broadcaster, mayTick } = this.#parts;
    if (isActive && !this.isAsleep) {
      broadcaster.ping(nowMs);
    } else if (this.timerAtMs(nowMs) <= nowMs) {
      roster.inbox.isTimerDue = true;
      pacer?.wake(!this.isAsleep || !roster.authority.replication.isPredicted);
    } else if (mayTick?.(nowMs) === false) {
      roster.wake();
    } else if (this.isAsleep) {
      roster.expire(nowMs);
      if (this.isAsleep) broadcaster.sendSlept(nowMs);
    }
  }

  /** Whether the next frame would have this one's held inputs, and nothing else. */
  #repeats({ entries }: Frame): boolean {
    const { inbox } = this.#host.roster;
    return (
      !inbox.hasWaiting &&
      this.#parts.keeper.knowsOnline(inbox.present) &&
      inbox.present.every((peer) => peer.holdsOn(entries))
    );
  }
}

function changesPresence({ kind }: Entry): boolean {
  return kind === "join" || kind === "leave" || kind === "closing";
}
