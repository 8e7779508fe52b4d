import type { Guard } from "../../host/authority.ts";
import type { Host } from "../../host/host.ts";
import type { Clock } from "../clock.ts";
import { Alarms } from "./alarms.ts";

/** No room is started this long into a guard, so the one that is stopped has had the whole limit to itself. */
export const BATCH_MS = 5;
/** Once a round has run this long, each room that is looking for a culprit takes one step and no more. */
const BLAME_MS = 5;
/** Time lost beyond this is not made up, so that a stall is followed by a bounded burst. */
const MAX_DEBT_MS = 400;
/** Timers count whole milliseconds, and so may fire this much early. */
const EARLY_MS = 1;
/** Rooms tick together, which saves wake-ups, until there are so many that the last would be late. */
const ROOMS_PER_PHASE = 64;
const PHASES = 4;
/** A room with longer ticks is called between them, to ping its links. */
const LONG_TICK_MS = 250;

/** What the scheduler needs of a room. */
export type Scheduled = Pick<
  Host,
  "isActive" | "isBlaming" | "settings" | "prepare" | "simulate" | "publish" | "abort" | "monitor"
> & {
  readonly journal?: Pick<Host["journal"], "charge">;
  readonly sleep?: Pick<
    Host["sleep"],
    "isAsleep" | "pass" | "timeoutAtMs" | "timerAtMs" | "checkTimers" | "linksAtMs" | "attend"
  >;
};

/** Guards ticks at no cost, but a stop may unwind the whole stack. */
export interface RoundGuard {
  /** Calls `round` now or soon. If a stop unwinds it, `recover` is the next code that runs. */
  start(round: () => void, recover: (thrown: unknown) => void): void;
  /** Whether `start` now leaves its round to a stack of its own. */
  readonly isDeferring?: boolean;
  /** A `Guard` for use in a round. It may not return. */
  guard(run: () => void): void;
  close(): void;
}

export type SchedulerGuard = Guard & { readonly rounds?: RoundGuard };

interface Turn {
  readonly room: Scheduled;
  dueAtMs: number;
  /** How long before its time the next tick may run. */
  leadMs: number;
  restsUntilMs: number;
  costMs: number;
}

function isTicking({ isActive, sleep }: Scheduled): boolean {
  return isActive && !sleep?.isAsleep;
}

function runsAtMs({ dueAtMs, leadMs, restsUntilMs }: Turn): number {
  return Math.max(dueAtMs - leadMs, restsUntilMs);
}

/** Ticks every active room of a process from one timer. Each room's ticks lie on a fixed grid, so none drifts. */
export class Scheduler {
  /** Told how long each tick took, and how long after its time its sending began. */
  onTick: ((tookMs: number, lateMs: number, room: Scheduled) => void) | undefined;
  /** While this holds, the event loop is left as long after each round as the round took. */
  isLoopBehind: (() => boolean) | undefined;
  /** Called as each round starts. The result says whether blame may take another step in it. */
  startRound = (nowMs: number): (() => boolean) => {
    return () => this.#clock.now() - nowMs < BLAME_MS;
  };
  /** Between the turns of a room that is looking for a culprit. */
  leastRestMs = 2 * EARLY_MS;
  readonly #clock: Clock;
  readonly #rounds: RoundGuard;
  readonly #turns = new Map<Scheduled, Turn>();
  /** Rooms that do not tick, but have something to do later. They keep their grid. */
  readonly #parked = new Map<Scheduled, Turn>();
  readonly #alarms: Alarms<Turn>;
  #timer: { readonly atMs: number; readonly cancel: () => void } | undefined;
  /** The room whose turn is under way. */
  #current: Turn | undefined;
  /** The round that is under way. It is not on the stack, which a stop may unwind. */
  #due: Turn[] = [];
  #simulated = 0;
  #published = 0;
  #roundSinceMs = 0;
  #simulatingSinceMs = 0;
  #hasTime = (): boolean => false;
  #isStopped = false;

  constructor(clock: Clock, guard: SchedulerGuard) {
    this.#clock = clock;
    this.#rounds = guard.rounds ?? { start: (round) => round(), guard, close() {} };
    this.#alarms = new Alarms(clock, (turn) => this.#attend(turn));
  }

