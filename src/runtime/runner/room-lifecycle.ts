import type { Host } from "../../host/host.ts";
import type { RoomMetadata } from "../rooms/metadata.ts";
import type { RoomWrite } from "../store.ts";
import type { RunnerServices } from "./runner-services.ts";

/** A room with nobody in it leaves memory after this long. */
const IDLE_MS = 30_000;
/** A stopped room has leaves to run, or a timeout to keep, so it is tried again this often, in case its code has been mended. */
const STOPPED_RETRY_MS = 10 * 60_000;
/** A room is taken up this long before its timer, which covers the wait for a sweep. */
export const TIMER_LEAD_MS = 3000;
/** One that was taken up only for that leaves memory this long after. */
const AFTER_TIMER_MS = 500;
/** A time to wake that never comes. */
export const NEVER_MS = 9e12;

/** Decides when a room closes, when it leaves memory, and when some node must take it up again. */
export class RoomLifecycle {
  /** A debugger's: the room stays in memory however idle it is. */
  isPinned = false;
  /** `undefined` while the store has never needed one. */
  wakeAtMs: number | undefined;
  readonly #room: { readonly host: Host; readonly metadata: RoomMetadata };
  readonly #emptyTimeoutMs: number | undefined;
  readonly #services: RunnerServices;
  #activeAtMs: number;
  #idleMs: number;
  #closeAtMs: number | undefined;
  #isClosing = false;
  #isEnding = false;
  #isUnused = false;

  constructor(
    room: { readonly host: Host; readonly metadata: RoomMetadata },
    emptyTimeoutMs: number | undefined,
    wakeAtMs: number | undefined,
    services: RunnerServices,
  ) {
    this.#room = room;
    this.#emptyTimeoutMs = emptyTimeoutMs;
    this.#services = services;
    this.#activeAtMs = services.clock.now();
    this.wakeAtMs = wakeAtMs;
    this.#idleMs = this.#isTimerNear() ? AFTER_TIMER_MS : IDLE_MS;
    const isCloseTime = emptyTimeoutMs !== undefined && !this.#hasTimer;
    if (isCloseTime && wakeAtMs && wakeAtMs < NEVER_MS) this.#closeAtMs = wakeAtMs;
  }

