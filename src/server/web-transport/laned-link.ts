import type { CarrierListener } from "../../client/transport/carrier.ts";
import { TickworkError } from "../../errors.ts";
import { Lane } from "../../protocol/datagram/lane.ts";
import { ASK, POSITION } from "../../protocol/datagram/signals.ts";
import { BURST_SECONDS, type Limits } from "../../protocol/limits.ts";
import type { Link, LinkListener } from "../../protocol/link.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { TokenBucket } from "../../protocol/token-bucket.ts";
import { refuse } from "../../sync/host/channel.ts";
import type { Clock } from "../clock.ts";
import type { RemoteSession } from "./thread.ts";

/** An honest client asks once a second at the most. */
const ASK_COST = 100;

type DatagramPath = Pick<RemoteSession, "sendDatagram" | "close">;

export interface LanedLinkParts {
  readonly clock: Clock;
  readonly limits: Limits;
  readonly accept: (link: Link) => LinkListener;
  /** The client wants an offer. */
  readonly asked?: (link: LanedLink) => void;
}

/** The server's end of a link that datagrams may join. Until a client starts a lane, it only passes packets on. */
export class LanedLink implements Link, LinkListener {
  readonly #stream: Link;
  /** Without `accept`, which would keep the request's headers alive. */
  readonly #parts: Omit<LanedLinkParts, "accept">;
  readonly #listener: LinkListener;
  #lane: Lane | undefined;
  #path: DatagramPath | undefined;
  /** The host counts packets, and never sees these. */
  #signals: TokenBucket | undefined;
  #isClosed = false;

  constructor(stream: Link, { accept, ...parts }: LanedLinkParts) {
    this.#stream = stream;
    this.#parts = parts;
    this.#listener = accept(this);
  }

  /** The lane holds nothing back: what datagrams do not deliver in time joins the stream's queue. */
  get bufferedBytes(): number {
    return this.#stream.bufferedBytes;
  }

  send(packet: Uint8Array): void {
    (this.#lane ?? this.#stream).send(packet);
  }

  /** Sends a signal, which takes no number in the lane. */
  signal(message: Uint8Array): void {
    if (!this.#isClosed) this.#stream.send(message);
  }

  close(): void {
    this.#stop();
    this.#stream.close();
  }

  /** Takes a message from the stream. */
  receive(message: Uint8Array, nowMs: number): void {
    if (this.#isClosed) return;
    const [kind] = message;
    if (kind !== ASK && kind !== POSITION && !this.#lane) {
      this.#listener.receive(message, nowMs);
      return;
    }
    this.guard(() => {
      if (kind === ASK || kind === POSITION) this.#countSignal(kind === ASK ? ASK_COST : 1, nowMs);
      if (kind === ASK) this.#parts.asked?.(this);
      else this.#startLane().receiveStream(message);
    });
  }

  closed(nowMs: number): void {
    this.#stop();
    this.#listener.closed(nowMs);
  }

  /** Sends datagrams by this path from now on, in place of any other. */
  attach(path: DatagramPath): CarrierListener | undefined {
    if (this.#isClosed) return undefined;
    const lane = this.#startLane();
    this.#path?.close();
    this.#path = path;
    lane.attach(path.sendDatagram);
    const detach = (): void => {
      path.close();
      lane.detach();
    };
    return {
      datagram: (bytes) => this.guard(() => lane.receiveDatagram(bytes)),
      chunk: detach,
      closed: detach,
    };
  }

  /** Turns what is wrong with a client's bytes into its refusal. */
  guard(read: () => void): void {
    try {
      read();
    } catch (thrown) {
      if (!(thrown instanceof TickworkError)) throw thrown;
      refuse(this, thrown);
    }
  }

  #startLane(): Lane {
    const { clock } = this.#parts;
    this.#lane ??= new Lane(clock, {
      sendStream: (message) => this.#stream.send(message),
      deliver: (packet) => this.#listener.receive(packet, clock.now()),
    });
    return this.#lane;
  }

  #countSignal(cost: number, nowMs: number): void {
    const perSecond = this.#parts.limits.messagesPerSecond + ASK_COST;
    this.#signals ??= new TokenBucket(perSecond, perSecond * BURST_SECONDS, nowMs);
    if (!this.#signals.take(cost, nowMs))
      throw new Refusal("rate-limit", "This client sent too many messages about its link.");
  }

  #stop(): void {
    this.#isClosed = true;
    this.#lane?.close();
    this.#path?.close();
    this.#path = undefined;
  }
}
