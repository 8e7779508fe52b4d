/** The first byte of a WebSocket frame that holds a whole binary message. */
export const BINARY_FRAME = 0x82;
const PING_FRAME = 0x89;
const PONG_FRAME = 0x8a;
const MASKED = 0x80;
/** In place of a length: two bytes of it follow. */
const LONGER = 126;
const SHORT_HEADER_BYTES = 6;

export interface FrameSink {
  /** A whole message, unmasked. */
  message(packet: Uint8Array): void;
  /** Bytes for `ws` to read, which together are whole frames. */
  other(bytes: Buffer): void;
}

/**
 * Takes the short binary frames out of what a client sends. They are nearly all of it, and `ws` with its streams
 * costs several times as much to read one. Every other frame, and all judging of what is valid, is left to `ws`.
 */
export class FrameSplitter {
  readonly #sink: FrameSink;
  readonly #maxPayload: number;
  /** How many of the next bytes are for `ws`. Without end, after a frame that may end the link or change its state. */
  #owedBytes = 0;

  /** `ws` refuses a message of more than `maxPayload` bytes. */
  constructor(sink: FrameSink, maxPayload: number) {
    this.#maxPayload = maxPayload;
    this.#sink = sink;
  }

  /** Keeps nothing of `chunk`. */
  read(chunk: Uint8Array, end: number): void {
    for (let at = 0; at < end; ) {
      if (this.#owedBytes === 0) {
        const length = chunk[at + 1] - MASKED;
        const next = at + SHORT_HEADER_BYTES + length;
        if (chunk[at] === BINARY_FRAME && length >= 0 && length < LONGER && next <= end) {
          this.#sink.message(unmask(chunk, at + SHORT_HEADER_BYTES, length));
          at = next;
          continue;
        }
        this.#owedBytes = sizeOfFrame(chunk, at, end, this.#maxPayload);
      }
      const count = Math.min(this.#owedBytes, end - at);
      this.#owedBytes -= count;
      this.#sink.other(Buffer.copyBytesFrom(chunk, at, count));
      at += count;
    }
  }
}

function unmask(chunk: Uint8Array, start: number, length: number): Uint8Array {
  const packet = new Uint8Array(length);
  for (let at = 0; at < length; at++) packet[at] = chunk[start + at] ^ chunk[start - 4 + (at & 3)];
  return packet;
}

/** Infinity for a fragment, a close, a huge or invalid frame, and a header that is cut short. */
function sizeOfFrame(chunk: Uint8Array, at: number, end: number, maxPayload: number): number {
  const length = chunk[at + 1] - MASKED;
  const isBinary = chunk[at] === BINARY_FRAME;
  const isKnown = isBinary || chunk[at] === PING_FRAME || chunk[at] === PONG_FRAME;
  if (!isKnown || at + 4 > end || length < 0) return Number.POSITIVE_INFINITY;
  if (length < LONGER) return SHORT_HEADER_BYTES + length;
  const longLength = chunk[at + 2] * 256 + chunk[at + 3];
  const isTaken = isBinary && length === LONGER && longLength <= maxPayload;
  return isTaken ? SHORT_HEADER_BYTES + 2 + longLength : Number.POSITIVE_INFINITY;
}
