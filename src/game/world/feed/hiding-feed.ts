import { ChainPool } from "../../../core/simulation/chain-pool.ts";
import { type FeedUpdate, NO_CHANGE, type StateFeed } from "../../../core/simulation/simulation.ts";
import type { WorldState } from "../state/world-state.ts";
import { FeedChain } from "./feed-chain.ts";
import type { FeedContext } from "./feed-context.ts";
import type { FeedPart, PartView } from "./feed-format.ts";
import { joinBytes, type PartBytes, PartUpdate } from "./part-update.ts";
import type { Relevancy, RelevantSet } from "./relevancy/relevancy.ts";
import { areRowsEqual, fingerprintOfRows, NO_ROWS, ONLY_ROW } from "./row-lists.ts";
import { SceneWriter } from "./scene/scene-writer.ts";

/**
 * Sends a world that hides something. A chain reads only the rows and columns of the view that it is given,
 * so nothing else can show in its bytes. What everyone sees is encoded once.
 */
export class HidingFeed implements StateFeed {
  readonly #state: WorldState<unknown>;
  readonly #relevancy: Relevancy;
  readonly #context: FeedContext;
  readonly #commonChain: FeedChain;
  readonly #commonView: PartView;
  /** Used if everyone sees the same entities. Under `interest` the writer is, and else the pool. */
  readonly #sceneChain: FeedChain;
  readonly #scenePool: ChainPool<FeedChain, readonly number[]>;
  readonly #sceneWriter: SceneWriter | undefined;
  readonly #ownPart: FeedPart;
  /** Of those who had the last update. */
  #ownChains = new Map<string, FeedChain>();

  constructor(state: WorldState<unknown>, context: FeedContext, relevancy: Relevancy) {
    const [common, scene, own] = context.parts;
    this.#state = state;
    this.#relevancy = relevancy;
    this.#context = context;
    this.#commonChain = new FeedChain(state, common);
    this.#commonView = [NO_ROWS, ONLY_ROW, context.slotRows];
    this.#sceneChain = new FeedChain(state, scene);
    this.#scenePool = new ChainPool({
      newChain: () => new FeedChain(state, scene),
      areEqual: areRowsEqual,
      fingerprintOf: fingerprintOfRows,
    });
    this.#sceneWriter = context.hasInterest ? new SceneWriter(state.memory, context, scene) : undefined;
    this.#ownPart = own;
  }

  advance(tick: number, viewers: readonly string[], mayOmit = false): FeedUpdate {
    const { relevantSets, faults, sharedScene } = this.#relevancy.evaluate(viewers);
    const common = new PartUpdate(this.#context, this.#commonChain, this.#commonView);
    const arena = sharedScene ? undefined : this.#sceneWriter?.arena;
    const followers = this.#ownChains;
    this.#ownChains = new Map();
    const updates = new Map<string, PartBytes[]>();
    const deltas = new Map<string, Uint8Array>();
    for (const [scene, members] of this.#advanceScenes(tick, relevantSets, sharedScene)) {
      // Own parts are mostly at rest, and then one byte long.
      const quietDeltas = new Map<number, Uint8Array>();
      for (const viewer of members) {
        const chain = followers.get(viewer) ?? new FeedChain(this.#state, this.#ownPart);
        const own = new PartUpdate(this.#context, chain, (relevantSets.get(viewer) as RelevantSet).own);
        this.#ownChains.set(viewer, chain);
        updates.set(viewer, [common, scene, own]);
        if (!followers.has(viewer)) continue;
        const isQuiet = own.delta.length === 1;
        const delta =
          (isQuiet && quietDeltas.get(own.delta[0])) ||
          joinBytes([common.delta, scene.delta, own.delta], arena ?? this.#context.pool);
        if (isQuiet) quietDeltas.set(own.delta[0], delta);
        deltas.set(viewer, mayOmit && common.isEmpty && scene.isEmpty && own.isEmpty ? NO_CHANGE : delta);
      }
    }
    const snapshot = (viewer: string): Uint8Array | undefined => {
      const parts = updates.get(viewer)?.map((update) => update.snapshot());
      return parts && joinBytes([this.#context.header, ...parts]);
    };
    // The shared chains do not wait for a viewer that missed an update, so it starts again.
    return { delta: (viewer) => deltas.get(viewer) ?? snapshot(viewer), snapshot, faults, arena };
  }

  #advanceScenes(
    tick: number,
    relevantSets: ReadonlyMap<string, RelevantSet>,
    sharedScene: readonly number[] | undefined,
  ): [scene: PartBytes, viewers: readonly string[]][] {
    const viewers = [...relevantSets.keys()];
    if (sharedScene !== undefined)
      return [[new PartUpdate(this.#context, this.#sceneChain, [sharedScene]), viewers]];
    const sceneOf = (viewer: string): readonly number[] => (relevantSets.get(viewer) as RelevantSet).scene;
    if (this.#sceneWriter)
      return this.#sceneWriter.advance(viewers, sceneOf).map((scene, at) => [scene, [viewers[at]]]);
    return this.#scenePool
      .regroup(tick, viewers, sceneOf)
      .map(({ chain, view = [], viewers: members }) => [
        new PartUpdate(this.#context, chain, [view]),
        members,
      ]);
  }
}
