import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { malformed } from "../codec/byte-reader.ts";
import type { Limits } from "../protocol/limits.ts";
import type { Link, LinkListener } from "../protocol/link.ts";
import { Refusal } from "../protocol/refusal.ts";
import { TokenBucket } from "../protocol/token-bucket.ts";
import { refuse } from "../sync/host/channel.ts";
import type { Clock } from "./clock.ts";

/** How long a closed link's last packet, its reason, has to get out. */
const LINGER_MS = 1000;
/** A closed link is read only this far, to see its close frame. Whoever goes on sending is no longer read. */
const LINGER_PACKETS = 16;
const BINARY_FRAME = 0x82;
const CLOSE_CODES = { protocolError: 1002, invalidText: 1007, policy: 1008, tooBig: 1009 };

/** On a frame that it will not read, `ws` closes with a bare number before it reports an error. This says why first. */
class ExplainingWebSocket extends WebSocket {
  override close(code?: number, data?: string | Buffer): void {
    const close = (): void => super.close(code, data);
    if (this.readyState !== this.OPEN || !Object.values(CLOSE_CODES).includes(code ?? 0)) {
      close();
      return;
    }
    const refusal =
      code === CLOSE_CODES.tooBig
        ? new Refusal("message-too-large", "A message is far over limits.messageBytes. Send less.")
        : malformed("an invalid WebSocket frame");
    refuse({ send: (packet) => this.send(packet), close, bufferedBytes: 0 }, refusal);
  }
}

/** Turns HTTP upgrades into links. */
export class WebSocketTransport {
  readonly #server: WebSocketServer;
  readonly #clock: Clock;
  readonly #closers = new Set<() => void>();
  #lastPacket: Uint8Array | undefined;
  #lastFrame: Buffer = Buffer.alloc(0);

  constructor(clock: Clock, limits: Limits) {
    this.#clock = clock;
    // Somewhat oversize messages are read, so that the refusal can name the limit; `ws` closes on larger ones.
    const maxPayload = Math.max(4096, limits.messageBytes * 4);
    this.#server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload,
      WebSocket: ExplainingWebSocket,
    });
  }

  upgrade(
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
    accept: (link: Link) => LinkListener,
  ): void {
    this.#server.handleUpgrade(request, socket, head, (webSocket) => this.#link(webSocket, socket, accept));
  }

  close(): void {
    this.#server.close();
    for (const close of this.#closers) close();
  }

  #link(webSocket: WebSocket, socket: Duplex, accept: (link: Link) => LinkListener): void {
    const clock = this.#clock;
    let cancelLinger: (() => void) | undefined;
    let packetsAfterClose = 0;
    const close = (): void => {
      if (cancelLinger) return;
      cancelLinger = clock.setTimer(LINGER_MS, () => webSocket.terminate());
      webSocket.close(1000);
    };
    const link: Link = {
      // `ws` compresses nothing here and so writes at once: our frames cannot come between the parts of its own.
      send: (packet) => void (webSocket.readyState === webSocket.OPEN && socket.write(this.#frame(packet))),
      close,
      get bufferedBytes() {
        return socket.writableLength;
      },
    };
    const listener = accept(link);
    this.#closers.add(close);
    webSocket.on("message", (data: Buffer) => {
      if (!cancelLinger) listener.receive(data, clock.now());
      else if (++packetsAfterClose === LINGER_PACKETS) webSocket.pause();
    });
    // Our clients send no control frames, but a proxy may send a few.
    const controlFrames = new TokenBucket(5, 20, clock.now());
    const countControlFrame = (): void => {
      if (controlFrames.take(1, clock.now())) return;
      if (!cancelLinger)
        refuse(link, new Refusal("rate-limit", "This client sent too many WebSocket pings."));
      webSocket.pause();
    };
    webSocket.on("ping", countControlFrame).on("pong", countControlFrame);
    // After an oversize or invalid frame `ws` has sent its close frame, and would read on without end.
    webSocket.on("error", () => {
      close();
      setImmediate(() => socket.pause());
    });
    webSocket.on("close", () => {
      cancelLinger?.();
      this.#closers.delete(close);
      listener.closed(clock.now());
    });
  }

  /** Most packets go to a whole room in a row, so each is framed once and written straight to the sockets. */
  #frame(packet: Uint8Array): Buffer {
    if (packet === this.#lastPacket) return this.#lastFrame;
    const { length } = packet;
    const headerBytes = length < 126 ? 2 : length < 65_536 ? 4 : 10;
    const frame = Buffer.allocUnsafe(headerBytes + length);
    frame[0] = BINARY_FRAME;
    frame[1] = headerBytes === 2 ? length : headerBytes === 4 ? 126 : 127;
    if (headerBytes === 4) frame.writeUInt16BE(length, 2);
    if (headerBytes === 10) frame.writeBigUInt64BE(BigInt(length), 2);
    frame.set(packet, headerBytes);
    this.#lastPacket = packet;
    this.#lastFrame = frame;
    return frame;
  }
}
