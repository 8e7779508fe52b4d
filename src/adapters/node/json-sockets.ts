import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import type { Clock } from "../../runtime/clock.ts";
import type { JsonLink, JsonListener } from "../../runtime/json/json-link.ts";
import { LINGER_MS, LINGER_PACKETS } from "./socket-link.ts";
import { explaining } from "./web-socket-transport.ts";

const SUBPROTOCOL = "tickwork.json";

export function asksForJson({ headers }: IncomingMessage): boolean {
  return (headers["sec-websocket-protocol"] ?? "").split(",").some((name) => name.trim() === SUBPROTOCOL);
}

/** Turns HTTP upgrades into links of the JSON protocol. */
export class JsonSockets {
  readonly #server: WebSocketServer;
  readonly #clock: Clock;

  constructor(clock: Clock, maxPayload: number) {
    this.#clock = clock;
    this.#server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload,
      handleProtocols: () => SUBPROTOCOL,
      WebSocket: explaining(({ code, message }) => [JSON.stringify({ type: "error", code, message })]),
    });
  }

  upgrade(
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
    accept: (link: JsonLink) => JsonListener,
  ): void {
    this.#server.handleUpgrade(request, socket, head, (webSocket) => this.#serve(webSocket, socket, accept));
  }

  #serve(webSocket: WebSocket, socket: Duplex, accept: (link: JsonLink) => JsonListener): void {
    let cancelLinger: (() => void) | undefined;
    let framesAfterClose = 0;
    const close = (): void => {
      cancelLinger ??= this.#clock.setTimer(LINGER_MS, () => socket.destroy());
      webSocket.close(1000);
    };
    const listener = accept({
      send: (text) => webSocket.send(text),
      ping: (text) => webSocket.ping(text),
      close,
      get bufferedBytes() {
        return socket.writableLength;
      },
    });
    const hear = (tell: (data: Buffer) => void) => (data: Buffer) => {
      if (webSocket.readyState === WebSocket.OPEN) tell(data);
      else if (++framesAfterClose === LINGER_PACKETS) webSocket.pause();
    };
    webSocket.on(
      "message",
      hear((data) => listener.receive(data)),
    );
    webSocket.on(
      "ping",
      hear(() => listener.ping()),
    );
    webSocket.on(
      "pong",
      hear((data) => listener.pong(data)),
    );
    webSocket.on("error", () => {
      close();
      setImmediate(() => socket.pause());
    });
    webSocket.on("close", () => {
      cancelLinger?.();
      listener.closed();
    });
  }
}