  /** Whether it is on its way out of this node. */
  get isParting(): boolean {
    const { phase } = this.#room.host;
    return phase === "ended" || phase === "closed" || (this.#isClosing && phase === "running");
  }

  /** How its next write gives it up, if that does. */
  get parting(): RoomWrite["parting"] {
    const { phase } = this.#room.host;
    if (phase === "closed") return this.#isUnused ? "unused" : "release";
    return phase === "ended" ? "end" : undefined;
  }

  /** Until when it has nothing to write, unless it is woken. */
  get idleUntilMs(): number {
    const { isActive, sleep } = this.#room.host;
    return isActive && !sleep.isAsleep ? 0 : (this.#closeAtMs ?? NEVER_MS);
  }

  /** Saves it whole and gives it up. Its players are then told to come again. */
  release(): void {
    const { host, metadata } = this.#room;
    const nowMs = this.#services.clock.now();
    if (host.phase === "running") {
      // One with a timeout ends by itself, and owes its result.
      const isEmpty = !host.isPlaying && host.placesTaken(nowMs) === 0 && this.#emptyTimeoutMs === undefined;
      this.#isUnused =
        isEmpty &&
        !this.#hasTimer &&
        !host.hasBans(nowMs) &&
        !host.roster.lock.isLocked &&
        holdsNothing(metadata, host.simulation);
      this.#setWakeTime(nowMs, false);
    }
    host.freeze(nowMs);
  }

  /** Ends it, with a last tick if it can still run one. */
  end(): void {
    this.#isEnding = true;
    this.#close();
  }

  /** A stopped room stays in memory while somebody asks for it, so as not to fail anew for each. */
  touch(): void {
    if (this.#room.host.phase === "stopped") this.#activeAtMs = this.#services.clock.now();
  }

  /** Called before each commit. */
  maintain(nowMs: number): void {
    const { phase } = this.#room.host;
    if (phase === "running") this.#maintainRunning(nowMs);
    else if (phase === "stopped") this.#maintainStopped(nowMs);
  }

  #maintainRunning(nowMs: number): void {
    const { host, metadata } = this.#room;
    const peers = host.placesTaken(nowMs) + host.roster.requests.size;
    if (this.#emptyTimeoutMs !== undefined) {
      const closeAtMs = this.#closeAtMs ?? Math.min(NEVER_MS, Math.ceil(nowMs + this.#emptyTimeoutMs));
      this.#closeAtMs = peers > 0 || this.#hasTimer ? undefined : closeAtMs;
    }
    this.#setWakeTime(nowMs, metadata.initHash !== undefined);
    if (this.#closeAtMs !== undefined && nowMs >= this.#closeAtMs) this.#close();
    if (host.peers.length > 0) this.#idleMs = IDLE_MS;
    if (host.isActive || peers > 0 || this.#isDebugged || this.#isTimerNear()) this.#activeAtMs = nowMs;
    // Old code ends with its deadline or its players: taken up again, the room is migrated.
    const isOldCodeDone =
      metadata.finishByMs !== undefined && (nowMs >= metadata.finishByMs || !host.isActive);
    if (nowMs - this.#activeAtMs >= this.#idleMs || isOldCodeDone) this.release();
  }

  /** Its players never time out, so only this keeps stopped rooms from filling the process. */
  #maintainStopped(nowMs: number): void {
    const { host } = this.#room;
    if (this.#isEnding) host.end(null);
    // Mail would wake it at once, only to fail again.
    else if (nowMs - this.#activeAtMs >= IDLE_MS && !host.hasMailWaiting && !this.#isDebugged) {
      this.wakeAtMs = Math.ceil(nowMs + STOPPED_RETRY_MS);
      this.release();
    }
  }

  /**
   * If its node goes while it has players, some node must take it up at once, for their grace time to run.
   * So must one that `mayBeUnused`, or nobody would ever release it as that.
   */
  #setWakeTime(nowMs: number, mayBeUnused: boolean): void {
    const { host } = this.#room;
    const isWanted = host.isPlaying || host.placesTaken(nowMs) + host.roster.requests.size > 0;
    const atMs = isWanted
      ? 0
      : this.#hasTimer
        ? Math.min(NEVER_MS, Math.max(0, Math.floor(host.roster.inbox.timers.nextAtMs - TIMER_LEAD_MS)))
        : (this.#closeAtMs ?? (mayBeUnused || this.#emptyTimeoutMs !== undefined ? 0 : NEVER_MS));
    if (atMs !== NEVER_MS || this.wakeAtMs !== undefined) this.wakeAtMs = atMs;
  }

  /** A room that a debugger has paused waits for it, with or without players. */
  get #isDebugged(): boolean {
    return this.isPinned || this.#room.host.brake !== undefined;
  }

  get #hasTimer(): boolean {
    return this.#room.host.roster.inbox.timers.nextAtMs < Infinity;
  }

  /** So near that a sweep would soon take the room up again. */
  #isTimerNear(): boolean {
    const { clock } = this.#services;
    const { nextAtMs } = this.#room.host.roster.inbox.timers;
    return nextAtMs < Infinity && nextAtMs - (clock.date?.() ?? clock.now()) < 2 * TIMER_LEAD_MS;
  }

  #close(): void {
    if (!this.#isClosing) this.#room.host.beginClosing();
    this.#isClosing = true;
    this.#services.scheduler.wake(this.#room.host);
  }
}

/** Whether a client made the room, and its state is what `init` gave. */
export function holdsNothing({ initHash }: RoomMetadata, simulation: Host["simulation"]): boolean {
  return initHash !== undefined && initHash === simulation.hash();
}
