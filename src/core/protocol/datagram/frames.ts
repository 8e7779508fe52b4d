import { Refusal } from "../refusal.ts";

const HEADER_BYTES = 4;

/** A message for a stream of bytes: its length as 32 bits, big-endian, and itself. */
export function encodeFrame(message: Uint8Array): Uint8Array {
  const frame = new Uint8Array(HEADER_BYTES + message.length);
  new DataView(frame.buffer).setUint32(0, message.length);
  frame.set(message, HEADER_BYTES);
  return frame;
}

/** Finds the messages in a stream of bytes, however it is chunked. */
export class FrameReader {
  readonly #mostBytes: number;
  #buffer = new Uint8Array(HEADER_BYTES);
  #filled = 0;
  #isHeader = true;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  /** The messages that this chunk completes. */
  read(chunk: Uint8Array): Uint8Array[] {
    const messages: Uint8Array[] = [];
    for (let offset = 0; ; ) {
      const part = chunk.subarray(offset, offset + this.#buffer.length - this.#filled);
      this.#buffer.set(part, this.#filled);
      this.#filled += part.length;
      offset += part.length;
      if (this.#filled < this.#buffer.length) return messages;
      if (!this.#isHeader) messages.push(this.#buffer);
      const length = this.#isHeader ? new DataView(this.#buffer.buffer).getUint32(0) : HEADER_BYTES;
      if (length > this.#mostBytes)
        throw new Refusal(
          "message-too-large",
          `A message of ${length} bytes is far over the limit. Send less.`,
        );
      this.#buffer = new Uint8Array(length);
      this.#filled = 0;
      this.#isHeader = !this.#isHeader;
    }
  }
}
