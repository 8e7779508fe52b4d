import { type Entry, type Facts, nowOf } from "../../../core/simulation/frame.ts";
import { requestNumber } from "../../../core/simulation/request.ts";
import type { RoomTap, TickReport, Wakefulness } from "../../../runtime/runner/room-tap.ts";
import { textOf } from "../state-tree.ts";
import {
  ACTIVITY_TABS,
  type ActivityTab,
  type ActivityView,
  type Moment,
  type ProfileEnd,
  type ProfileValue,
  type RequestEnd,
  type RequestValue,
  type RewindValue,
  type SleepView,
  type Span,
  type Waker,
} from "./api.ts";
import { Spans } from "./spans.ts";
import { TimerHistory } from "./timer-history.ts";

/** The key of a list that has one span at a time. */
const ONLY = "";

/** What one room has done beside changing its state, tick by tick. It lasts from one stay in memory to the next. */
export class RoomActivity {
  /** Replaced when a rerun is applied. */
  timers: TimerHistory;
  readonly #requests: Spans<RequestValue, RequestEnd>;
  readonly #profiles: Spans<ProfileValue, ProfileEnd>;
  readonly #rewinds: Spans<RewindValue, null>;
  readonly #sleeps: Spans<null, Waker>;
  readonly #wakefulness: Spans<{ readonly state: Wakefulness; readonly since: Moment }, null>;
  readonly #clocks: Spans<Facts["clock"], null>;
  #tap!: RoomTap;

  constructor(tap: RoomTap) {
    const { tick } = tap;
    this.timers = new TimerHistory(new Spans(tick), tap.settings.kind);
    this.#requests = new Spans(tick);
    this.#profiles = new Spans(tick);
    this.#rewinds = new Spans(tick);
    this.#sleeps = new Spans(tick);
    this.#wakefulness = new Spans(tick);
    this.#clocks = new Spans(tick);
    this.follow(tap);
  }

  /** Of the room's latest stay in memory. */
  get tap(): RoomTap {
    return this.#tap;
  }

  follow(tap: RoomTap): void {
    this.#tap = tap;
    tap.onTick = (report) => this.#record(report);
  }

