import type { Tree } from "../codec/tree.ts";
import type { TreeCapture } from "../codec/tree-capture.ts";
import type { TreeChain } from "../codec/tree-chain.ts";
import { areTreesEqual, fingerprintOf } from "../codec/tree-equality.ts";
import { TickworkError } from "../errors.ts";
import type { FeedUpdate, StateFeed } from "../simulation/simulation.ts";
import { checkReturned } from "./result.ts";
import type { RoomDefinition } from "./room-definition.ts";
import type { RoomState } from "./room-state.ts";
import { sharedCopy } from "./shared-copy.ts";

/** How often chains that have come to agree are merged. */
const MERGE_PERIOD_TICKS = 128;
const WRITE_TO_FROZEN = /read.only|not extensible|Cannot (delete|remove)/;

/** Viewers who were on one chain, and now have the same view; or, with no `tree`, none. */
interface Branch {
  readonly tree: Tree | undefined;
  readonly fingerprint: number | undefined;
  readonly viewers: string[];
}

/**
 * The feed of a room with `view`. Each viewer is sent exactly the bytes that a chain of its own would
 * write from the values of its views. Viewers share a chain only while theirs would be identical:
 * it forks when their views part, and chains merge when all that they remember is equal.
 */
export class ViewFeed implements StateFeed {
  #chains = new Map<string, TreeChain>();
  #frozenState: unknown;
  #period = 0;

  constructor(
    private readonly state: RoomState,
    private readonly definition: RoomDefinition,
    private readonly capture: TreeCapture,
    private readonly newChain: () => TreeChain,
  ) {}

  advance(tick: number, viewers: readonly string[]): FeedUpdate {
    const period = Math.floor(tick / MERGE_PERIOD_TICKS);
    if (period !== this.#period) this.#merge();
    this.#period = period;
    // Frozen, so that no view can change the game or what another viewer sees.
    this.#frozenState = sharedCopy(this.state.value, this.#frozenState, Object.freeze);
    const faults = new Map<string, unknown>();
    const deltas = new Map<string, Uint8Array>();
    const chains = new Map<string, TreeChain>();
    for (const [parent, branches] of this.#branch(tick, viewers, faults)) {
      branches.forEach(({ tree, viewers: members }, index) => {
        const chain = index === branches.length - 1 ? parent : parent.fork();
        const delta = tree && chain.advance(tree);
        for (const viewer of members) {
          chains.set(viewer, chain);
          if (delta !== undefined) deltas.set(viewer, delta);
        }
      });
    }
    this.#chains = chains;
    return {
      delta: (viewer) => deltas.get(viewer),
      snapshot: (viewer) => (deltas.has(viewer) ? this.#snapshot(viewer) : undefined),
      faults,
    };
  }

  /** Runs all the game code, before any chain moves. */
  #branch(tick: number, viewers: readonly string[], faults: Map<string, unknown>): Map<TreeChain, Branch[]> {
    const families = new Map<TreeChain, Branch[]>();
    let newcomers: TreeChain | undefined;
    for (const viewer of viewers) {
      let chain = this.#chains.get(viewer);
      if (chain === undefined) {
        newcomers ??= this.newChain();
        chain = newcomers;
      }
      let tree: Tree | undefined;
      try {
        tree = this.#view(viewer, tick, chain);
      } catch (thrown) {
        faults.set(viewer, explained(thrown));
      }
      const branches = families.get(chain) ?? [];
      families.set(chain, branches);
      branchFor(tree, branches).viewers.push(viewer);
    }
    return families;
  }

  #view(viewer: string, tick: number, chain: TreeChain): Tree {
    const { room, precision } = this.definition;
    // Without `init` there is no state until a tick has worked, and `view` is not written for that.
    const view =
      this.#frozenState === undefined
        ? undefined
        : checkReturned(room.view?.(this.#frozenState, viewer, tick), "view", "Return null to show nothing.");
    return precision.round(this.capture.read(view, "view", chain.root));
  }

  /** A snapshot makes a chain forget its strings, which must not show in what others are sent. */
  #snapshot(viewer: string): Uint8Array | undefined {
    const chain = this.#chains.get(viewer)?.fork();
    if (chain !== undefined) this.#chains.set(viewer, chain);
    return chain?.snapshot();
  }

  /** Every chain forgets its strings at the same public ticks, whether or not it has an equal. */
  #merge(): void {
    const survivors = new Map<number, TreeChain>();
    const successors = new Map<TreeChain, TreeChain>();
    for (const chain of new Set(this.#chains.values())) {
      chain.forgetStrings();
      const fingerprint = chain.fingerprint();
      const survivor = survivors.get(fingerprint);
      if (survivor?.isLevelWith(chain)) successors.set(chain, survivor);
      else survivors.set(fingerprint, chain);
    }
    for (const [viewer, chain] of this.#chains) this.#chains.set(viewer, successors.get(chain) ?? chain);
  }
}

/** The branch with this view, added if there is none. Usually it is the first, which spares a hash. */
function branchFor(tree: Tree | undefined, branches: Branch[]): Branch {
  const hasView = (branch: Branch): boolean =>
    tree && branch.tree ? areTreesEqual(tree, branch.tree) : tree === branch.tree;
  if (branches.length > 0 && hasView(branches[0])) return branches[0];
  const fingerprint = tree && branches.length > 0 ? fingerprintOf(tree) : undefined;
  const found = branches.find((branch) => branch.fingerprint === fingerprint && hasView(branch));
  if (found !== undefined) return found;
  // The capture only lends its numbers.
  const kept = tree && { root: tree.root, numbers: tree.numbers.slice(0, tree.root.count) };
  const branch = { tree: kept, fingerprint, viewers: [] };
  branches.push(branch);
  return branch;
}

function explained(thrown: unknown): unknown {
  if (!(thrown instanceof TypeError && WRITE_TO_FROZEN.test(thrown.message))) return thrown;
  const fix = "Build a new value instead, with `{ ...state }`, `map` or `toSorted`.";
  const error = new TickworkError(
    "view-changes-state",
    `\`view\` may not change the state. ${fix} (${thrown.message})`,
    {
      cause: thrown,
    },
  );
  error.stack = thrown.stack?.replace(/^.*/, () => `${error.name}: ${error.message}`);
  return error;
}
