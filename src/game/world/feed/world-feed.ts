import type { FeedUpdate, StateFeed } from "../../../core/simulation/simulation.ts";
import type { Memory } from "../memory/memory.ts";
import type { WorldState } from "../state/world-state.ts";
import { FeedChain } from "./feed-chain.ts";
import type { FeedKit } from "./feed-kit.ts";
import { joinBytes, Piece } from "./piece.ts";
import { NO_ROWS, ONLY_ROW } from "./row-lists.ts";

const NO_FAULTS: ReadonlyMap<string, unknown> = new Map();

/** Sends a world that hides nothing. Every viewer sees all of it, so they share one chain. */
export class WorldFeed implements StateFeed {
  readonly #memory: Memory;
  readonly #kit: FeedKit;
  readonly #chain: FeedChain;
  readonly #view: (readonly number[])[];

  constructor(state: WorldState<unknown>, kit: FeedKit) {
    this.#memory = state.memory;
    this.#kit = kit;
    this.#chain = new FeedChain(state, kit.parts[0]);
    this.#view = [NO_ROWS, ONLY_ROW, kit.slotRows];
  }

  advance(): FeedUpdate {
    const kit = this.#kit;
    const { extent } = this.#memory;
    if (this.#view[0].length !== extent) this.#view[0] = kit.entityRows(extent);
    const piece = new Piece(kit, this.#chain, this.#view);
    let snapshot: Uint8Array | undefined;
    return {
      delta: () => piece.delta,
      snapshot: () => {
        snapshot ??= joinBytes([kit.header, piece.snapshot]);
        return snapshot;
      },
      faults: NO_FAULTS,
    };
  }
}
