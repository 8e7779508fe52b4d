import { Correction } from "./correction.ts";
import type { InterpolatorSource } from "./interpolator.ts";
import { type Follower, Playhead } from "./playhead.ts";
import { type Output, SnapshotBuffer } from "./snapshot-buffer.ts";

/** Predicted ticks come from a local timer, so they wait only for its unevenness. */
const PREDICTED_JITTER_MS = 8;

/** A track that marks some entities as `remote`, in two parts. */
interface Split<State> {
  readonly own: Follower<State>;
  readonly remote: Follower<State>;
}

/** Draws a prediction, with its corrections smoothed. Under `predict`, remote entities are drawn from the confirmed past. */
export class PredictedPlayhead<State> extends Playhead<State> {
  readonly #confirmed: Playhead<State>;
  readonly #splits = new Map<Follower<State>, Split<State>>();
  #confirmedTick: number | undefined;
  #rollbacks: number;

  constructor(client: InterpolatorSource<State>, tickRate: number) {
    super(client, tickRate);
    this.clock.maxJitterMs = PREDICTED_JITTER_MS;
    this.#confirmed = new Playhead(client, tickRate);
    this.#rollbacks = client.stats.rollbacks;
  }

  override observe(followers: readonly Follower<State>[]): void {
    const { client } = this;
    const { tick, stats } = client;
    const known = this.#splits.size;
    const own = followers.map((follower) => this.#split(follower)?.own ?? follower);
    const correction = new Correction(client, tick - this.tick, stats.rollbacks !== this.#rollbacks);
    this.#rollbacks = stats.rollbacks;
    this.clock.observe(tick, client.now());
    this.capture(own, client.state, tick, -Infinity, correction);
    if (this.#splits.size > known) this.#confirmedTick = undefined;
    this.confirm(followers);
  }

  override confirm = (followers: readonly Follower<State>[]): void => {
    if (this.client.mode !== "predict") return;
    const { confirmed } = this.client;
    if (confirmed.tick === this.#confirmedTick) return;
    this.#confirmedTick = confirmed.tick;
    const remotes = followers.flatMap((follower) => this.#splits.get(follower)?.remote ?? []);
    this.#confirmed.observe(remotes, confirmed.state, confirmed.tick);
  };

  override update(followers: readonly Follower<State>[], nowMs: number): number {
    const [tick, confirmedTick] = [this.clock.tickAt(nowMs), this.#confirmed.update([], nowMs)];
    for (const follower of followers) {
      const { buffer, track } = follower;
      const own = buffer.sample(tick);
      const past: Output[] = this.#splits.get(follower)?.remote.buffer.sample(confirmedTick) ?? [];
      // An entity that has just become this player's is still in the confirmed past.
      const remote = past.filter(({ key }) => !buffer.has(key));
      track.show(remote.length > 0 ? [...remote, ...own] : own);
    }
    // Tracks that mark nothing as remote draw everything from the prediction.
    const drawsConfirmed = followers.length === 0 || this.#splits.size > 0;
    this.remoteTick = this.client.mode === "predict" && drawsConfirmed ? confirmedTick : tick;
    return tick;
  }

  #split(follower: Follower<State>): Split<State> | undefined {
    const { options } = follower;
    const { remote } = options;
    if (!remote || this.client.mode !== "predict" || this.#splits.has(follower))
      return this.#splits.get(follower);
    const only = (isRemote: boolean): Follower<State>["options"] => ({
      ...options,
      entities: (state) =>
        [...options.entities(state)].filter((entity) => Boolean(remote(entity, state)) === isRemote),
    });
    const split = {
      own: { ...follower, options: only(false) },
      remote: { ...follower, options: only(true), buffer: new SnapshotBuffer(options) },
    };
    this.#splits.set(follower, split);
    return split;
  }
}
