import { TickworkError } from "../../core/errors.ts";
import type { EventInfo } from "../client.ts";
import { createInterpolator, type Interpolator, type InterpolatorSource } from "./interpolator.ts";
import type { Output } from "./snapshot-buffer.ts";
import { Tape } from "./tape.ts";
import type { TrackOptions } from "./track.ts";
import { TrackedEntities } from "./tracked-entities.ts";

export interface RecordingOptions {
  /** How much of the past to keep. Default 5,000, and at most 60,000. */
  readonly keepMs?: number;
}

/** Which part of the recording to show, and how. */
export interface ClipOptions<Event = unknown> {
  /** Default: the oldest that is kept. */
  readonly fromTick?: number;
  /** Default: the newest that the server has confirmed. */
  readonly toTick?: number;
  /** Default 1. Under 1 is slow motion. */
  readonly speed?: number;
  /** Called from `update` with each event of those ticks, as its tick is drawn. */
  readonly onEvent?: (event: Event, info: EventInfo) => void;
}

/** An interpolator that can show its last seconds again, for a kill cam. */
export interface RecordingInterpolator<State> extends Interpolator<State> {
  /** True from `replay` until `stopReplay`, or the `update` that is back in the present. */
  readonly isReplaying: boolean;
  /**
   * Has `update` fill the tracks from the past, and return the tick of the past that it draws. The game goes on meanwhile.
   * @example view.replay({ fromTick: diedTick - 180, speed: 0.5 });
   */
  replay<Event = unknown>(options?: ClipOptions<Event>): void;
  /** @example skipButton.onclick = () => view.stopReplay(); */
  stopReplay(): void;
}

export type RecordingSource<State> = InterpolatorSource<State> & {
  on(name: "event", listener: (event: unknown, info: EventInfo) => void): () => void;
};

const MAX_KEEP_MS = 60_000;

interface Recorded<State> {
  readonly live: { readonly entities: readonly Output[] };
  readonly tape: Tape<State, unknown>;
  readonly shown: TrackedEntities;
}

interface Clip<State> {
  readonly fromTick: number;
  readonly toTick: number;
  readonly ticksPerMs: number;
  readonly tracks: Map<Recorded<State>, { sample(tick: number): Output[] }>;
  /** Those yet to be shown. */
  readonly events: [unknown, EventInfo][];
  readonly onEvent: ClipOptions["onEvent"];
  startMs?: number;
  /** Whether `toTick` has been drawn. */
  isOver?: boolean;
}

/**
 * `createInterpolator`, with a recording of what the server confirmed.
 * @example const view = createRecordingInterpolator(client, { keepMs: 4000 });
 */
export function createRecordingInterpolator<State>(
  client: RecordingSource<State>,
  { keepMs = 5000 }: RecordingOptions = {},
): RecordingInterpolator<State> {
  check(keepMs > 0 && keepMs <= MAX_KEEP_MS, `keepMs is ${keepMs}. Give over 0, and at most ${MAX_KEEP_MS}.`);
  const view = createInterpolator(client);
  const tracks: Recorded<State>[] = [];
  const events: [unknown, EventInfo][] = [];
  let [firstTick, lastTick] = [0, Infinity];
  let place = "";
  let clip: Clip<State> | undefined;

  const keptFrom = (tick: number): number => tick - (keepMs * client.tickRate) / 1000;

  function record(targets: Recorded<State>[]): void {
    if (client.state === undefined) return;
    const isFollowing = client.mode === "follow";
    const { state, tick: ownTick } = isFollowing ? client : client.confirmed;
    const { tick = ownTick, heldTick = -Infinity } = client.lastUpdate ?? {};
    // Another room, a room made anew and a jump in a replay file each begin another past.
    if (tick < lastTick || place !== `${client.seeks} ${client.room}`) {
      place = `${client.seeks} ${client.room}`;
      for (const { tape } of tracks) tape.clear();
      [firstTick, events.length, clip, targets] = [tick, 0, undefined, tracks];
    } else if (tick === lastTick && targets === tracks) return;
    lastTick = tick;
    for (const { tape } of targets) tape.record(state, tick, heldTick, keptFrom(tick));
    while (events.length > 0 && events[0][1].tick < keptFrom(tick)) events.shift();
  }

  const subscriptions = [
    client.on("state", () => record(tracks)),
    client.onUpdate?.(() => record(tracks)),
    client.on("event", (event, info) => events.push([event, info])),
  ];
  return {
    get remoteTick() {
      return view.remoteTick;
    },
    get isReplaying() {
      return clip !== undefined;
    },
    track(options) {
      const live = view.track(options);
      const tape = new Tape(options as TrackOptions<State, unknown>);
      const track = { live, tape, shown: new TrackedEntities() };
      tracks.push(track);
      record([track]);
      return track.shown as never;
    },
    replay({ fromTick = -Infinity, toTick = Infinity, speed = 1, onEvent } = {}) {
      check(speed > 0 && speed < Infinity, `speed is ${speed}. Give a number over 0.`);
      check(fromTick <= toTick, `fromTick is ${fromTick} and toTick is ${toTick}. Give the earlier first.`);
      // While nothing changes, ticks pass with no update.
      const newestTick = client.mode === "follow" ? client.tick : lastTick;
      const from = Math.max(fromTick, firstTick, keptFrom(newestTick));
      const to = Math.min(toTick, newestTick);
      clip = undefined;
      if (lastTick === Infinity || from > to) return;
      clip = {
        fromTick: from,
        toTick: to,
        ticksPerMs: (speed * client.tickRate) / 1000,
        tracks: new Map(tracks.map((track) => [track, track.tape.copy()])),
        events: events.filter(([, { tick }]) => tick >= from),
        onEvent: onEvent as ClipOptions["onEvent"],
      };
    },
    stopReplay() {
      clip = undefined;
    },
    update(nowMs = client.now()) {
      // The live clock runs on, so that what the page sends meanwhile has the right stamp.
      const liveTick = view.update(nowMs);
      if (!clip || clip.isOver) {
        clip = undefined;
        for (const { live, shown } of tracks) shown.show(live.entities);
        return liveTick;
      }
      const playing = clip;
      playing.startMs ??= nowMs;
      const elapsedTicks = Math.max(0, nowMs - playing.startMs) * playing.ticksPerMs;
      const tick = Math.min(playing.fromTick + elapsedTicks, playing.toTick);
      playing.isOver = tick === playing.toTick;
      for (const track of tracks) track.shown.show(playing.tracks.get(track)?.sample(tick) ?? []);
      while (clip === playing && playing.events[0]?.[1].tick <= tick) {
        const [event, info] = playing.events.shift() as [unknown, EventInfo];
        playing.onEvent?.(event, info);
      }
      return tick;
    },
    close() {
      for (const unsubscribe of subscriptions) unsubscribe?.();
      for (const { tape } of tracks) tape.clear();
      [lastTick, events.length, clip] = [Infinity, 0, undefined];
      view.close();
    },
  };
}

function check(isValid: boolean, advice: string): void {
  if (!isValid) throw new TickworkError("bad-recording", advice);
}
