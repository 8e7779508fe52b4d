import type { Tree } from "../../core/codec/tree.ts";
import type { TreeCapture } from "../../core/codec/tree-capture.ts";
import type { TreeChain } from "../../core/codec/tree-chain.ts";
import { areTreesEqual, fingerprintOf } from "../../core/codec/tree-equality.ts";
import { TickworkError } from "../../core/errors.ts";
import { ChainPool } from "../../core/simulation/chain-pool.ts";
import { SERVER_ID } from "../../core/simulation/reserved-ids.ts";
import { type FeedUpdate, NO_CHANGE, type StateFeed } from "../../core/simulation/simulation.ts";
import { checkReturned } from "./check-returned.ts";
import { FrozenCopy } from "./frozen-copy.ts";
import { RoomInterest } from "./interest/room-interest.ts";
import type { RoomDefinition } from "./room-definition.ts";
import type { RoomState } from "./room-state.ts";

const WRITE_TO_FROZEN = /read.only|not extensible|Cannot (delete|remove)/;

/** The feed of a room with `view` or `interest`. Each viewer's bytes are written from the values of its own views. */
export class ViewFeed implements StateFeed {
  readonly #pool: ChainPool<TreeChain, Tree>;
  readonly #frozenCopy = new FrozenCopy();
  readonly #interest: RoomInterest | undefined;
  #frozenState: unknown;

  constructor(
    private readonly state: RoomState,
    private readonly definition: RoomDefinition,
    private readonly capture: TreeCapture,
    newChain: () => TreeChain,
  ) {
    this.#interest = definition.interest && new RoomInterest(definition.interest);
    this.#pool = new ChainPool({
      newChain,
      areEqual: areTreesEqual,
      fingerprintOf,
      // The capture only lends its numbers.
      keep: ({ root, numbers }) => ({ root, numbers: numbers.slice(0, root.count) }),
      beforeMerge: (chain) => chain.forgetStrings(),
    });
  }

  advance(tick: number, viewers: readonly string[], mayOmit = false): FeedUpdate {
    // Frozen, so that no view can change the game or what another viewer sees.
    this.#frozenState = this.#frozenCopy.of(this.state);
    const faults = new Map<string, unknown>();
    this.#interest?.refresh(this.state);
    if (this.#interest?.fault) faults.set(SERVER_ID, this.#interest.fault);
    const deltas = new Map<string, Uint8Array>();
    const branches = this.#pool.regroup(tick, viewers, (viewer, chain) => {
      try {
        return this.#view(viewer, tick, chain);
      } catch (thrown) {
        faults.set(viewer, explained(thrown));
        return undefined;
      }
    });
    for (const { chain, view, viewers: members } of branches) {
      if (view === undefined) continue;
      const delta = mayOmit && chain.isAt(view) ? NO_CHANGE : chain.advance(view);
      for (const viewer of members) deltas.set(viewer, delta);
    }
    return {
      delta: (viewer) => deltas.get(viewer),
      // A snapshot makes a chain forget its strings.
      snapshot: (viewer) => (deltas.has(viewer) ? this.#pool.detach(viewer)?.snapshot() : undefined),
      faults,
    };
  }

  #view(viewer: string, tick: number, chain: TreeChain): Tree {
    const { room, precision } = this.definition;
    const interest = this.#interest;
    let view = this.#frozenState;
    // Without `init` there is no state until a tick has worked, and `view` is not written for that.
    if (view !== undefined) {
      this.#frozenCopy.guard(() => {
        if (interest) view = interest.narrow(view, interest.sightOf(viewer, view));
        if (room.view)
          view = checkReturned(room.view(view, viewer, tick), "view", "Return null to show nothing.");
      });
    }
    return precision.round(this.capture.read(view, "view", chain.root));
  }
}

function explained(thrown: unknown): unknown {
  if (!(thrown instanceof TypeError && WRITE_TO_FROZEN.test(thrown.message))) return thrown;
  const fix = "Build a new value instead, with `{ ...state }`, `map` or `toSorted`.";
  const error = new TickworkError(
    "view-changes-state",
    `\`view\` may not change the state, nor may \`interest.center\`. ${fix} (${thrown.message})`,
    {
      cause: thrown,
    },
  );
  error.stack = thrown.stack?.replace(/^.*/, () => `${error.name}: ${error.message}`);
  return error;
}
