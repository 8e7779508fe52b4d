import { TickworkError } from "../core/errors.ts";
import { type ChannelClock, ReliableChannel } from "../core/protocol/datagram/reliable-channel.ts";
import type { WebTransportSessionListener } from "../core/protocol/datagram/signals.ts";
import { ASK, POSITION } from "../core/protocol/datagram/signals.ts";
import { BURST_SECONDS, type Limits } from "../core/protocol/limits.ts";
import type { Link, LinkListener } from "../core/protocol/link.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import { TokenBucket } from "../core/protocol/token-bucket.ts";
import { refuse } from "./channel.ts";

/** An honest client asks once a second at the most. */
const ASK_COST = 100;

export interface DatagramPath {
  sendDatagram(bytes: Uint8Array): void;
  close(): void;
}

export interface DatagramLinkParts {
  readonly clock: ChannelClock;
  readonly limits: Limits;
  readonly accept: (link: Link) => LinkListener;
  /** The client wants an offer. */
  readonly asked?: (link: DatagramLink) => void;
}

/** The server's end of a link that datagrams may join. Until a client starts a channel, it only passes packets on. */
export class DatagramLink implements Link, LinkListener {
  readonly #stream: Link;
  /** Without `accept`, which would keep the request's headers alive. */
  readonly #parts: Omit<DatagramLinkParts, "accept">;
  readonly #listener: LinkListener;
  #channel: ReliableChannel | undefined;
  #path: DatagramPath | undefined;
  /** The host counts packets, and never sees these. */
  #signals: TokenBucket | undefined;
  #isClosed = false;

  constructor(stream: Link, { accept, ...parts }: DatagramLinkParts) {
    this.#stream = stream;
    this.#parts = parts;
    this.#listener = accept(this);
  }

  /** The channel holds nothing back: what datagrams do not deliver in time joins the stream's queue. */
  get bufferedBytes(): number {
    return this.#stream.bufferedBytes;
  }

  /** Whether it is open, and keeps no state of its own that another process would need. */
  get isPlainStream(): boolean {
    return !this.#isClosed && !this.#channel;
  }

  get copiesPackets(): boolean {
    return !this.#channel && this.#stream.copiesPackets === true;
  }

  send(packet: Uint8Array): void {
    (this.#channel ?? this.#stream).send(packet);
  }

  /** Sends a signal, which takes no number in the channel. */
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
    const kind = message[0];
    if (kind !== ASK && kind !== POSITION && !this.#channel) {
      this.#listener.receive(message, nowMs);
      return;
    }
    this.guard(() => {
      if (kind === ASK || kind === POSITION) this.#countSignal(kind === ASK ? ASK_COST : 1, nowMs);
      if (kind === ASK) this.#parts.asked?.(this);
      else this.#startChannel().receiveStream(message);
    });
  }

  closed(nowMs: number): void {
    this.#stop();
    this.#listener.closed(nowMs);
  }

  /** Sends datagrams by this path from now on, in place of any other. */
  attach(path: DatagramPath): WebTransportSessionListener | undefined {
    if (this.#isClosed) return undefined;
    const channel = this.#startChannel();
    this.#path?.close();
    this.#path = path;
    channel.attach(path.sendDatagram);
    const detach = (): void => {
      path.close();
      channel.detach();
    };
    return {
      datagram: (bytes) => this.guard(() => channel.receiveDatagram(bytes)),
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

  #startChannel(): ReliableChannel {
    const { clock } = this.#parts;
    this.#channel ??= new ReliableChannel(clock, {
      isServer: true,
      sendStream: (message) => this.#stream.send(message),
      deliver: (packet) => this.#listener.receive(packet, clock.now()),
    });
    return this.#channel;
  }

  #countSignal(cost: number, nowMs: number): void {
    const perSecond = this.#parts.limits.messagesPerSecond + ASK_COST;
    this.#signals ??= new TokenBucket(perSecond, perSecond * BURST_SECONDS, nowMs);
    if (!this.#signals.take(cost, nowMs))
      throw new Refusal("rate-limit", "This client sent too many messages about its link.");
  }

  #stop(): void {
    this.#isClosed = true;
    this.#channel?.close();
    this.#path?.close();
    this.#path = undefined;
  }
}
