/*
 * A delta is a 0 bit, and then an update of each part as `feed-chain.ts` lays it out, each padded to whole
 * bytes. A snapshot is the header of `feed-terms.ts`, and then a snapshot of each part, padded alike.
 */
import type { FeedChain } from "./feed-chain.ts";
import type { FeedKit } from "./feed-kit.ts";
import type { PartView } from "./feed-terms.ts";

/** One part's share of one update. */
export class Piece {
  readonly delta: Uint8Array;
  readonly #kit: FeedKit;
  readonly #chain: FeedChain;
  #snapshot: Uint8Array | undefined;

  /** Advances a chain. */
  constructor(kit: FeedKit, chain: FeedChain, view: PartView) {
    const writer = kit.writer();
    if (chain.part === kit.parts[0]) writer.bits(0, 1);
    chain.write(writer, view, kit);
    this.delta = writer.take();
    this.#kit = kit;
    this.#chain = chain;
  }

  get snapshot(): Uint8Array {
    if (this.#snapshot === undefined) {
      const writer = this.#kit.writer();
      this.#chain.writeSnapshot(writer, this.#kit);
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
