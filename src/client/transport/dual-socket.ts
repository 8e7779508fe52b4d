import { TickworkError } from "../../core/errors.ts";
import type { ChannelClock } from "../../core/protocol/datagram/reliable-channel.ts";
import { ASK, OFFER } from "../../core/protocol/datagram/signals.ts";
import { mayHaveWebTransport } from "../environment.ts";
import type { Socket, SocketListener } from "../platform.ts";
import type { DualLink } from "./dual-link.ts";
import { dialWebSocket } from "./web-socket.ts";

/** WebTransport alone needs a request and two handshakes, so it can only beat a WebSocket that is in trouble. */
const HEAD_START_MS = 500;

export type Transport = "websocket" | "webtransport";

/**
 * Dials by the transport that is asked for, or else starts on whichever opens first. If that is the WebSocket,
 * datagrams join it when they can.
 */
export function dialServer(
  url: URL,
  only: Transport | undefined,
  clock: ChannelClock,
  listener: SocketListener,
): Socket {
  if (only === "websocket" || (!only && !mayHaveWebTransport())) return dialWebSocket(url, listener);

  const race = new AbortController();
  const link: DualLink = { url, clock, listener, race };
  let runners = only ? 1 : 2;
  let hasTried = false;
  const tryAlone = (): void => {
    if (hasTried) return;
    hasTried = true;
    load()
      .then((steps) => steps.tryAlone(link))
      .catch((thrown) => {
        if (!race.signal.aborted && --runners === 0)
          listener.closed(only && thrown instanceof TickworkError ? thrown : undefined);
      });
  };
  race.signal.onabort = clock.setTimer(only ? 0 : HEAD_START_MS, tryAlone);
  if (!only) {
    link.socket = dialWebSocket(url, {
      opened() {
        race.abort();
        listener.opened();
        link.socket?.send(Uint8Array.of(ASK));
      },
      receive(message) {
        // If the code or Node's library does not load, the WebSocket goes on alone.
        if (message[0] === OFFER)
          load()
            .then((steps) => steps.takeOffer(link, message))
            .catch(() => {});
        else (link.upgrade ?? listener).receive(message);
      },
      closed: () => (race.signal.aborted || --runners === 0 ? listener.closed() : tryAlone()),
    });
  }
  return {
    get channel() {
      return (link.upgrade ?? link.socket)?.channel;
    },
    send: (packet) => (link.upgrade?.channel ?? link.socket)?.send(packet),
    close() {
      race.abort();
      link.upgrade?.close();
      link.socket?.close();
      link.socket = undefined;
    },
  };
}

function load(): Promise<typeof import("./dual-link.ts")> {
  return import("./dual-link.ts");
}
