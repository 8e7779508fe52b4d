import { setImmediate as nextTurn } from "node:timers/promises";
import type { ReplaySegment } from "../../../core/journal/recording.ts";
import { ReplayCursor } from "../../../core/journal/replay-cursor.ts";
import type { Frame } from "../../../core/simulation/frame.ts";
import type { Game, GameSettings } from "../../../core/simulation/game.ts";
import { readTimerName } from "../../../game/world/systems/timer-name.ts";
import { type TimerRow, Timers } from "../../../host/timers.ts";
import type { Moment, SpansView, TimerEnd, TimerValue } from "./api.ts";
import type { Spans } from "./spans.ts";

const TICKS_PER_TURN = 60;

/** One room's timers, from the tick that set each to the tick that ended it. */
export class TimerHistory {
  readonly #spans: Spans<TimerValue, TimerEnd>;
  readonly #kind: GameSettings["kind"];

  constructor(spans: Spans<TimerValue, TimerEnd>, kind: GameSettings["kind"]) {
    this.#spans = spans;
    this.#kind = kind;
  }

  get isUsed(): boolean {
    return this.#spans.isUsed;
  }

  /** The first due comes first. */
  view(tick: number): SpansView<TimerValue, TimerEnd> {
    return this.#spans.view(
      tick,
      (a, b) => a.value.dueAtMs - b.value.dueAtMs,
      (end) => end !== "moved",
    );
  }

  /** Takes in a tick, which left `rows` pending. */
  follow({ entries, rejected = [] }: Frame, rows: readonly TimerRow[], at: Moment): void {
    for (const entry of entries) if (entry.kind === "timer") this.#spans.close(entry.name, "fired", at);
    for (const { entry } of rejected) if (entry.kind === "timer") this.#spans.close(entry.name, "threw", at);
    this.update(rows, at);
  }

  update(rows: readonly TimerRow[], at: Moment): void {
    const pending = new Map(rows);
    for (const [name, { value }] of this.#spans.current)
      if (pending.get(name) !== value.dueAtMs)
        this.#spans.close(name, pending.has(name) ? "moved" : "cleared", at);
    for (const [name, dueAtMs] of pending)
      if (!this.#spans.current.has(name)) this.#spans.open(name, { ...this.#read(name), dueAtMs }, at);
  }

  /** A copy whose ticks after `afterTick` are those of a rerun, which sets and fires timers of its own. */
  async branch(
    afterTick: number,
    segments: readonly ReplaySegment[],
    games: ReadonlyMap<string, Game>,
  ): Promise<TimerHistory> {
    const spans = this.#spans.through(afterTick);
    const branch = new TimerHistory(spans, this.#kind);
    const timers = new Timers([...spans.current].map(([name, { value }]) => [name, value.dueAtMs]));
    const cursor = new ReplayCursor(segments, games);
    try {
      cursor.seek(afterTick);
      for (let count = 1; cursor.tick < cursor.lastTick; count++) {
        cursor.passSleep();
        const { frame, emitted } = cursor.step();
        timers.follow(frame, emitted);
        branch.follow(frame, timers.rows ?? [], { tick: cursor.tick, atMs: cursor.nowMs });
        if (count % TICKS_PER_TURN === 0) await nextTurn();
      }
      return branch;
    } finally {
      cursor.dispose();
    }
  }

  #read(name: string): Omit<TimerValue, "dueAtMs"> {
    if (this.#kind === "room") return { name };
    const [input, fields] = readTimerName(name);
    return { name: input, data: Object.keys(fields).length > 0 ? JSON.stringify(fields) : undefined };
  }
}
