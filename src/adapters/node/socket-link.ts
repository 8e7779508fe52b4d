import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import type { Link } from "../../core/protocol/link.ts";
import type { Clock } from "../../runtime/clock.ts";

/** How long a closed link's last packet, its reason, has to get out. */
const LINGER_MS = 1000;
const BINARY_FRAME = 0x82;

/** Most packets go to a whole room in a row, so each is framed once and written straight to the sockets. */
export class Framer {
  #packet: Uint8Array | undefined;
  #frame: Buffer = Buffer.alloc(0);

  frame(packet: Uint8Array): Buffer {
    if (packet === this.#packet) return this.#frame;
    const { length } = packet;
    const headerBytes = length < 126 ? 2 : length < 65_536 ? 4 : 10;
    const frame = Buffer.allocUnsafe(headerBytes + length);
    frame[0] = BINARY_FRAME;
    frame[1] = headerBytes === 2 ? length : headerBytes === 4 ? 126 : 127;
    if (headerBytes === 4) frame.writeUInt16BE(length, 2);
    if (headerBytes === 10) frame.writeBigUInt64BE(BigInt(length), 2);
    frame.set(packet, headerBytes);
    this.#packet = packet;
    this.#frame = frame;
    return frame;
  }
}

/** The sending half of one WebSocket. */
export class SocketLink implements Link {
  readonly #webSocket: WebSocket;
  readonly #socket: Duplex;
  readonly #framer: Framer;
  readonly #clock: Clock;
  #cancelLinger: (() => void) | undefined;

  constructor(webSocket: WebSocket, socket: Duplex, framer: Framer, clock: Clock) {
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
    if (this.#webSocket.readyState === this.#webSocket.OPEN) this.#socket.write(this.#framer.frame(packet));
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
