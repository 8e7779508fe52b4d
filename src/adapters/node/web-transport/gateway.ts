import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { nodeObstacle } from "../../../client/transport/web-transport-class.ts";
import { encodeFrame, FrameReader } from "../../../core/protocol/datagram/frames.ts";
import type { WebTransportSessionListener } from "../../../core/protocol/datagram/signals.ts";
import { OFFER, OFFER_PATH, type Offer } from "../../../core/protocol/datagram/signals.ts";
import type { Limits } from "../../../core/protocol/limits.ts";
import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import { DatagramLink } from "../../../host/datagram-link.ts";
import type { Clock } from "../../../runtime/clock.ts";
import type { Logger } from "../../../runtime/logger.ts";
import type { WebTransportOptions } from "../../../runtime/transport-options.ts";
import { Endpoint, sayUnavailable } from "./endpoint.ts";
import type { RemoteSession } from "./thread.ts";

const TICKET_MS = 15_000;
/** Past this many the oldest lapses, which costs its holder no more than a retry. */
const MAX_TICKETS = 8192;
/** Beside its messages a client sends copies, acks and probes. */
const SPARE_ARRIVALS_PER_SECOND = 1000;

type Accept = (link: Link) => LinkListener;
type Redeem = (session: RemoteSession) => WebTransportSessionListener | undefined;

/** What is sent an offer, and is then given the session that comes with its ticket. */
export type DatagramTarget = Pick<DatagramLink, "signal" | "attach">;

export interface GatewayServices {
  readonly clock: Clock;
  readonly limits: Limits;
  readonly logger: Logger;
}

/** Whether a request is for a ticket, from a client that has no WebSocket to ask by. */
export function isOfferRequest({ method, url = "" }: IncomingMessage): boolean {
  return method === "POST" && url.endsWith(`/tickwork${OFFER_PATH}`);
}

/**
 * A server's WebTransport. A session gets in only by a ticket that was handed out over HTTP or a WebSocket,
 * so whatever is checked there (origin, address, limits) holds here too.
 */
export class WebTransportGateway {
  readonly #options: WebTransportOptions | undefined;
  readonly #services: GatewayServices;
  readonly #tickets = new Map<string, { readonly redeem: Redeem; readonly lapsesAtMs: number }>();
  #endpoint: Endpoint | undefined;
  #loopback = "127.0.0.1";
  #hasStarted = false;

  constructor(options: WebTransportOptions | boolean | undefined, services: GatewayServices) {
    this.#options = options === false ? undefined : options === true ? {} : (options ?? {});
    this.#services = services;
  }

  /** Starts, once, beside an HTTP server. Nothing waits for it, and if it fails one line says so. */
  listen(beside: { readonly address: string; readonly port: number }): void {
    if (!this.#options || this.#hasStarted) return;
    this.#hasStarted = true;
    const { clock, limits, logger } = this.#services;
    const obstacle = nodeObstacle();
    if (obstacle) {
      sayUnavailable(logger, obstacle);
      return;
    }
    const { host = beside.address, port, certificate } = this.#options;
    if (host === "::1") this.#loopback = "[::1]";
    const ports = port === undefined ? [beside.port, 0] : [port];
    const arrivalsPerSecond = limits.messagesPerSecond * 2 + SPARE_ARRIVALS_PER_SECOND;
    this.#endpoint = new Endpoint(
      { host, ports, certificate, arrivalsPerSecond },
      clock,
      logger,
      (session, ticket) => {
        const held = this.#tickets.get(ticket);
        this.#tickets.delete(ticket);
        return held && clock.now() < held.lapsesAtMs ? held.redeem(session) : undefined;
      },
    );
  }

  /** Answers an offer request. The session that comes with the ticket goes to `accept`. */
  async answer(response: ServerResponse, accept: Accept): Promise<void> {
    const offer = await this.#offer((session) => this.#linkAlone(session, accept));
    // The page may come from another host than the game server.
    response.writeHead(200, { "Content-Type": "application/json", "Access-Control-Allow-Origin": "*" });
    response.end(JSON.stringify(offer ?? null));
  }

  async close(): Promise<void> {
    this.#hasStarted = true;
    await this.#endpoint?.close();
  }

  /** Answers a WebSocket's request for datagrams. */
  readonly offerTo = async (link: DatagramTarget): Promise<void> => {
    // Weak, so that a ticket which is never used does not keep a closed link's room in memory.
    const holder = new WeakRef(link);
    const offer = await this.#offer((session) => holder.deref()?.attach(session));
    if (offer) link.signal(Buffer.concat([Uint8Array.of(OFFER), Buffer.from(JSON.stringify(offer))]));
  };

  async #offer(redeem: Redeem): Promise<Offer | undefined> {
    const binding = await this.#endpoint?.binding;
    if (!binding) return undefined;
    const nowMs = this.#services.clock.now();
    for (const [ticket, { lapsesAtMs }] of this.#tickets) {
      if (lapsesAtMs > nowMs && this.#tickets.size < MAX_TICKETS) break;
      this.#tickets.delete(ticket);
    }
    const ticket = randomBytes(16).toString("base64url");
    this.#tickets.set(ticket, { redeem, lapsesAtMs: nowMs + TICKET_MS });
    const { publicHost: host, publicPort: port = binding.port } = this.#options ?? {};
    return { host, loopback: this.#loopback, port, hash: binding.hash, ticket };
  }

  #linkAlone(session: RemoteSession, accept: Accept): WebTransportSessionListener {
    const { clock, limits } = this.#services;
    // As on a WebSocket, somewhat oversize messages are read, so that the refusal can name the limit.
    const frames = new FrameReader(Math.max(4096, limits.messageBytes * 4));
    let isClosed = false;
    // The stream is the client's to open, so nothing can be written before its first bytes have come.
    let link: DatagramLink | undefined;
    let datagrams: WebTransportSessionListener | undefined;
    const close = (): void => {
      if (isClosed) return;
      isClosed = true;
      cancelTimeout();
      session.close();
      queueMicrotask(() => link?.closed(clock.now()));
    };
    const cancelTimeout = clock.setTimer(limits.handshakeMs, close);
    const stream: Link = {
      send: (message) => void (isClosed || session.write(encodeFrame(message))),
      close,
      get bufferedBytes() {
        return session.bufferedBytes;
      },
    };
    return {
      datagram: (bytes) => datagrams?.datagram(bytes),
      chunk: (bytes) => {
        cancelTimeout();
        link ??= new DatagramLink(stream, { clock, limits, accept });
        datagrams ??= link.attach({ sendDatagram: session.sendDatagram, close: () => {} });
        link.guard(() => {
          for (const message of frames.read(bytes)) link?.receive(message, clock.now());
        });
      },
      closed: close,
    };
  }
}
