import { ChainPool } from "../../../core/simulation/chain-pool.ts";
import type { FeedUpdate, StateFeed } from "../../../core/simulation/simulation.ts";
import type { WorldState } from "../state/world-state.ts";
import { FeedChain } from "./feed-chain.ts";
import type { FeedKit } from "./feed-kit.ts";
import type { FeedPart, PartView } from "./feed-terms.ts";
import { joinBytes, Piece } from "./piece.ts";
import type { Outlook, Relevancy } from "./relevancy/relevancy.ts";
import { areRowsEqual, fingerprintOfRows, NO_ROWS, ONLY_ROW } from "./row-lists.ts";

/**
 * Sends a world that hides something. A chain reads only the rows and columns of the view that it is given,
 * so nothing else can show in its bytes. What everyone sees is encoded once.
 */
export class HidingFeed implements StateFeed {
  readonly #state: WorldState<unknown>;
  readonly #relevancy: Relevancy;
  readonly #kit: FeedKit;
  readonly #commonChain: FeedChain;
  readonly #commonView: PartView;
  /** Used if everyone sees the same entities, and else the pool is. */
  readonly #sceneChain: FeedChain;
  readonly #scenePool: ChainPool<FeedChain, readonly number[]>;
  readonly #ownPart: FeedPart;
  /** Of those who had the last update. */
  #ownChains = new Map<string, FeedChain>();

  constructor(state: WorldState<unknown>, kit: FeedKit, relevancy: Relevancy) {
    const [common, scene, own] = kit.parts;
    this.#state = state;
    this.#relevancy = relevancy;
    this.#kit = kit;
    this.#commonChain = new FeedChain(state, common);
    this.#commonView = [NO_ROWS, ONLY_ROW, kit.slotRows];
    this.#sceneChain = new FeedChain(state, scene);
    this.#scenePool = new ChainPool({
      newChain: () => new FeedChain(state, scene),
      areEqual: areRowsEqual,
      fingerprintOf: fingerprintOfRows,
    });
    this.#ownPart = own;
  }

  advance(tick: number, viewers: readonly string[]): FeedUpdate {
    const { outlooks, faults, sharedScene } = this.#relevancy.survey(viewers);
    const common = new Piece(this.#kit, this.#commonChain, this.#commonView);
    const followers = this.#ownChains;
    this.#ownChains = new Map();
    const pieces = new Map<string, Piece[]>();
    const deltas = new Map<string, Uint8Array>();
    for (const [scene, members] of this.#advanceScenes(tick, outlooks, sharedScene)) {
      // Own parts are mostly at rest, and then one byte long.
      const quietDeltas = new Map<number, Uint8Array>();
      for (const viewer of members) {
        const chain = followers.get(viewer) ?? new FeedChain(this.#state, this.#ownPart);
        const own = new Piece(this.#kit, chain, (outlooks.get(viewer) as Outlook).own);
        this.#ownChains.set(viewer, chain);
        pieces.set(viewer, [common, scene, own]);
        if (!followers.has(viewer)) continue;
        const isQuiet = own.delta.length === 1;
        const delta =
          (isQuiet && quietDeltas.get(own.delta[0])) || joinBytes([common.delta, scene.delta, own.delta]);
        if (isQuiet) quietDeltas.set(own.delta[0], delta);
        deltas.set(viewer, delta);
      }
    }
    const snapshot = (viewer: string): Uint8Array | undefined => {
      const parts = pieces.get(viewer)?.map((piece) => piece.snapshot);
      return parts && joinBytes([this.#kit.header, ...parts]);
    };
    // The shared chains do not wait for a viewer that missed an update, so it starts again.
    return { delta: (viewer) => deltas.get(viewer) ?? snapshot(viewer), snapshot, faults };
  }

  #advanceScenes(
    tick: number,
    outlooks: ReadonlyMap<string, Outlook>,
    sharedScene: readonly number[] | undefined,
  ): [scene: Piece, viewers: readonly string[]][] {
    const viewers = [...outlooks.keys()];
    if (sharedScene !== undefined) return [[new Piece(this.#kit, this.#sceneChain, [sharedScene]), viewers]];
    return this.#scenePool
      .regroup(tick, viewers, (viewer) => outlooks.get(viewer)?.scene)
      .map(({ chain, view = [], viewers: members }) => [new Piece(this.#kit, chain, [view]), members]);
  }
}
