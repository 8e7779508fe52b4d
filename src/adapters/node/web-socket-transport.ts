import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { malformed } from "../../core/codec/byte-reader.ts";
import type { TickworkError } from "../../core/errors.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { encodeServerPacket } from "../../core/protocol/server-packet.ts";
import type { Clock } from "../../runtime/clock.ts";
import { openDirectly } from "./direct-socket.ts";
import { FrameSplitter } from "./frame-splitter.ts";
import { Framer } from "./framer.ts";
import { SocketLink, type SocketServices } from "./socket-link.ts";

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

/** On a frame that it will not read, `ws` closes with a bare number before it reports an error. This class says why first. */
export function explaining(
  encode: (error: TickworkError) => readonly (string | Uint8Array)[],
): typeof WebSocket {
  return class extends WebSocket {
    override close(code?: number, data?: string | Buffer): void {
      if (this.readyState === this.OPEN && Object.values(CLOSE_CODES).includes(code ?? 0)) {
        const error =
          code === CLOSE_CODES.tooBig
            ? new Refusal("message-too-large", "A message is far over limits.messageBytes. Send less.")
            : malformed("an invalid WebSocket frame");
        for (const message of encode(error)) this.send(message);
      }
      super.close(code, data);
    }
  } as typeof WebSocket;
}

/** Turns HTTP upgrades into links. */
export class WebSocketTransport {
  readonly #server: WebSocketServer;
  readonly maxPayload: number;
  readonly #services: SocketServices;
  /** Every adopted socket reads into it. */
  readonly #incoming = new Uint8Array(READ_BYTES);

  constructor(clock: Clock, limits: Limits) {
    this.#services = { clock, framer: new Framer(), links: new Set(), wrap: (socket) => this.#wrap(socket) };
    // Somewhat oversize messages are read, so that the refusal can name the limit; `ws` closes on larger ones.
    this.maxPayload = Math.max(4096, limits.messageBytes * 4);
    this.#server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: this.maxPayload,
      WebSocket: explaining(({ code, message }) =>
        encodeServerPacket({ control: { refusal: { code, message } } }),
      ),
    });
  }

  upgrade(
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
    accept: (link: Link) => LinkListener,
  ): void {
    this.#server.handleUpgrade(request, socket, head, (webSocket) =>
      new SocketLink(socket, -1, webSocket, this.#services).start(accept),
    );
  }

  /** Takes a socket whose handshake another process has made. `accept` is called at once, unless it is closed. */
  adopt(received: Socket, accept: (link: Link) => LinkListener): void {
    let splitter: FrameSplitter;
    const direct = openDirectly(received, this.#incoming, (count) => splitter.read(this.#incoming, count));
    if (!direct) return;
    const link = new SocketLink(direct.socket, direct.fd, undefined, this.#services);
    splitter = new FrameSplitter(link, this.maxPayload);
    link.start(accept);
  }

  close(): void {
    for (const link of this.#services.links) link.close();
    this.#server.close();
  }

  #wrap(socket: Duplex): WebSocket | undefined {
    let made: WebSocket | undefined;
    // The answer to this second handshake must go nowhere.
    socket.write = () => true;
    this.#server.handleUpgrade(HANDSHAKE, socket, Buffer.alloc(0), (webSocket) => {
      made = webSocket;
    });
    socket.write = Object.getPrototypeOf(socket).write;
    return made;
  }
}
