import type { Limits } from "../../core/protocol/limits.ts";
import type { Ports } from "../ports.ts";
import { StoreFullError, type SweepResult } from "../store.ts";
import { sleep } from "../timers.ts";

const KEEP_ENDED_MS = 7 * 24 * 60 * 60 * 1000;
const KEEP_UNUSED_MS = 24 * 60 * 60 * 1000;
/** Long enough for `onMatchEnd` to fetch the replay. */
const KEEP_AT_LEAST_MS = 60 * 1000;
/** How often a node that is starting sweeps a full store before it gives up, and how long each has to show. */
const SWEEPS_AT_START = 20;
const FREEING_MS = 100;

/** Deletes what the store need not keep, and finds what waits for a node. */
export class Sweeper {
  readonly #ports: Ports;
  readonly #limits: Limits;
  #wasFull = false;

  constructor(ports: Ports, limits: Limits) {
    this.#ports = ports;
    this.#limits = limits;
  }

  /** `failure` is what the store last threw. If it is full, rooms that are being played matter more than replays. */
  sweep(nodeId: string, games: readonly string[], failure?: unknown): Promise<SweepResult> {
    const isFull = failure instanceof StoreFullError;
    if (isFull && !this.#wasFull)
      this.#ports.logger.warn(
        "The store is full, so the oldest replays and unused rooms are deleted until it has space. Give it more memory, or lower limits.replayBytes.",
      );
    this.#wasFull = isFull;
    return this.#ports.store.sweep(nodeId, games, KEEP_ENDED_MS, {
      endedBytes: isFull ? 0 : this.#limits.replayBytes,
      unusedBytes: isFull ? 0 : this.#limits.unusedRoomBytes,
      unusedMs: KEEP_UNUSED_MS,
      graceMs: KEEP_AT_LEAST_MS,
    });
  }

  /** For a node that is starting, as there may be no other to free a full store. */
  async makeSpace(): Promise<void> {
    const { store, clock } = this.#ports;
    for (let left = SWEEPS_AT_START; ; left--) {
      try {
        await store.compareAndSet([[{ namespace: "space", id: "probe", json: "1", forMs: 1 }]]);
        return;
      } catch (failure) {
        if (!(failure instanceof StoreFullError) || left === 0) throw failure;
        await this.sweep("", [], failure);
        await sleep(clock, FREEING_MS);
      }
    }
  }
}
