import { writeSync } from "node:fs";
import { BINARY_FRAME } from "./frame-splitter.ts";

/** A larger packet is not worth a way around the stream. */
const MOST_DIRECT_BYTES = 65_535;

/** Most packets go to a whole room in a row, so each is framed once and written straight to the sockets. */
export class Framer {
  #packet: Uint8Array | undefined;
  #frame: Buffer = Buffer.alloc(0);
  readonly #scratch = Buffer.alloc(sizeOfFrame(MOST_DIRECT_BYTES));
  #inScratch: Uint8Array | undefined;

  /** A frame that a stream may keep. */
  frame(packet: Uint8Array): Buffer {
    if (packet === this.#packet) return this.#frame;
    this.#packet = packet;
    this.#frame = layOut(packet, Buffer.allocUnsafe(sizeOfFrame(packet.length)));
    return this.#frame;
  }

  /** Gives the kernel as much of the frame as it takes at once, and says how much that was. */
  writeNow(fd: number, packet: Uint8Array): number {
    if (packet.length > MOST_DIRECT_BYTES) return 0;
    if (packet !== this.#inScratch) layOut(packet, this.#scratch);
    this.#inScratch = packet;
    try {
      return writeSync(fd, this.#scratch, 0, sizeOfFrame(packet.length));
    } catch {
      // It is full or broken, and the stream deals with both.
      return 0;
    }
  }
}

export function sizeOfFrame(length: number): number {
  return length + (length < 126 ? 2 : length < 65_536 ? 4 : 10);
}

function layOut(packet: Uint8Array, frame: Buffer): Buffer {
  const { length } = packet;
  const headerBytes = sizeOfFrame(length) - length;
  frame[0] = BINARY_FRAME;
  frame[1] = headerBytes === 2 ? length : headerBytes === 4 ? 126 : 127;
  if (headerBytes === 4) frame.writeUInt16BE(length, 2);
  if (headerBytes === 10) frame.writeBigUInt64BE(BigInt(length), 2);
  frame.set(packet, headerBytes);
  return frame;
}
