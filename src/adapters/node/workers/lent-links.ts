import type { Socket } from "node:net";
import { BURST_SECONDS, type Limits } from "../../../core/protocol/limits.ts";
import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import { Refusal } from "../../../core/protocol/refusal.ts";
import { TokenBucket } from "../../../core/protocol/token-bucket.ts";
import { refuse } from "../../../host/channel.ts";
import type { DatagramPath } from "../../../host/datagram-link.ts";
import type { Clock } from "../../../runtime/clock.ts";
import type { DatagramTarget } from "../web-transport/gateway.ts";
import type { FromWorker, ToWorker } from "./messages.ts";
import type { PassableSocket } from "./passable-socket.ts";

const BACKLOG_POLL_MS = 50;
/** What a packet costs to hold, beside its bytes. */
const PACKET_BYTES = 64;

interface Lent {
  readonly link: Link;
  readonly socket: PassableSocket | undefined;
  isAttached: boolean;
  /** The backlog that the worker knows of. */
  toldBytes: number;
  path?: DatagramPath;
}

type Post = (message: ToWorker, socket?: Socket) => void;

/** The main process's end of the links that one worker has. Each is relayed, unless its socket can be passed. */
export class LentLinks {
  readonly #links = new Map<number, Lent>();
  /** Sockets go one at a time, as Node holds every other message back until one has arrived. The first is on its way. */
  readonly #passing = new Set<number>();
  readonly #post: Post;
  readonly #clock: Clock;
  readonly #limits: Limits;

  constructor(post: Post, clock: Clock, limits: Limits) {
    this.#post = post;
    this.#clock = clock;
    this.#limits = limits;
  }

  lend(id: number, link: Link, socket: PassableSocket | undefined): void {
    this.#links.set(id, { link, socket, isAttached: false, toldBytes: 0 });
  }

  /** A call has been answered. If it lent a link that no room took, that is the caller's again. */
  answered(id: number): void {
    if (this.#links.get(id)?.isAttached === false) this.#links.delete(id);
  }

  /** A room has taken a link. */
  attached(id: number): LinkListener {
    const lent = this.#links.get(id) as Lent;
    lent.isAttached = true;
    // Not before the handshake has handed over what came in the meantime.
    if (lent.socket) setImmediate(() => this.#passing.add(id).size === 1 && this.#passNext());
    const { bytesPerSecond, messagesPerSecond, messageBytes } = this.#limits;
    // Well over what the room allows, and only so that nothing piles up here while the worker is stalled.
    const perSecond = 2 * (bytesPerSecond + messagesPerSecond * PACKET_BYTES);
    const allowance = new TokenBucket(perSecond, perSecond * BURST_SECONDS + messageBytes, this.#clock.now());
    return {
      receive: (packet, nowMs) => {
        if (allowance.take(packet.length + PACKET_BYTES, nowMs))
          this.#post(["receive", id, new Uint8Array(packet)]);
        else
          refuse(
            lent.link,
            new Refusal("rate-limit", "This client sent far more than limits.bytesPerSecond."),
          );
      },
      closed: () => {
        if (this.#links.delete(id)) this.#post(["closed", id]);
      },
    };
  }

  hear([kind, id, bytes]: Extract<FromWorker, readonly [string, number, Uint8Array?]>): void {
    if (kind === "passed") {
      this.#passing.delete(id);
      this.#passNext();
    }
    const lent = this.#links.get(id);
    if (!lent) return;
    if (kind === "send") {
      lent.link.send(bytes);
      if (lent.toldBytes === 0) this.#tellBacklog(id, lent);
    } else if (kind === "datagram") lent.path?.sendDatagram(bytes);
    else if (kind === "close") lent.link.close();
    else if (kind === "passed") lent.socket?.release();
    else if (kind === "ask") lent.socket?.ask();
    else if (kind === "closed") this.#end(id, lent);
  }

  /** The worker is gone, so each client must come again. */
  abandon(refusal: Refusal): void {
    for (const [id, lent] of this.#links) {
      if (lent.socket?.successor) this.#end(id, lent);
      else if (lent.isAttached) refuse(lent.link, refusal);
    }
    this.#links.clear();
  }

  #end(id: number, { socket, path }: Lent): void {
    this.#links.delete(id);
    path?.close();
    socket?.end(this.#clock.now());
  }

  #passNext(): void {
    for (const id of this.#passing) {
      const lent = this.#links.get(id);
      const socket = lent?.socket?.pass(this.#successorOf(id, lent));
      if (socket) this.#post(["adopt", id], socket);
      // Twice, since Node drops a message together with its socket if the worker has no descriptor to spare.
      this.#post([socket ? "adopt" : "relay", id]);
      if (socket) return;
      this.#passing.delete(id);
    }
  }

  /** QUIC stays in this process, so the datagrams of a passed socket's link are relayed. */
  #successorOf(id: number, lent: Lent): DatagramTarget {
    return {
      signal: (message) => this.#post(["signal", id, message]),
      attach: (path) => {
        if (!this.#links.has(id)) return undefined;
        lent.path?.close();
        lent.path = path;
        this.#post(["path", id]);
        const closed = (): void => {
          path.close();
          if (lent.path === path) this.#post(["pathClosed", id]);
        };
        return { datagram: (bytes) => this.#post(["datagram", id, bytes]), chunk: closed, closed };
      },
    };
  }

  /** The room holds updates back from a client that is behind, so it must hear of a backlog, and of its end. */
  #tellBacklog(id: number, lent: Lent): void {
    const bytes = this.#links.has(id) ? lent.link.bufferedBytes : 0;
    if (bytes !== lent.toldBytes) this.#post(["buffered", id, bytes]);
    lent.toldBytes = bytes;
    if (bytes > 0) this.#clock.setTimer(BACKLOG_POLL_MS, () => this.#tellBacklog(id, lent));
  }
}
