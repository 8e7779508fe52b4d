import type { Tree } from "../codec/tree.ts";
import type { TreeChain } from "../codec/tree-chain.ts";
import type { FeedUpdate, StateFeed } from "../simulation/simulation.ts";
import type { Precision } from "./precision.ts";

const NO_FAULTS: ReadonlyMap<string, unknown> = new Map();

/** The feed of a room without `view`: one chain for everyone, straight from the tree that `step` made. */
export class SharedFeed implements StateFeed {
  constructor(
    private readonly state: Tree,
    private readonly precision: Precision,
    private readonly chain: TreeChain,
  ) {}

  advance(): FeedUpdate {
    const { chain } = this;
    const isFirst = chain.root === undefined;
    const delta = chain.advance(this.precision.round(this.state));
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
