import { TickworkError } from "../../core/errors.ts";
import type { ChannelClock, ChannelStats } from "../../core/protocol/datagram/reliable-channel.ts";
import { ASK, OFFER } from "../../core/protocol/datagram/signals.ts";
import type { Socket, SocketListener } from "../platform.ts";
import { dialWebSocket } from "./web-socket.ts";
import type { DatagramUpgrade } from "./web-transport.ts";

/** WebTransport alone needs a request and two handshakes, so it can only beat a WebSocket that is in trouble. */
const HEAD_START_MS = 500;

export type Transport = "websocket" | "webtransport";

/** Dials by the transport that is asked for, or else by both. */
export function dialServer(
  url: URL,
  only: Transport | undefined,
  clock: ChannelClock,
  listener: SocketListener,
): Socket {
  const mayHaveWebTransport =
    globalThis.WebTransport || Number.parseInt(globalThis.process?.versions?.node, 10) >= 24;
  return only === "websocket" || (!only && !mayHaveWebTransport)
    ? dialWebSocket(url, listener)
    : new DualSocket(url, only === undefined, clock, listener);
}

/** Starts on whichever transport opens first. If that is the WebSocket, datagrams join it when they can. */
class DualSocket implements Socket {
  readonly #url: URL;
  readonly #clock: ChannelClock;
  readonly #listener: SocketListener;
  readonly #hasChoice: boolean;
  /** Aborted once the race is over. */
  readonly #race = new AbortController();
  #socket: Socket | undefined;
  #upgrade: DatagramUpgrade | undefined;
  #cancelHeadStart: (() => void) | undefined;
  #runners: number;
  #isClosed = false;

  constructor(url: URL, hasChoice: boolean, clock: ChannelClock, listener: SocketListener) {
    this.#url = url;
    this.#clock = clock;
    this.#listener = listener;
    this.#hasChoice = hasChoice;
    this.#runners = hasChoice ? 2 : 1;
    this.#cancelHeadStart = clock.setTimer(hasChoice ? HEAD_START_MS : 0, () => this.#tryAlone());
    if (!hasChoice) return;
    this.#socket = dialWebSocket(url, {
      opened: () => {
        this.#endRace();
        listener.opened();
        this.#socket?.send(Uint8Array.of(ASK));
      },
      receive: (message) => {
        if (message[0] === OFFER) void this.#takeOffer(message.subarray(1));
        else (this.#upgrade ?? listener).receive(message);
      },
      closed: () => {
        if (this.#race.signal.aborted || --this.#runners === 0) listener.closed();
        else void this.#tryAlone();
      },
    });
  }

  get channel(): ChannelStats | undefined {
    return (this.#upgrade ?? this.#socket)?.channel;
  }

  send(packet: Uint8Array): void {
    (this.#upgrade?.channel ?? this.#socket)?.send(packet);
  }

  close(): void {
    this.#isClosed = true;
    this.#endRace();
    this.#upgrade?.close();
    this.#socket?.close();
  }

  #endRace(): void {
    this.#cancelHeadStart?.();
    this.#race.abort();
  }

  async #takeOffer(json: Uint8Array): Promise<void> {
    try {
      const { createDialler, DatagramUpgrade } = await import("./web-transport.ts");
      const dialler = await createDialler(this.#url, this.#clock);
      if (this.#isClosed || !this.#socket) return;
      this.#upgrade ??= new DatagramUpgrade(dialler, this.#socket, this.#listener);
      this.#upgrade.accept(json);
    } catch {
      // The code or Node's library did not load, and the WebSocket goes on alone.
    }
  }

  async #tryAlone(): Promise<void> {
    if (!this.#cancelHeadStart) return;
    this.#cancelHeadStart();
    this.#cancelHeadStart = undefined;
    const { signal } = this.#race;
    try {
      const { createDialler, openAlone } = await import("./web-transport.ts");
      const dialler = await createDialler(this.#url, this.#clock);
      const socket = await openAlone(dialler, signal, this.#hasChoice, this.#listener);
      this.#socket?.close();
      this.#socket = socket;
      this.#endRace();
      this.#listener.opened();
    } catch (thrown) {
      if (signal.aborted || --this.#runners > 0) return;
      this.#listener.closed(!this.#hasChoice && thrown instanceof TickworkError ? thrown : undefined);
    }
  }
}
