import { DRAWING_MS } from "../../core/protocol/seen-tick.ts";
import type { LastUpdate } from "../timeline/timeline.ts";
import type { Correction } from "./correction.ts";
import { MAX_JITTER_MS, RenderClock } from "./render-clock.ts";
import { SnapshotBuffer } from "./snapshot-buffer.ts";
import type { Track, TrackOptions } from "./track.ts";
import { TrackedEntities } from "./tracked-entities.ts";

/** What an interpolator needs of a client. */
export interface InterpolatorSource<State> {
  readonly mode: "follow" | "predict" | "rollback";
  readonly tick: number;
  readonly tickRate: number;
  /** `undefined` until the client is admitted. */
  readonly state: State;
  readonly confirmed: { readonly tick: number; readonly state: State };
  readonly stats: { readonly rollbacks: number };
  /** Of a replay: how fast it plays, and how often it has jumped. */
  readonly speed?: number;
  readonly seeks?: number;
  readonly room?: string;
  /** Of a live client. */
  readonly lastUpdate?: LastUpdate;
  /** Of a client that predicts. It comes with that code, so that other pages do not load it. */
  readonly Correction?: typeof Correction;
  now(): number;
  /** In a game with a history: how much longer than its round trip the server will still go back. */
  readonly spareRewindMs?: number;
  /** A live client stamps what it sends with this tick. */
  noteDrawn?(remoteTick: number | undefined): void;
  /** Fires for each update from the server. A prediction's `"state"` fires once for all that a stall held up. */
  onUpdate?(listener: () => void): () => void;
  on(name: "state", listener: () => void): () => void;
}

/** Gives a renderer smooth positions between a client's updates, in whichever way the game is synced. */
export interface Interpolator<State> {
  /** The fractional tick at which the last `update` drew what others steer. `seenBy` goes back to it. */
  readonly remoteTick: number;
  /** Starts following one kind of entity. */
  track<Entity, Value extends string = never, Angle extends string = never, Discrete extends string = never>(
    options: TrackOptions<State, Entity, Value, Angle, Discrete>,
  ): Track<Entity, Value | Angle | Discrete>;
  /**
   * Call once a frame. Brings every track to this moment, and returns the fractional tick being drawn.
   * @param nowMs On the client's clock. In a browser, pass the time that `requestAnimationFrame` gives.
   */
  update(nowMs?: number): number;
  /** Stops listening to the client. */
  close(): void;
}

/** Predicted ticks come from a local timer, so they wait only for its unevenness. */
const PREDICTED_JITTER_MS = 8;
const LEAST_JITTER_MS = 50;

/** The timeline of `client.state`, and that of `client.confirmed`. */
const [LATEST, CONFIRMED] = [0, 1];

interface Follower<State> {
  readonly options: TrackOptions<State, unknown>;
  /** By timeline. */
  readonly histories: SnapshotBuffer<State, unknown>[];
  readonly track: TrackedEntities;
}

/** Makes an interpolator for a client, connected yet or not. */
export function createInterpolator<State>(client: InterpolatorSource<State>): Interpolator<State> {
  const followers: Follower<State>[] = [];
  let clocks: RenderClock[] = [];
  let lastTicks: number[] = [];
  let pace = "";
  let rollbacks = 0;
  let remoteTick = 0;

  function capture(
    { options, histories }: Follower<State>,
    timeline: number,
    tick: number,
    correction?: Correction,
  ): void {
    const { state } = timeline === LATEST ? client : client.confirmed;
    const remote = client.mode === "predict" ? options.remote : undefined;
    if (timeline === CONFIRMED && !remote) return;
    let entities = [...options.entities(state)];
    if (remote)
      entities = entities.filter((entity) => (remote(entity, state) ? CONFIRMED : LATEST) === timeline);
    histories[timeline].capture(state, entities, tick, clocks[timeline].earliestTick, correction);
  }

  function advance(timeline: number, tick: number, targets: Follower<State>[]): void {
    const ticks = tick - lastTicks[timeline];
    const predicted = timeline === LATEST && client.mode !== "follow";
    const correction =
      predicted && client.Correction
        ? new client.Correction(client, ticks, client.stats.rollbacks !== rollbacks)
        : undefined;
    lastTicks[timeline] = tick;
    const { heldTick = -Infinity, quietSinceMs } = (predicted ? undefined : client.lastUpdate) ?? {};
    // A screen that trailed by more than the server goes back would be smooth, and every shot at it would miss.
    const spareMs = Math.max(LEAST_JITTER_MS, (client.spareRewindMs ?? Infinity) - DRAWING_MS);
    if (!predicted) clocks[timeline].maxJitterMs = Math.min(MAX_JITTER_MS, spareMs);
    clocks[timeline].observe(tick, quietSinceMs ?? client.now(), heldTick, quietSinceMs !== undefined);
    for (const follower of targets) {
      if (ticks < 0) follower.histories[timeline].clear();
      follower.histories[timeline].hold(heldTick);
      capture(follower, timeline, tick, correction);
    }
  }

  function observe(targets: Follower<State>[]): void {
    if (client.state === undefined) return;
    const { mode, speed = 1, seeks, room } = client;
    const tickRate = client.tickRate * speed;
    // New game code can change the mode or the rate under a live client, and a transfer its room.
    if (pace !== seeks + mode + tickRate + room) {
      pace = seeks + mode + tickRate + room;
      clocks = [
        new RenderClock(tickRate, mode === "follow" ? undefined : PREDICTED_JITTER_MS),
        new RenderClock(tickRate),
      ];
      lastTicks = [Infinity, Infinity];
      for (const { histories } of followers) histories[CONFIRMED].clear();
    }
    advance(LATEST, (mode === "follow" ? client.lastUpdate?.tick : undefined) ?? client.tick, targets);
    rollbacks = client.stats.rollbacks;
    observeConfirmed(targets);
  }

  function observeConfirmed(targets: Follower<State>[]): void {
    if (client.mode !== "predict" || clocks.length === 0) return;
    const { tick } = client.confirmed;
    if (tick !== lastTicks[CONFIRMED] || targets !== followers) advance(CONFIRMED, tick, targets);
  }

  const unsubscribe = client.on("state", () => observe(followers));
  const stopUpdates = client.onUpdate?.(() => observeConfirmed(followers));
  return {
    get remoteTick() {
      return remoteTick;
    },
    track(options) {
      const erased = options as TrackOptions<State, unknown>;
      const track = new TrackedEntities();
      const follower = {
        options: erased,
        histories: [new SnapshotBuffer(erased), new SnapshotBuffer(erased)],
        track,
      };
      observe([follower]);
      followers.push(follower);
      return track as never;
    },
    update(nowMs = client.now()) {
      const [tick = 0, confirmedTick = 0] = clocks.map((clock) => clock.tickAt(nowMs));
      for (const { histories, track } of followers) {
        const own = histories[LATEST].sample(tick);
        // An entity that has just become this player's is still in the confirmed past.
        const remote = histories[CONFIRMED]
          .sample(confirmedTick)
          .filter(({ key }) => !histories[LATEST].has(key));
        track.show(remote.length > 0 ? [...remote, ...own] : own);
      }
      // Tracks that mark nothing as remote draw everything from the prediction.
      const drawsConfirmed = followers.length === 0 || followers.some(({ options }) => options.remote);
      remoteTick = client.mode === "predict" && drawsConfirmed ? confirmedTick : tick;
      if (clocks.length > 0) client.noteDrawn?.(remoteTick);
      return tick;
    },
    close() {
      unsubscribe();
      stopUpdates?.();
      client.noteDrawn?.(undefined);
    },
  };
}
