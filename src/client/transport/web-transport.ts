import { messageOf, TickworkError } from "../../core/errors.ts";
import { encodeFrame, FrameReader } from "../../core/protocol/datagram/frames.ts";
import { type ChannelClock, ReliableChannel } from "../../core/protocol/datagram/reliable-channel.ts";
import type { WebTransportSessionListener } from "../../core/protocol/datagram/signals.ts";
import { ASK, OFFER_PATH, type Offer } from "../../core/protocol/datagram/signals.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Socket, SocketListener } from "../platform.ts";
import { webTransportClass } from "./web-transport-class.ts";
import { WebTransportSession } from "./web-transport-session.ts";

/** A session that was lost is asked for again after this long, and then after twice as long each time. */
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 300_000;
/** QUIC sends a lost first packet again after 1 s and 3 s. The connection waits longer, so that a failure has a cause to name. */
const OPEN_MS = 4500;
/** Far above the largest part that a server sends. */
const MAX_MESSAGE_BYTES = 1024 * 1024;

/** What opens sessions to one server. */
export interface Dialler {
  readonly endpoint: URL;
  readonly clock: ChannelClock;
  readonly WebTransport: typeof WebTransport;
}

/** Rejects with `"no-webtransport"` where there is none to be had. */
export async function createDialler(endpoint: URL, clock: ChannelClock): Promise<Dialler> {
  const WebTransport = await webTransportClass().catch((cause) => {
    throw unavailable(`This client has no WebTransport: ${messageOf(cause)}.`);
  });
  return { endpoint, clock, WebTransport };
}

function unavailable(why: string): TickworkError {
  return new TickworkError("no-webtransport", `${why} Leave \`transport\` out, to use a WebSocket.`);
}

function openSession({ endpoint, WebTransport }: Dialler, offer: Offer): WebTransport {
  const host =
    offer.host ?? (/(^|\.)localhost$/.test(endpoint.hostname) ? offer.loopback : endpoint.hostname);
  const value = offer.hash && Uint8Array.from(atob(offer.hash), (character) => character.charCodeAt(0));
  const session = new WebTransport(
    `https://${host}:${offer.port}/${offer.ticket}`,
    value ? { serverCertificateHashes: [{ algorithm: "sha-256", value }] } : {},
  );
  // A failure is heard of through `closed`.
  session.ready.catch(() => {});
  return session;
}

/** Makes bytes that break the channel's rules end the link, as a corrupt WebSocket frame would. */
function guarded(take: (bytes: Uint8Array) => void, broken: () => void): (bytes: Uint8Array) => void {
  return (bytes) => {
    try {
      take(bytes);
    } catch (thrown) {
      if (!(thrown instanceof TickworkError)) throw thrown;
      broken();
    }
  };
}

/** Datagrams beside an open WebSocket, which stays as the channel's stream. Neither their coming nor their going is seen. */
export class DatagramUpgrade {
  readonly channel: ReliableChannel;
  readonly receive: (message: Uint8Array) => void;
  readonly #dialler: Dialler;
  readonly #socket: Socket;
  readonly #webTransportSessionListener: WebTransportSessionListener;
  #wrapped: WebTransportSession | undefined;
  #cancelRetry: (() => void) | undefined;
  #retryMs = FIRST_RETRY_MS;
  #offeredAtMs = 0;

  constructor(dialler: Dialler, socket: Socket, listener: SocketListener) {
    this.#dialler = dialler;
    this.#socket = socket;
    this.channel = new ReliableChannel(dialler.clock, { sendStream: socket.send, deliver: listener.receive });
    const broken = (): void => listener.closed();
    this.receive = guarded((message) => this.channel.receiveStream(message), broken);
    this.#webTransportSessionListener = {
      datagram: guarded((bytes) => this.channel.receiveDatagram(bytes), broken),
      chunk: broken,
      closed: () => this.#lose(),
    };
  }

  /** Takes up an offer, given as the server's JSON. */
  accept(json: Uint8Array): void {
    this.#cancelRetry?.();
    this.#wrapped?.close();
    this.#offeredAtMs = this.#dialler.clock.now();
    try {
      const session = openSession(this.#dialler, JSON.parse(new TextDecoder().decode(json)));
      const wrapped = new WebTransportSession(session, this.#webTransportSessionListener);
      this.#wrapped = wrapped;
      session.ready.then(() => this.channel.attach((bytes) => wrapped.sendDatagram(bytes)), wrapped.abort);
    } catch {
      // The page's policy or this browser refuses the offer, and would refuse the next too.
      this.channel.detach();
    }
  }

  close(): void {
    this.#cancelRetry?.();
    this.channel.close();
    this.#wrapped?.close();
  }

  #lose(): void {
    this.channel.detach();
    if (this.#dialler.clock.now() - this.#offeredAtMs > LONGEST_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
    this.#askLater();
  }

  /** Until an offer comes: a server whose WebTransport is down makes none. */
  #askLater(): void {
    this.#cancelRetry = this.#dialler.clock.setTimer(this.#retryMs, () => {
      this.#socket.send(Uint8Array.of(ASK));
      this.#askLater();
    });
    this.#retryMs = Math.min(LONGEST_RETRY_MS, this.#retryMs * 2);
  }
}

/**
 * A link of WebTransport alone, with a stream of its own. That stream dies with the datagrams, so with
 * `closesOnSilence` the link then closes at once, for a WebSocket to be tried. Rejects if it does not open.
 */
export async function openAlone(
  dialler: Dialler,
  signal: AbortSignal,
  closesOnSilence: boolean,
  listener: SocketListener,
): Promise<Socket> {
  const { endpoint, clock } = dialler;
  const response = await fetch(new URL(endpoint.pathname + OFFER_PATH, endpoint), { method: "POST", signal });
  const offer: Offer | null = await response.json();
  if (!offer) throw unavailable("This server does not offer WebTransport; its log says why.");
  signal.throwIfAborted();
  const session = openSession(dialler, offer);
  const frames = new FrameReader(MAX_MESSAGE_BYTES);
  let channel: ReliableChannel | undefined;
  const broken = (): void => wrapped.abort();
  const wrapped = new WebTransportSession(session, {
    datagram: guarded((bytes) => channel?.receiveDatagram(bytes), broken),
    chunk: guarded((bytes) => {
      for (const message of frames.read(bytes)) channel?.receiveStream(message);
    }, broken),
    closed: () => channel && listener.closed(),
  });
  signal.addEventListener("abort", wrapped.abort);
  const cancelTimeout = clock.setTimer(OPEN_MS, wrapped.abort);
  try {
    await Promise.race([session.ready, session.closed]);
    wrapped.adoptStream(await session.createBidirectionalStream());
  } catch {
    const advice = `Check that UDP port ${offer.port} is open, or leave \`transport\` out.`;
    throw new Refusal("unavailable", `The server answered, but WebTransport did not open. ${advice}`, 0);
  } finally {
    cancelTimeout();
  }
  signal.removeEventListener("abort", wrapped.abort);
  signal.throwIfAborted();
  const opened = new ReliableChannel(clock, {
    sendStream: (message) => void wrapped.write(encodeFrame(message)),
    deliver: listener.receive,
    silent: closesOnSilence ? wrapped.abort : undefined,
  });
  channel = opened;
  channel.attach((bytes) => wrapped.sendDatagram(bytes));
  return {
    channel,
    send: (packet) => opened.send(packet),
    close: () => {
      opened.close();
      wrapped.close();
    },
  };
}