  /** Ticks a room for as long as it stays active. `isUrgent`: if it was not ticking, its next tick runs at once. */
  wake(room: Scheduled, isUrgent = false): void {
    this.catchUp(room);
    const wasAsleep = room.sleep?.isAsleep;
    if (room.sleep) room.sleep.isAsleep = false;
    if (this.#isStopped || this.#turns.has(room)) return;
    const turn = this.#parked.get(room) ?? this.#newTurn(room);
    this.forget(room);
    if (!room.isActive) {
      this.#park(turn);
      return;
    }
    const tickMs = 1000 / room.settings.tickRate;
    if (!wasAsleep) turn.dueAtMs += tickMs * this.#ticksDue(turn);
    turn.leadMs = isUrgent ? tickMs : 0;
    this.#turns.set(room, turn);
    // That spares a timer, and a turn of the event loop.
    if (this.#rounds.isDeferring && !this.#current && runsAtMs(turn) <= this.#clock.now()) this.#onTimer();
    else this.#runAt(turn.dueAtMs - turn.leadMs);
    this.#pingBetweenTicks(turn);
  }

  /** Has a sleeping room count the ticks whose time has passed. */
  catchUp(room: Scheduled): void {
    const turn = room.sleep?.isAsleep ? this.#parked.get(room) : undefined;
    if (!turn || !room.sleep) return;
    const tickMs = 1000 / room.settings.tickRate;
    const ticks = Math.min(this.#ticksDue(turn), Math.ceil((room.sleep.timeoutAtMs - turn.dueAtMs) / tickMs));
    if (ticks > 0) turn.dueAtMs += room.sleep.pass(ticks) * tickMs;
  }

  /** For a room that leaves memory. */
  forget(room: Scheduled): void {
    const turn = this.#parked.get(room) ?? this.#turns.get(room);
    if (turn) this.#alarms.clear(turn);
    this.#parked.delete(room);
    this.#turns.delete(room);
  }

  /** For a watchdog around the clock itself, which has cut a round off. Says whether a room's turn was under way. */
  recover(thrown: unknown): boolean {
    const turn = this.#current;
    this.#current = undefined;
    turn?.room.abort(thrown, this.#clock.now());
    if (turn) this.#runAt(this.#clock.now());
    return turn !== undefined;
  }

  stop(): void {
    this.#isStopped = true;
    this.#timer?.cancel();
    this.#timer = undefined;
    this.#turns.clear();
    this.#rounds.close();
    for (const room of this.#parked.keys()) this.catchUp(room);
    this.#parked.clear();
    this.#alarms.clearAll();
  }

  #newTurn(room: Scheduled): Turn {
    const tickMs = 1000 / room.settings.tickRate;
    const phaseMs = ((Math.floor(this.#turns.size / ROOMS_PER_PHASE) % PHASES) * tickMs) / PHASES;
    const dueAtMs = (Math.floor((this.#clock.now() - phaseMs) / tickMs) + 1) * tickMs + phaseMs;
    return { room, dueAtMs, leadMs: 0, restsUntilMs: 0, costMs: 0 };
  }

  #ticksDue({ room, dueAtMs }: Turn): number {
    return Math.max(0, Math.floor(((this.#clock.now() - dueAtMs) * room.settings.tickRate) / 1000) + 1);
  }

  #park(turn: Turn): void {
    const { room } = turn;
    const atMs = Math.min(room.sleep?.timerAtMs(this.#clock.now()) ?? Infinity, this.#linksAtMs(turn));
    if (atMs === Infinity && !room.sleep?.isAsleep) {
      this.forget(room);
      return;
    }
    this.#turns.delete(room);
    this.#parked.set(room, turn);
    this.#alarms.set(turn, atMs);
  }

  /** On the room's grid, since a client takes a step's arrival for its tick's time. */
  #linksAtMs({ room, dueAtMs }: Turn): number {
    const tickMs = 1000 / room.settings.tickRate;
    const wantedMs = room.sleep?.linksAtMs() ?? Infinity;
    // A link that may not be pinged yet is still due, and must not be asked about on and on.
    const nowMs = this.#clock.now();
    const atMs = wantedMs > nowMs ? wantedMs : nowMs + Math.min(tickMs, LONG_TICK_MS) / 2;
    return tickMs > LONG_TICK_MS ? atMs : dueAtMs + tickMs * Math.ceil((atMs - dueAtMs) / tickMs);
  }

  #attend(turn: Turn): void {
    const { room } = turn;
    this.catchUp(room);
    room.sleep?.attend(this.#clock.now());
    if (this.#parked.has(room)) this.#park(turn);
    else this.#pingBetweenTicks(turn);
  }

  #pingBetweenTicks(turn: Turn): void {
    if (1000 / turn.room.settings.tickRate <= LONG_TICK_MS || !this.#turns.has(turn.room)) return;
    this.#alarms.set(turn, this.#linksAtMs(turn));
  }

  #runAt(atMs: number): void {
    if (this.#timer && this.#timer.atMs <= atMs) return;
    this.#timer?.cancel();
    this.#timer = { atMs, cancel: this.#clock.setTimer(atMs - this.#clock.now(), this.#onTimer) };
  }

  readonly #onTimer = (): void => this.#rounds.start(this.#run, this.#goOn);

  readonly #run = (): void => {
    // Another may have been set since the one that started this round.
    this.#timer?.cancel();
    this.#timer = undefined;
    const nowMs = this.#clock.now();
    this.#roundSinceMs = nowMs;
    this.#due = [];
    this.#simulated = this.#published = 0;
    for (const turn of this.#turns.values()) {
      if (!isTicking(turn.room) || runsAtMs(turn) > nowMs + EARLY_MS) continue;
      this.#current = turn;
      turn.room.sleep?.checkTimers(nowMs);
      turn.room.prepare(nowMs);
      this.#due.push(turn);
    }
    if (this.#due.length > 0) this.#hasTime = this.startRound(nowMs);
    this.#finishRound();
  };

  readonly #goOn = (thrown: unknown): void => {
    this.#abort(thrown);
    this.#finishRound();
  };

  #finishRound(): void {
    const due = this.#due;
    for (;;) {
      while (this.#published < this.#simulated) this.#publish(due[this.#published++], this.#hasTime);
      if (this.#simulated === due.length) break;
      try {
        this.#rounds.guard(this.#simulate);
      } catch (thrown) {
        this.#abort(thrown);
      }
    }
    due.length = 0;
    this.#current = undefined;
    let nextAtMs = Number.POSITIVE_INFINITY;
    for (const turn of this.#turns.values()) {
      if (isTicking(turn.room)) nextAtMs = Math.min(nextAtMs, runsAtMs(turn));
      else this.#park(turn);
    }
    if (this.isLoopBehind?.()) nextAtMs = Math.max(nextAtMs, 2 * this.#clock.now() - this.#roundSinceMs);
    if (this.#turns.size > 0) this.#runAt(nextAtMs);
  }

  /** Runs as many rooms as fit under one guard. */
  readonly #simulate = (): void => {
    const startedAtMs = this.#clock.now();
    for (let atMs = startedAtMs; this.#simulated < this.#due.length && atMs - startedAtMs < BATCH_MS; ) {
      this.#simulatingSinceMs = atMs;
      const turn = this.#due[this.#simulated++];
      this.#current = turn;
      turn.room.simulate();
      turn.costMs = this.#clock.now() - atMs;
      atMs += turn.costMs;
    }
  };

  /** Gives up the last room that was started, if the guard got as far as one. */
  #abort(thrown: unknown): void {
    if (this.#simulated === this.#published) return;
    const turn = this.#due[this.#simulated - 1];
    turn.costMs = this.#clock.now() - this.#simulatingSinceMs;
    turn.room.abort(thrown, this.#clock.now());
  }

  #publish(turn: Turn, hasTime: () => boolean): void {
    const startedAtMs = this.#clock.now();
    this.#current = turn;
    turn.room.journal?.charge(turn.costMs);
    turn.room.publish(startedAtMs, hasTime);
    const nowMs = this.#clock.now();
    turn.room.monitor?.turned(turn.costMs, nowMs - startedAtMs, nowMs);
    this.onTick?.(
      turn.costMs + nowMs - startedAtMs,
      Math.max(-EARLY_MS, startedAtMs - turn.dueAtMs),
      turn.room,
    );
    const costMs = turn.costMs + nowMs - startedAtMs;
    if (turn.room.isBlaming) {
      // Its tick is still due, and goes on when the other rooms have had as long as it took.
      turn.restsUntilMs = nowMs + Math.max(costMs, this.leastRestMs);
      return;
    }
    const tickMs = 1000 / turn.room.settings.tickRate;
    turn.leadMs = 0;
    this.#pingBetweenTicks(turn);
    turn.dueAtMs += tickMs * (1 + Math.max(0, Math.floor((nowMs - turn.dueAtMs - MAX_DEBT_MS) / tickMs)));
    // A room that cannot keep its own rate sits out for as long as it ran, so that the others can catch up.
    if (costMs > tickMs && this.#turns.size > 1) turn.restsUntilMs = nowMs + costMs;
  }
}
