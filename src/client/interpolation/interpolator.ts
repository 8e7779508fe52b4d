import type { LastUpdate } from "../timeline/timeline.ts";
import { type Follower, Playhead } from "./playhead.ts";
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
  readonly Playhead?: typeof Playhead;
  /** @example view.update(client.now()); */
  now(): number;
  /** In a game with a history: how much longer than its round trip the server will still go back. */
  readonly spareRewindMs?: number;
  /** @internal A live client stamps what it sends with this tick. */
  noteDrawn?(remoteTick: number | undefined): void;
  /** @internal Fires for each update from the server. A prediction's `"state"` fires once for all that a stall held up. */
  onUpdate?(listener: () => void): () => void;
  /** @example const unsubscribe = client.on("state", () => console.log(client.tick)); */
  on(name: "state", listener: () => void): () => void;
}

/** Gives a renderer smooth positions between a client's updates, in whichever way the game is synced. */
export interface Interpolator<State> {
  /** The fractional tick at which the last `update` drew what others steer. `seenBy` goes back to it. */
  readonly remoteTick: number;
  /**
   * Starts following one kind of entity.
   * @example
   * const ships = view.track({
   *   entities: (state) => state.ships,
   *   key: (ship) => ship.id,
   *   values: { x: (ship) => ship.x, y: (ship) => ship.y },
   * });
   */
  track<Entity, Value extends string = never, Angle extends string = never, Discrete extends string = never>(
    options: TrackOptions<State, Entity, Value, Angle, Discrete>,
  ): Track<Entity, Value | Angle | Discrete>;
  /**
   * Call once a frame. Brings every track to this moment, and returns the fractional tick being drawn.
   * @param nowMs On the client's clock. In a browser, pass the time that `requestAnimationFrame` gives.
   * @example
   * requestAnimationFrame(function frame(nowMs) {
   *   view.update(nowMs);
   *   drawShips();
   *   requestAnimationFrame(frame);
   * });
   */
  update(nowMs?: number): number;
  /**
   * Stops listening to the client.
   * @example view.close();
   */
  close(): void;
}

/**
 * Makes an interpolator for a client, connected yet or not.
 * @example const view = createInterpolator(client);
 */
export function createInterpolator<State>(client: InterpolatorSource<State>): Interpolator<State> {
  const followers: Follower<State>[] = [];
  let playhead: Playhead<State> | undefined;
  let pace = "";

  function observe(targets: Follower<State>[]): void {
    if (client.state === undefined) return;
    const { mode, speed = 1, seeks, room } = client;
    const tickRate = client.tickRate * speed;
    // New game code can change the mode or the rate under a live client, and a transfer its room.
    if (pace !== seeks + mode + tickRate + room) {
      pace = seeks + mode + tickRate + room;
      playhead = new (client.Playhead ?? Playhead)(client, tickRate);
    }
    playhead?.observe(targets);
  }

  const unsubscribe = client.on("state", () => observe(followers));
  const stopUpdates = client.onUpdate?.(() => playhead?.confirm?.(followers));
  return {
    get remoteTick() {
      return playhead?.remoteTick ?? 0;
    },
    track(options) {
      const erased = options as TrackOptions<State, unknown>;
      const track = new TrackedEntities();
      const follower = { options: erased, buffer: new SnapshotBuffer(erased), track };
      observe([follower]);
      followers.push(follower);
      return track as never;
    },
    update(nowMs = client.now()) {
      if (!playhead) return 0;
      const tick = playhead.update(followers, nowMs);
      client.noteDrawn?.(playhead.remoteTick);
      return tick;
    },
    close() {
      unsubscribe();
      stopUpdates?.();
      client.noteDrawn?.(undefined);
    },
  };
}
