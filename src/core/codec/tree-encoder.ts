import { BitWriter } from "./bit-writer.ts";
import { BytePool } from "./byte-pool.ts";
import { ByteWriter } from "./byte-writer.ts";
import { TreeCapture } from "./tree-capture.ts";
import { TreeChain } from "./tree-chain.ts";

/** What an encoder needs only during a call, so that many can share it. */
export class EncoderScratch {
  readonly capture = new TreeCapture();
  readonly writer = new BitWriter();
  readonly byteWriter = new ByteWriter();
  /** For the packets that carry what has been encoded. */
  readonly pool = new BytePool();
}

/** Turns a series of plain values into a chain of updates for a `TreeDecoder`. */
export class TreeEncoder {
  readonly #capture: TreeCapture;
  readonly #chain: TreeChain;

  constructor({ capture, writer } = new EncoderScratch()) {
    this.#capture = capture;
    this.#chain = new TreeChain(writer);
  }

  /**
   * The delta since the last advance; the first is a snapshot. `value` is plain data or `undefined`,
   * and is neither changed nor kept. Anything else throws, and leaves the chain as it was.
   */
  advance(value: unknown): Uint8Array {
    return this.#chain.advance(this.#capture.read(value, "value", this.#chain.root));
  }

  /** The value as of the last advance. Any decoder that applies it can follow later deltas. */
  snapshot(): Uint8Array {
    return this.#chain.snapshot();
  }
}
