import { type FeedUpdate, NO_CHANGE, type StateFeed } from "../../../core/simulation/simulation.ts";
import type { Memory } from "../memory/memory.ts";
import type { WorldState } from "../state/world-state.ts";
import { FeedChain } from "./feed-chain.ts";
import type { FeedContext } from "./feed-context.ts";
import { joinBytes, PartUpdate } from "./part-update.ts";
import { NO_ROWS, ONLY_ROW } from "./row-lists.ts";

const NO_FAULTS: ReadonlyMap<string, unknown> = new Map();

/** Sends a world that hides nothing. Every viewer sees all of it, so they share one chain. */
export class WorldFeed implements StateFeed {
  readonly #memory: Memory;
  readonly #context: FeedContext;
  readonly #chain: FeedChain;
  readonly #view: (readonly number[])[];

  constructor(state: WorldState<unknown>, context: FeedContext) {
    this.#memory = state.memory;
    this.#context = context;
    this.#chain = new FeedChain(state, context.parts[0]);
    this.#view = [NO_ROWS, ONLY_ROW, context.slotRows];
  }

  advance(_tick: number, _viewers: readonly string[], mayOmit = false): FeedUpdate {
    const context = this.#context;
    const { extent } = this.#memory;
    if (this.#view[0].length !== extent) this.#view[0] = context.entityRows(extent);
    const update = new PartUpdate(context, this.#chain, this.#view);
    let snapshot: Uint8Array | undefined;
    return {
      delta: () => (mayOmit && update.isEmpty ? NO_CHANGE : update.delta),
      snapshot: () => {
        snapshot ??= joinBytes([context.header, update.snapshot()]);
        return snapshot;
      },
      faults: NO_FAULTS,
    };
  }
}