  /** After a tick, or else at present. `timers` may be a rerun's. */
  view(tab: ActivityTab | undefined, pastTick?: number, timers = this.timers): ActivityView {
    const tap = this.#tap;
    const { kind, maxRewindMs } = tap.settings;
    const present = { tick: tap.tick, atMs: tap.nowMs };
    // A room has its timers before its first tick in memory.
    this.timers.update(tap.holdings.timers, present);
    const tick = Math.min(pastTick ?? Infinity, present.tick);
    const clock = this.#clocks.at(tick).at(0)?.value;
    const applies: Record<ActivityTab, boolean> = {
      Timers: this.timers.isUsed || timers.isUsed,
      Requests: this.#requests.isUsed,
      Profiles: tap.profile !== undefined,
      Sleep: kind === "room",
      Rewinds: maxRewindMs !== undefined,
    };
    const panels: Record<ActivityTab, () => Partial<ActivityView>> = {
      Timers: () => ({ timers: timers.view(tick) }),
      Requests: () => ({ requests: this.#requests.view(tick) }),
      Profiles: () => ({
        profiles: { ...this.#profiles.view(tick, byPlayer, (end) => end === "released"), name: tap.profile },
      }),
      Sleep: () => ({ sleep: this.#sleepAt(tick, tick === present.tick && tap.isStopped) }),
      Rewinds: () => ({
        rewinds: { ...this.#rewinds.view(tick), maxRewindMs, nextTick: this.#rewinds.nextEnd(tick) },
      }),
    };
    return {
      tabs: ACTIVITY_TABS.filter((name) => applies[name]),
      tick,
      nowMs: pastTick === undefined ? present.atMs : clock && nowOf({ tick, facts: { clock } }),
      ...(tab && panels[tab]()),
    };
  }

  #sleepAt(tick: number, isStopped: boolean): SleepView | undefined {
    const known = this.#wakefulness.at(tick).at(0)?.value;
    if (!known) return undefined;
    return {
      ...(isStopped ? { state: "stopped" } : known),
      nextTimer: this.timers.view(tick).open.at(0)?.value,
      requestCount: this.#requests.at(tick).length,
      sleeps: this.#sleeps.view(tick),
    };
  }

  #record(report: TickReport): void {
    const { frame, rewinds } = report;
    const clock = frame.facts?.clock;
    if (clock && clock !== this.#clocks.current.get(ONLY)?.value) {
      const set = { tick: frame.tick, atMs: nowOf(frame) };
      this.#clocks.close(ONLY, null, set);
      this.#clocks.open(ONLY, clock, set);
    }
    // A tick that was skipped has no clock of its own.
    const facts = { clock: this.#clocks.current.get(ONLY)?.value };
    const at = { tick: frame.tick, atMs: nowOf({ tick: frame.tick, facts }) };
    this.timers.follow(frame, report.timers, at);
    this.#recordRequests(report, at);
    this.#recordProfiles(report, at);
    this.#recordSleep(report, at);
    for (const [index, { entry, ...ticks }] of rewinds.entries()) {
      const { id: sender, kind, data } = entry;
      this.#rewinds.open(ONLY, { ...ticks, index, sender, kind, data: textOf(data) }, at);
      this.#rewinds.close(ONLY, null, at);
    }
  }

  #recordRequests({ frame, effects, requests, wakefulness }: TickReport, at: Moment): void {
    const isWorld = this.#tap.settings.kind === "world";
    for (const effect of effects) {
      if (effect.kind !== "request") continue;
      const { id, name, data, peer } = effect;
      const value = { id: isWorld ? String(requestNumber(id)) : id, name, data: JSON.stringify(data), peer };
      this.#requests.open(id, value, at);
    }
    const take = (entry: Entry, thrown?: string): void => {
      if (entry.kind !== "reply") return;
      const { request, data, error } = entry;
      const state = error === undefined ? "answered" : "failed";
      this.#requests.close(request, { state, text: error ?? JSON.stringify(data), thrown }, at);
    };
    for (const entry of frame.entries) take(entry);
    for (const { entry, error } of frame.rejected ?? []) take(entry, error);
    const pending = new Set(wakefulness === "ended" ? [] : requests);
    for (const [id, { value }] of this.#requests.current)
      if (!pending.has(id))
        this.#requests.close(id, { state: value.peer === undefined ? "dropped" : "moved" }, at);
  }

  #recordProfiles({ frame, profiles, players, wakefulness }: TickReport, at: Moment): void {
    const joiners = frame.entries.filter((entry) => entry.kind === "join");
    for (const [player, json] of profiles) {
      const known = this.#profiles.current.get(player)?.value;
      if (known ? known.json === json : !players.includes(player)) continue;
      const join = joiners.find(({ id }) => id === player);
      const isSaved = known !== undefined || (join !== undefined && JSON.stringify(join.profile) !== json);
      this.#profiles.close(player, "replaced", at);
      this.#profiles.open(player, { player, json, isSaved }, at);
    }
    for (const player of this.#profiles.current.keys())
      if (wakefulness === "ended" || !players.includes(player)) this.#profiles.close(player, "released", at);
  }

  #recordSleep({ frame, wakefulness: state }: TickReport, at: Moment): void {
    const entries = [...frame.entries, ...(frame.rejected ?? []).map(({ entry }) => entry)];
    const last = this.#wakefulness.current.get(ONLY)?.value;
    if (last?.state === "asleep") this.#sleeps.close(ONLY, wakerOf(entries), at);
    if (state === "asleep") this.#sleeps.open(ONLY, null, at);
    else if (state === last?.state) return;
    this.#wakefulness.close(ONLY, null, at);
    const since = last && isAwake(last.state) && isAwake(state) ? last.since : at;
    this.#wakefulness.open(ONLY, { state, since }, at);
  }
}

function isAwake(state: Wakefulness): boolean {
  return state !== "asleep" && state !== "empty" && state !== "ended" && state !== "stopped";
}

/** Held inputs come last in a frame, and are in every frame. */
function wakerOf([first]: readonly Entry[]): Waker {
  if (first === undefined) return { cause: "a link, new code or the devtools" };
  if (first.kind === "input") return { cause: "a held input, a link, new code or the devtools" };
  if (first.kind === "timer") return { cause: `the timer ${first.name}` };
  if (first.kind === "reply") return { cause: `the reply to ${first.name}` };
  if (first.kind === "closing") return { cause: "its closing" };
  return { cause: first.kind === "event" ? "an event from" : `the ${first.kind} of`, player: first.id };
}

function byPlayer(a: Span<ProfileValue, ProfileEnd>, b: Span<ProfileValue, ProfileEnd>): number {
  return a.value.player < b.value.player ? -1 : 1;
}
