import { malformed } from "../../core/codec/byte-reader.ts";
import { TickworkError } from "../../core/errors.ts";
import { decodeClientMessage, type Hello } from "../../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { type Control, encodeServerPacket } from "../../core/protocol/server-packet.ts";
import { TokenBucket } from "../../core/protocol/token-bucket.ts";
import { dismiss, refuse } from "../../host/channel.ts";
import type { Clock } from "../clock.ts";

const MOST_EARLY_PACKETS = 256;
/** A hello is copied to other processes, and some thousands of levels would overflow the stack. */
export const MOST_DEPTH = 256;

/** A link from its opening until it is in a room, sent elsewhere, refused or closed. After that its calls do nothing. */
export class Handshake implements LinkListener {
  readonly link: Link;
  heardAtMs: number;
  /** When it was last told how its wait is going. */
  toldAtMs = Number.NEGATIVE_INFINITY;
  /** Called when the link is gone, whether or not it got into a room. */
  onClosed: ((nowMs: number) => void) | undefined;
  readonly #clock: Clock;
  /** Until the hello has come. */
  #onHello: ((hello: Hello, handshake: Handshake) => void) | undefined;
  #chatter: TokenBucket | undefined;
  readonly #ending = new AbortController();
  #cancelTimeout: (() => void) | undefined;
  #admitted: LinkListener | undefined;
  #isRelayed = false;
  /** While a room is being asked: what has come meanwhile, as it may have welcomed the client already. */
  #early: Uint8Array[] | undefined;

  constructor(
    link: Link,
    clock: Clock,
    timeoutMs: number,
    onHello: (hello: Hello, handshake: Handshake) => void,
  ) {
    this.link = link;
    this.heardAtMs = clock.now();
    this.#clock = clock;
    this.#onHello = onHello;
    this.#cancelTimeout = clock.setTimer(timeoutMs, () =>
      this.refuse(
        this.#onHello
          ? new Refusal("handshake-timeout", `No hello came within ${timeoutMs} ms.`)
          : new Refusal("unavailable", `The server could not admit this client within ${timeoutMs} ms.`, 250),
      ),
    );
  }

  /** Aborts when the handshake is over, however it ends. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  get hasEntered(): boolean {
    return this.#admitted !== undefined && !this.#isRelayed;
  }

  /** Lifts the handshake's time limit, for a client that is waiting on purpose. */
  linger(): void {
    this.#cancelTimeout?.();
    this.heardAtMs = this.#clock.now();
  }

  /** The client answers with a pong. */
  tell(waiting: Control["waiting"]): void {
    if (this.signal.aborted) return;
    this.toldAtMs = this.#clock.now();
    for (const part of encodeServerPacket({ control: { waiting } })) this.link.send(part);
  }

  /** Hands the link to a room, and says whether the handshake is over. If `attach` throws or gives nothing, it goes on. */
  async enter(attach: (link: Link) => Promise<LinkListener | undefined>): Promise<boolean> {
    if (this.signal.aborted) return true;
    const early: Uint8Array[] = [];
    this.#early = early;
    try {
      const listener = await attach(this.link);
      if (listener && this.#end()) this.#admitted = listener;
      else listener?.closed(this.#clock.now());
      return this.signal.aborted;
    } finally {
      this.#early = undefined;
      for (const packet of early) this.receive(packet, this.#clock.now());
    }
  }

  /** Hands the link to another node, which has yet to admit it. */
  async relay(open: (link: Link) => Promise<LinkListener>): Promise<void> {
    this.#isRelayed = true;
    await this.enter(open);
  }

  redirect(redirect: Control["redirect"]): void {
    if (this.#end()) dismiss(this.link, { redirect });
  }

  refuse(refusal: TickworkError): void {
    if (this.#end()) refuse(this.link, refusal);
  }

  receive(packet: Uint8Array, nowMs: number): void {
    if (this.#admitted) {
      this.#admitted.receive(packet, nowMs);
      return;
    }
    if (this.signal.aborted) return;
    if (this.#early) {
      if (this.#early.push(packet) > MOST_EARLY_PACKETS)
        this.refuse(new Refusal("unavailable", "The room was slow to take this client.", 0));
      return;
    }
    try {
      this.#hear(packet, nowMs);
    } catch (error) {
      if (!(error instanceof TickworkError)) throw error;
      this.refuse(error);
    }
  }

  closed(nowMs: number): void {
    this.#end();
    this.onClosed?.(nowMs);
    this.#admitted?.closed(nowMs);
  }

  #hear(packet: Uint8Array, nowMs: number): void {
    const message = decodeClientMessage(packet);
    this.heardAtMs = nowMs;
    const onHello = this.#onHello;
    if (onHello) {
      if (message.kind !== "hello") throw malformed("a first message that is no hello");
      if (isDeeperThan(message.hello, MOST_DEPTH))
        throw malformed(`a hello nested more than ${MOST_DEPTH} deep`);
      this.#onHello = undefined;
      onHello(message.hello, this);
    } else if (message.kind === "leave") {
      this.#end();
      this.link.close();
    } else {
      this.#chatter ??= new TokenBucket(5, 10, nowMs);
      if (message.kind !== "pong" || !this.#chatter.take(1, nowMs))
        throw malformed("a message before the welcome");
    }
  }

  /** Says whether it was still going on. */
  #end(): boolean {
    if (this.signal.aborted) return false;
    this.#cancelTimeout?.();
    this.#cancelTimeout = undefined;
    // With no reason given, each abort would make an exception and its stack.
    this.#ending.abort(null);
    return true;
  }
}

export function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((part) => isDeeperThan(part, depth - 1));
}
