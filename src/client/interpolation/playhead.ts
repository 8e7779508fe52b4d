import { DRAWING_MS } from "../../core/protocol/seen-tick.ts";
import type { Correction } from "./correction.ts";
import type { InterpolatorSource } from "./interpolator.ts";
import { MAX_JITTER_MS, RenderClock } from "./render-clock.ts";
import type { SnapshotBuffer } from "./snapshot-buffer.ts";
import type { TrackOptions } from "./track.ts";
import type { TrackedEntities } from "./tracked-entities.ts";

const LEAST_JITTER_MS = 50;

/** One track: what it follows, its recent past, and what the page reads. */
export interface Follower<State> {
  readonly options: TrackOptions<State, unknown>;
  readonly buffer: SnapshotBuffer<State, unknown>;
  readonly track: TrackedEntities;
}

/** Takes the server's updates into the tracks' pasts, and draws those at a steady pace. */
export class Playhead<State> {
  /** The fractional tick at which what others steer is being drawn. */
  remoteTick = 0;
  /** Called for each update from the server, where that is not the same as a new `state`. */
  declare confirm?: (followers: readonly Follower<State>[]) => void;
  protected readonly clock: RenderClock;
  protected tick = Infinity;

  constructor(
    protected readonly client: InterpolatorSource<State>,
    tickRate: number,
  ) {
    this.clock = new RenderClock(tickRate);
  }

  observe(
    followers: readonly Follower<State>[],
    state = this.client.state,
    tick = this.client.lastUpdate?.tick ?? this.client.tick,
  ): void {
    const { client, clock } = this;
    const { heldTick = -Infinity, quietSinceMs } = client.lastUpdate ?? {};
    // A screen that trailed by more than the server goes back would be smooth, and every shot at it would miss.
    const spareMs = Math.max(LEAST_JITTER_MS, (client.spareRewindMs ?? Infinity) - DRAWING_MS);
    clock.maxJitterMs = Math.min(MAX_JITTER_MS, spareMs);
    clock.observe(tick, quietSinceMs ?? client.now(), heldTick, quietSinceMs !== undefined);
    this.capture(followers, state, tick, heldTick);
  }

  /** Brings the tracks to this moment, and returns the tick being drawn. */
  update(followers: readonly Follower<State>[], nowMs: number): number {
    this.remoteTick = this.clock.tickAt(nowMs);
    for (const { buffer, track } of followers) track.show(buffer.sample(this.remoteTick));
    return this.remoteTick;
  }

  protected capture(
    followers: readonly Follower<State>[],
    state: State,
    tick: number,
    heldTick: number,
    correction?: Correction,
  ): void {
    const hasGoneBack = tick < this.tick;
    this.tick = tick;
    for (const { options, buffer } of followers) {
      if (hasGoneBack) buffer.clear();
      buffer.hold(heldTick);
      buffer.capture(state, [...options.entities(state)], tick, this.clock.earliestTick, correction);
    }
  }
}
