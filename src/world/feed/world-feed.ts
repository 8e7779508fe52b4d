/*
 * A delta is a 0 bit, and then an update of each part as `feed-chain.ts` lays it out, each padded to whole
 * bytes. A snapshot is the header of `feed-terms.ts`, and then a snapshot of each part, padded alike.
 */
import { BitWriter } from "../../codec/bit-writer.ts";
import type { FeedUpdate, StateFeed } from "../../simulation/simulation.ts";
import type { WorldState } from "../state/world-state.ts";
import { FeedChain } from "./feed-chain.ts";
import { type FeedTerms, type PartView, snapshotHeader, wholePart } from "./feed-terms.ts";
import { firstRows } from "./row-lists.ts";

const NO_FAULTS: ReadonlyMap<string, unknown> = new Map();

/** One part's share of one update. */
export class Piece {
  readonly delta: Uint8Array;
  readonly #chain: FeedChain;
  #snapshot: Uint8Array | undefined;

  /** Advances a chain. The piece starts with whatever `writer` holds. */
  constructor(chain: FeedChain, view: PartView, writer: BitWriter) {
    chain.write(writer, view);
    this.delta = writer.take();
    this.#chain = chain;
  }

  get snapshot(): Uint8Array {
    if (this.#snapshot === undefined) {
      const writer = new BitWriter();
      this.#chain.writeSnapshot(writer);
      this.#snapshot = writer.take();
    }
    return this.#snapshot;
  }
}

/** Some arrays of bytes, end to end. */
export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  for (let at = 0, offset = 0; at < parts.length; offset += parts[at++].length) bytes.set(parts[at], offset);
  return bytes;
}

/** Sends a world that hides nothing. Every viewer sees all of it, so they share one chain. */
export class WorldFeed implements StateFeed {
  readonly #state: WorldState<unknown>;
  readonly #terms: FeedTerms;
  readonly #chain: FeedChain;
  readonly #writer = new BitWriter();
  readonly #view: number[][];

  constructor(state: WorldState<unknown>, terms: FeedTerms) {
    const { layout } = state.memory;
    this.#state = state;
    this.#terms = terms;
    this.#chain = new FeedChain(state, wholePart(layout, terms));
    this.#view = [[], [0], firstRows(layout.shape.maxPlayers)];
  }

  advance(): FeedUpdate {
    const { extent, layout } = this.#state.memory;
    if (this.#view[0].length !== extent) this.#view[0] = firstRows(extent);
    this.#writer.bits(0, 1);
    const piece = new Piece(this.#chain, this.#view, this.#writer);
    let snapshot: Uint8Array | undefined;
    return {
      delta: () => piece.delta,
      snapshot: () => {
        snapshot ??= joinBytes([snapshotHeader(layout, this.#terms), piece.snapshot]);
        return snapshot;
      },
      faults: NO_FAULTS,
    };
  }
}
