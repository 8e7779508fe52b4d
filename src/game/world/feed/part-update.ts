/*
 * A delta is a 0 bit, and then an update of each part as `feed-chain.ts` lays it out, each padded to whole
 * bytes. A snapshot is the header of `feed-format.ts`, and then a snapshot of each part, padded alike.
 */
import type { BytePool } from "../../../core/codec/byte-pool.ts";
import type { FeedChain } from "./feed-chain.ts";
import type { FeedContext } from "./feed-context.ts";
import type { PartView } from "./feed-format.ts";

/** One part's share of one update. */
export interface PartBytes {
  readonly delta: Uint8Array;
  /** A reader that is not given it loses nothing. */
  readonly isEmpty: boolean;
  snapshot(): Uint8Array;
}

/** The share that a `FeedChain` writes. */
export class PartUpdate implements PartBytes {
  readonly delta: Uint8Array;
  readonly isEmpty: boolean;
  readonly #context: FeedContext;
  readonly #chain: FeedChain;
  #snapshot: Uint8Array | undefined;

  /** Advances a chain. */
  constructor(context: FeedContext, chain: FeedChain, view: PartView) {
    const writer = context.writer();
    if (chain.part === context.parts[0]) writer.bits(0, 1);
    this.isEmpty = !chain.write(writer, view, context);
    this.delta = writer.take();
    this.#context = context;
    this.#chain = chain;
  }

  snapshot(): Uint8Array {
    if (this.#snapshot === undefined) {
      const writer = this.#context.writer();
      this.#chain.writeSnapshot(writer, this.#context);
      this.#snapshot = writer.take();
    }
    return this.#snapshot;
  }
}

/** Some arrays of bytes, end to end. */
export function joinBytes(parts: readonly Uint8Array[], pool?: BytePool): Uint8Array {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const bytes = pool?.allocate(length) ?? new Uint8Array(length);
  for (let at = 0, offset = 0; at < parts.length; offset += parts[at++].length) bytes.set(parts[at], offset);
  return bytes;
}
