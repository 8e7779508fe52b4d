import type { GameSettings } from "../../core/simulation/game.ts";

/** What was remembered of a tick. It stands for the ticks after it too, up to the next. */
export interface Moment<Value> {
  readonly tick: number;
  readonly value: Value;
}

/** The two updates that a screen was between, and those on either side, which tell motion from a jump. */
export interface Span<Value> {
  readonly before: Value;
  readonly from: Value;
  readonly to: Value;
  readonly after: Value;
  /** How far the screen was from `from` to `to`. */
  readonly share: number;
  /** Whether a screen as far behind shows the same in later ticks, for as long as nothing changes. */
  readonly isSettled: boolean;
}

/** A third of an update a tick must come to one in three ticks. */
const ROUNDING = 1e-6;

export type HistorySettings = Pick<GameSettings, "sync" | "tickRate" | "sendRate" | "maxRewindMs">;

/** How many ticks a history covers, at the most. */
export function keptTicks(settings: HistorySettings): number {
  return Math.ceil(rewindTicks(settings)) + 2 * Math.ceil(1 / updatesPerTick(settings));
}

/**
 * A game's recent past. It never changes, so saving or undoing it is keeping a reference. A tick that changed
 * nothing leaves no trace, so it is the same whether a room ran that tick or slept through it.
 */
export class History<Value> {
  constructor(
    readonly settings: HistorySettings,
    readonly moments: readonly Moment<Value>[] = [],
  ) {}

  get newest(): Value | undefined {
    return this.moments.at(-1)?.value;
  }

  /** With `value` as the result of `tick`, and nothing of later ticks, which a prediction may have run. */
  with(tick: number, value: Value, areEqual: (a: Value, b: Value) => boolean): History<Value> {
    const { moments, settings } = this;
    const end = this.#indexAt(tick - 1) + 1;
    if (end > 0 && areEqual(moments[end - 1].value, value))
      return end === moments.length ? this : new History(settings, moments.slice(0, end));
    const start = Math.max(0, this.#indexAt(tick - keptTicks(settings)));
    return new History(settings, [...moments.slice(start, end), { tick, value }]);
  }

  /** What a screen showed that was `behind` the running `tick`. There must be a moment. */
  spanAt(tick: number, behind = 0): Span<Value> {
    const newestTick = tick - 1;
    const seen = rewoundTick(tick, behind, this.settings);
    // A screen blends the ticks that it was sent. One that is past the last of them runs each tick itself.
    const sent = updatesPerTick(this.settings);
    const rate = updateAt(seen, sent) < updateAt(newestTick, sent) ? sent : 1;
    const update = updateAt(seen, rate);
    const ticks = [-1, 0, 1, 2].map((offset) => updateTick(update + offset, rate));
    const [before, from, to, after] = ticks.map(
      (at) => this.moments[Math.max(0, this.#indexAt(Math.min(at, newestTick)))].value,
    );
    const share = (seen - ticks[1]) / (ticks[2] - ticks[1]);
    const isSettled = this.#indexAt(updateTick(updateAt(seen, sent), sent)) === this.moments.length - 1;
    return { before, from, to, after, share, isSettled };
  }

  #indexAt(tick: number): number {
    return this.moments.findLastIndex((moment) => moment.tick <= tick);
  }
}

/** The tick whose result `seenBy` gives an entry that is `behind` the running `tick`. */
export function rewoundTick(tick: number, behind: number, settings: HistorySettings): number {
  return tick - Math.max(1, Math.min(behind || 0, rewindTicks(settings)));
}

export function rewindTicks({ maxRewindMs = 0, tickRate }: HistorySettings): number {
  return (maxRewindMs * tickRate) / 1000;
}

function updatesPerTick({ sync, sendRate, tickRate }: HistorySettings): number {
  return sync === "state" ? sendRate / tickRate : 1;
}

/** The number of the last update that was sent by `tick`. */
function updateAt(tick: number, rate: number): number {
  return Math.floor((Math.floor(tick) + 1) * rate + ROUNDING);
}

/** The tick with which an update is sent. */
function updateTick(update: number, rate: number): number {
  return Math.ceil((update - ROUNDING) / rate) - 1;
}
