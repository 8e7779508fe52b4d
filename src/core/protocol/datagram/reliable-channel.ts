import { ByteReader, malformed } from "../../codec/byte-reader.ts";
import { ByteWriter } from "../../codec/byte-writer.ts";
import { decodeDatagram, encodeDatagram, type Parity, type Segment } from "./datagram.ts";
import { ParityDecoder } from "./parity.ts";
import { PathHealth } from "./path-health.ts";
import { Receiver } from "./receiver.ts";
import { ACK_DELAY_MS, type Numbered, Sender } from "./sender.ts";
import { POSITION } from "./signals.ts";

/** A stall is believed only on a second look: after this thread was blocked, acks wait right behind the timer. */
const SECOND_LOOK_MS = 30;
/** While datagrams carry everything, a proxy would take the stream for idle and close it. */
const STREAM_KEEPALIVE_MS = 15_000;
const NEVER = Number.POSITIVE_INFINITY;

export interface ChannelClock {
  now(): number;
  /** Returns the function that cancels. */
  setTimer(delayMs: number, run: () => void): () => void;
}

export interface ChannelOwner {
  /** A server sends parities and takes none, so that no client can have it solve equations. */
  readonly isServer?: boolean;
  /** Puts a message on the reliable, ordered stream. */
  sendStream(message: Uint8Array): void;
  /** The peer's packets: each once, and in order. */
  deliver(packet: Uint8Array): void;
  /** The peer's datagrams had been coming, and have stopped. */
  silent?(): void;
}

/** What a channel shows of itself. */
export interface ChannelStats {
  /** Whether packets go by datagram both ways. */
  readonly isUp: boolean;
  /** Bytes beyond those of the packets: headers, acks and copies. */
  readonly extraBytesIn: number;
  readonly extraBytesOut: number;
}

/**
 * One end of a reliable, ordered link that is made of a stream and, while they get through, datagrams.
 * Whatever datagrams fail to deliver in time goes by the stream, so losing them loses nothing.
 * It does no I/O, and what receives throws `"malformed"`.
 */
export class ReliableChannel implements ChannelStats {
  extraBytesIn = 0;
  extraBytesOut = 0;

  readonly #clock: ChannelClock;
  readonly #owner: ChannelOwner;
  readonly #sender: Sender;
  readonly #decoder: ParityDecoder | undefined;
  readonly #receiver = new Receiver();
  readonly #writer = new ByteWriter();
  #health = new PathHealth();
  #sendDatagram: ((datagram: Uint8Array) => void) | undefined;
  #timer: { readonly dueAtMs: number; readonly cancel: () => void } | undefined;
  /** Until the peer's first position, its packets have no numbers. */
  #hasPeerStarted = false;
  #isPeerUp = false;
  #isClosed = false;
  #owesAnswer = false;
  #ackDueAtMs = NEVER;
  #secondLookAtMs = NEVER;
  #serial = 0;
  #streamPosition = 0;
  #streamedAtMs = 0;

  constructor(clock: ChannelClock, owner: ChannelOwner) {
    this.#clock = clock;
    this.#owner = owner;
    this.#sender = new Sender(owner.isServer ?? false);
    this.#decoder = owner.isServer ? undefined : new ParityDecoder();
    this.#sendPosition(0);
  }

  get isUp(): boolean {
    return this.#health.isUp && this.#isPeerUp;
  }

