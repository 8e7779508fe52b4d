import type { TreeChain } from "../../core/codec/tree-chain.ts";
import { type FeedUpdate, NO_CHANGE, type StateFeed } from "../../core/simulation/simulation.ts";
import type { Precision } from "./precision.ts";
import type { RoomState } from "./room-state.ts";

const NO_FAULTS: ReadonlyMap<string, unknown> = new Map();

/** The feed of a room without `view`: one chain for everyone, straight from the tree that `step` made. */
export class SharedFeed implements StateFeed {
  constructor(
    private readonly state: RoomState,
    private readonly precision: Precision,
    private readonly chain: TreeChain,
  ) {}

  advance(_tick: number, _viewers: readonly string[], mayOmit = false): FeedUpdate {
    const { state, chain } = this;
    const isFirst = chain.root === undefined;
    const sent = this.precision.round(state);
    const delta = mayOmit && chain.isAt(sent) ? NO_CHANGE : chain.advance(sent);
    if (sent === state) state.shareNumbers(chain.numbers);
    let snapshot = isFirst ? delta : undefined;
    return {
      delta: () => delta,
      snapshot: () => {
        snapshot ??= chain.snapshot();
        return snapshot;
      },
      faults: NO_FAULTS,
    };
  }
}
