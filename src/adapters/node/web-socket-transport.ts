import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { malformed } from "../../core/codec/byte-reader.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { TokenBucket } from "../../core/protocol/token-bucket.ts";
import { refuse } from "../../host/channel.ts";
import type { Clock } from "../../runtime/clock.ts";
import { openDirectly } from "./direct-socket.ts";
import { FrameSplitter } from "./frame-splitter.ts";
import { Framer, SocketLink } from "./socket-link.ts";

/** A closed link is read only this far, to see its close frame. Whoever goes on sending is no longer read. */
const LINGER_PACKETS = 16;
const READ_BYTES = 65_536;
const CLOSE_CODES = { protocolError: 1002, invalidText: 1007, policy: 1008, tooBig: 1009 };
/** `ws` takes a socket only with a handshake. */
const HANDSHAKE = {
  method: "GET",
  url: "/",
  headers: {
    upgrade: "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": `${"A".repeat(22)}==`,
  },
} as Partial<IncomingMessage> as IncomingMessage;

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
  readonly #maxPayload: number;
  readonly #links = new Set<Link>();
  readonly #framer = new Framer();
  /** Every adopted socket reads into it. */
  readonly #incoming = new Uint8Array(READ_BYTES);

  constructor(clock: Clock, limits: Limits) {
    this.#clock = clock;
    // Somewhat oversize messages are read, so that the refusal can name the limit; `ws` closes on larger ones.
    this.#maxPayload = Math.max(4096, limits.messageBytes * 4);
    this.#server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: this.#maxPayload,
      WebSocket: ExplainingWebSocket,
    });
  }

  upgrade(
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
    accept: (link: Link) => LinkListener,
  ): void {
    this.#server.handleUpgrade(request, socket, head, (webSocket) =>
      this.#link(webSocket, socket, -1, accept),
    );
  }

  /** Takes a socket whose handshake another process has made. `accept` is called at once, unless it is closed. */
  adopt(received: Socket, accept: (link: Link) => LinkListener): void {
    let splitter: FrameSplitter | undefined;
    const { socket, fd } = openDirectly(received, this.#incoming, (count) =>
      splitter?.read(this.#incoming, count),
    ) ?? { socket: received, fd: -1 };
    // The answer to this second handshake must go nowhere.
    socket.write = () => true;
    this.#server.handleUpgrade(HANDSHAKE, socket, Buffer.alloc(0), (webSocket) => {
      socket.write = Object.getPrototypeOf(socket).write;
      const message = this.#link(webSocket, socket, fd, accept);
      splitter = new FrameSplitter(
        { message, other: (bytes) => socket.emit("data", bytes) },
        this.#maxPayload,
      );
    });
  }

  close(): void {
    this.#server.close();
    for (const link of this.#links) link.close();
  }

  /** The result takes a message of the link's. */
  #link(
    webSocket: WebSocket,
    socket: Duplex,
    fd: number,
    accept: (link: Link) => LinkListener,
  ): (packet: Uint8Array) => void {
    const clock = this.#clock;
    const link = new SocketLink(webSocket, socket, fd, this.#framer, clock);
    const listener = accept(link);
    let packetsAfterClose = 0;
    this.#links.add(link);
    const receive = (packet: Uint8Array): void => {
      if (!link.isClosed) listener.receive(packet, clock.now());
      else if (++packetsAfterClose === LINGER_PACKETS) webSocket.pause();
    };
    webSocket.on("message", receive);
    // Our clients send no control frames, but a proxy may send a few.
    let controlFrames: TokenBucket | undefined;
    const countControlFrame = (): void => {
      controlFrames ??= new TokenBucket(5, 20, clock.now());
      if (controlFrames.take(1, clock.now())) return;
      if (!link.isClosed)
        refuse(link, new Refusal("rate-limit", "This client sent too many WebSocket pings."));
      webSocket.pause();
    };
    webSocket.on("ping", countControlFrame).on("pong", countControlFrame);
    // After an oversize or invalid frame `ws` has sent its close frame, and would read on without end.
    webSocket.on("error", () => {
      link.close();
      setImmediate(() => socket.pause());
    });
    webSocket.on("close", () => {
      link.dispose();
      this.#links.delete(link);
      listener.closed(clock.now());
    });
    return receive;
  }
}