  /** Starts on a path for datagrams, in place of any other. It is used once a probe has been answered. */
  attach(sendDatagram: (datagram: Uint8Array) => void): void {
    if (this.#isClosed) return;
    this.detach();
    this.#sendDatagram = sendDatagram;
    this.#advance();
  }

  /** Goes on by the stream alone. */
  detach(): void {
    this.#spill();
    this.#sendDatagram = undefined;
    this.#health = new PathHealth();
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  /** Puts all that is unacknowledged on the stream, so that closing the stream next loses nothing. */
  close(): void {
    this.detach();
    this.#isClosed = true;
  }

  send(packet: Uint8Array): void {
    if (this.#isClosed) return;
    this.extraBytesOut -= packet.length;
    if (this.#health.isUp && this.#sender.fits(packet)) {
      this.#sender.add(packet, this.#clock.now());
      this.#advance();
    } else {
      // The stream never runs ahead of a gap, so the peer need not hold large packets back.
      this.#spill();
      this.#stream(this.#sender.number(packet));
    }
  }

  receiveStream(message: Uint8Array): void {
    this.extraBytesIn += message.length;
    if (message[0] === POSITION) {
      this.#receiver.seek(new ByteReader(message.subarray(1)).uint());
      this.#hasPeerStarted = true;
      return;
    }
    if (this.#health.isUp) this.#oweAck(ACK_DELAY_MS);
    this.#deliver(this.#hasPeerStarted ? this.#receiver.takePacket(message) : [message]);
  }

  receiveDatagram(bytes: Uint8Array): void {
    if (!this.#sendDatagram || !this.#hasPeerStarted) return;
    const nowMs = this.#clock.now();
    const datagram = decodeDatagram(bytes);
    if (datagram.parity && !this.#decoder) throw malformed("a parity from a client");
    this.extraBytesIn += bytes.length;
    this.#isPeerUp = datagram.isUp;
    this.#owesAnswer ||= datagram.isProbe;
    const wasUp = this.#health.isUp;
    this.#health.heard(datagram.isAnswer, nowMs);
    if (this.#health.isUp && !wasUp) this.#oweAck(0);
    this.#receiver.countDatagram(datagram.serial);
    this.#sender.acknowledge(datagram, nowMs);
    const packets = this.#receiver.takeSegments(datagram.segments);
    const repaired = this.#decoder?.repair(datagram.segments, datagram.parity, this.#receiver.ack) ?? [];
    if (repaired.length > 0) packets.push(...this.#receiver.takeSegments(repaired));
    if (datagram.segments.length + repaired.length > 0)
      this.#oweAck(this.#receiver.hasGap ? 0 : ACK_DELAY_MS);
    this.#deliver(packets);
  }

  #deliver(packets: readonly Uint8Array[]): void {
    for (const packet of packets) {
      if (this.#isClosed) return;
      this.extraBytesIn -= packet.length;
      this.#owner.deliver(packet);
    }
    // Not left to the timer, which a hidden tab slows down.
    this.#advance();
  }

  #oweAck(withinMs: number): void {
    this.#ackDueAtMs = Math.min(this.#ackDueAtMs, this.#clock.now() + withinMs);
  }

  /** Does all that is due, and sets the timer for what is next. */
  #advance(): void {
    if (!this.#sendDatagram) return;
    const nowMs = this.#clock.now();
    const health = this.#health;
    const isProbe = nowMs >= health.probeDueAtMs;
    const isSilent = isProbe && health.probe(nowMs);
    if (this.#hasStalled(nowMs) || isSilent) {
      health.fail(nowMs);
      this.#spill();
    }
    const loads = this.#sender.pack(nowMs);
    if (loads.length === 0 && (isProbe || this.#owesAnswer || nowMs >= this.#ackDueAtMs)) loads.push([]);
    for (const segments of loads) this.#emit(segments, isProbe && segments === loads[0]);
    for (const parity of this.#sender.parities(nowMs)) this.#emit([], false, parity);
    if (nowMs - this.#streamedAtMs >= STREAM_KEEPALIVE_MS) this.#sendPosition(this.#streamPosition);
    const stallsAtMs = this.#secondLookAtMs === NEVER ? this.#sender.stallsAtMs : this.#secondLookAtMs;
    this.#wakeAt(Math.min(health.probeDueAtMs, this.#ackDueAtMs, this.#sender.dueAtMs, stallsAtMs), nowMs);
    if (isSilent) this.#owner.silent?.();
  }

  #hasStalled(nowMs: number): boolean {
    const isLate = nowMs >= this.#sender.stallsAtMs;
    this.#secondLookAtMs = isLate ? Math.min(this.#secondLookAtMs, nowMs + SECOND_LOOK_MS) : NEVER;
    return nowMs >= this.#secondLookAtMs;
  }

  #emit(segments: readonly Segment[], isProbe: boolean, parity?: Parity): void {
    const { ack, held, copies } = this.#receiver.receipt;
    const serial = this.#serial++ & 0xff;
    const { isUp } = this.#health;
    const datagram = encodeDatagram(
      { serial, isProbe, isAnswer: this.#owesAnswer, isUp, ack, held, copies, segments, parity },
      this.#writer,
    );
    this.#owesAnswer = false;
    this.#ackDueAtMs = NEVER;
    this.extraBytesOut += datagram.length;
    this.#sendDatagram?.(datagram);
  }

  #spill(): void {
    this.#secondLookAtMs = NEVER;
    for (const numbered of this.#sender.recall()) this.#stream(numbered);
  }

  #stream({ number, end, packet }: Numbered): void {
    if (number !== this.#streamPosition) this.#sendPosition(number);
    this.#streamPosition = end;
    this.#write(packet);
  }

  #sendPosition(number: number): void {
    this.#write(this.#writer.byte(POSITION).uint(number).take());
  }

  #write(message: Uint8Array): void {
    this.#streamedAtMs = this.#clock.now();
    this.extraBytesOut += message.length;
    this.#owner.sendStream(message);
  }

  /** A timer that is set too early is left alone: it is cheaper to wake for nothing than to move it each packet. */
  #wakeAt(dueAtMs: number, nowMs: number): void {
    if (this.#timer && this.#timer.dueAtMs <= dueAtMs) return;
    this.#timer?.cancel();
    const cancel = this.#clock.setTimer(Math.max(1, dueAtMs - nowMs), () => {
      this.#timer = undefined;
      this.#advance();
    });
    this.#timer = { dueAtMs, cancel };
  }
}
