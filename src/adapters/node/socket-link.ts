import { writeSync } from "node:fs";
import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import type { Link } from "../../core/protocol/link.ts";
import type { Clock } from "../../runtime/clock.ts";
import { BINARY_FRAME } from "./frame-splitter.ts";

/** How long a closed link's last packet, its reason, has to get out. */
const LINGER_MS = 1000;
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

function sizeOfFrame(length: number): number {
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

/** The sending half of one WebSocket. */
export class SocketLink implements Link {
  readonly #webSocket: WebSocket;
  readonly #socket: Duplex;
  readonly #fd: number;
  readonly #framer: Framer;
  readonly #clock: Clock;
  #cancelLinger: (() => void) | undefined;

  /** `fd` is negative unless the socket's descriptor may be written to. */
  constructor(webSocket: WebSocket, socket: Duplex, fd: number, framer: Framer, clock: Clock) {
    this.#fd = fd;
    this.#webSocket = webSocket;
    this.#socket = socket;
    this.#framer = framer;
    this.#clock = clock;
  }

  get bufferedBytes(): number {
    return this.#socket.writableLength;
  }

  get isClosed(): boolean {
    return this.#cancelLinger !== undefined;
  }

  /** `ws` compresses nothing here and so writes at once: our frames cannot come between the parts of its own. */
  send(packet: Uint8Array): void {
    if (this.#webSocket.readyState !== this.#webSocket.OPEN) return;
    const socket = this.#socket;
    const isDirect =
      this.#fd >= 0 && packet.length <= MOST_DIRECT_BYTES && socket.writable && socket.writableLength === 0;
    const written = isDirect ? this.#framer.writeNow(this.#fd, packet) : 0;
    if (written === sizeOfFrame(packet.length)) return;
    const frame = this.#framer.frame(packet);
    socket.write(written === 0 ? frame : frame.subarray(written));
  }

  close(): void {
    if (this.isClosed) return;
    this.#cancelLinger = this.#clock.setTimer(LINGER_MS, () => this.#webSocket.terminate());
    this.#webSocket.close(1000);
  }

  /** The socket is gone, so there is nothing to linger for. */
  dispose(): void {
    this.#cancelLinger?.();
  }
}
