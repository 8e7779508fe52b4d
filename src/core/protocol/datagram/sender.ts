import { malformed } from "../../codec/byte-reader.ts";
import {
  MAX_PACKET_SEGMENTS,
  MAX_PARITY_SEGMENTS,
  PAYLOAD_BYTES,
  type Parity,
  type Receipt,
  SEGMENT_BYTES,
  SEGMENT_HEADER_BYTES,
  type Segment,
  segmentCount,
  WINDOW_SEGMENTS,
} from "./datagram.ts";
import { parityOf } from "./parity.ts";
import { QueueGauge } from "./queue-gauge.ts";

/** The longest that a receiver waits for a datagram of its own to carry an ack. */
export const ACK_DELAY_MS = 50;
/** Datagrams closer together than this may share one UDP packet, and so one fate. */
const SAME_BURST_MS = 4;
/** How long a copy waits for a ride before it takes a datagram of its own, on a clean path and a lossy one. */
const CLEAN_REPEAT_MS = 60;
const LOSSY_REPEAT_MS = 25;
/** How many datagrams of nothing but copies may go with each packet, on a lossy path. */
const SPARE_DATAGRAMS = 2;
/** Copies of a packet larger than this would crowd the path, so its segments go again only when lost. */
const MAX_COPIED_SEGMENTS = 2;
const MAX_RESENDS = 4;
/**
 * No copy is made while this many bytes are unacknowledged, by the copies that the peer wants. QUIC's congestion
 * window shrinks as loss grows, and copies that overfill it would delay the very packets that they are to speed.
 */
const COPY_BUDGET_BYTES = [32_000, 8000, 5000, 3000];
/** On a lossy path, segments that get no copy get a parity for each so many, by the copies that the peer wants. */
const SEGMENTS_PER_PARITY = [Number.POSITIVE_INFINITY, 12, 6, 3];
/** However few they are, they wait no longer for it than this: at 60 ticks a second, every second tick has one. */
const PARITY_INTERVAL_MS = 25;
/** A parity leaves out older segments, which are about to be sent again if they were lost. */
const PARITY_REACH_MS = 90;

/** A segment that has not been acknowledged. */
interface Flight extends Segment {
  readonly whole: Numbered;
  readonly firstSentAtMs: number;
  sentAtMs: number;
  /** New or lost: it goes at once, and needs no ride. */
  isUrgent: boolean;
  copiesLeft: number;
  /** In all its copies so far. */
  sentBytes: number;
  resends: number;
  /** The peer has it, beyond a gap or in a packet that is not yet whole. */
  hasArrived: boolean;
}

/** A packet, and the numbers that it takes. */
export interface Numbered {
  readonly number: number;
  /** The number after its last segment. */
  readonly end: number;
  readonly packet: Uint8Array;
}

/** Numbers packets, and decides which segments each datagram carries. */
export class Sender {
  #nextNumber = 0;
  #ack = 0;
  #copies = 1;
  #flights: Flight[] = [];
  #sentAtMs = 0;
  /** With the peer's ack delay in it. */
  #rttMs = 200;
  readonly #sendsParity: boolean;
  readonly #queue = new QueueGauge();
  /** How many segments have gone with no copy since the last parity. */
  #uncovered = 0;
  #paritySentAtMs = Number.NEGATIVE_INFINITY;
  #parityRow = 0;

  constructor(sendsParity: boolean) {
    this.#sendsParity = sendsParity;
  }

  /** When the oldest segment will have been out so long that the path must be dead or choked. */
  get stallsAtMs(): number {
    const oldest = this.#flights.find((flight) => !flight.hasArrived);
    return oldest ? oldest.firstSentAtMs + Math.min(1000, 3 * this.#rttMs + 250) : Number.POSITIVE_INFINITY;
  }

  /** When there will be something to send, if no packet comes first. */
  get dueAtMs(): number {
    const parityAtMs = this.#uncovered > 0 ? this.#sentAtMs + PARITY_INTERVAL_MS : Number.POSITIVE_INFINITY;
    return Math.min(parityAtMs, this.#packDueAtMs);
  }

  get #packDueAtMs(): number {
    let waitMs = Number.POSITIVE_INFINITY;
    for (const { hasArrived, copiesLeft, resends } of this.#flights) {
      if (hasArrived) continue;
      if (copiesLeft > 0) return this.#sentAtMs + this.#repeatMs;
      if (resends < MAX_RESENDS) waitMs = this.#resendMs;
    }
    return this.#sentAtMs + waitMs;
  }

  get #repeatMs(): number {
    return this.#copies > 1 ? LOSSY_REPEAT_MS : CLEAN_REPEAT_MS;
  }

  get #resendMs(): number {
    return this.#rttMs + ACK_DELAY_MS;
  }

  /** Whether a packet is small enough for datagrams, and the window has room. */
  fits(packet: Uint8Array): boolean {
    const count = segmentCount(packet);
    return count <= MAX_PACKET_SEGMENTS && this.#nextNumber + count <= this.#ack + WINDOW_SEGMENTS;
  }

  /** Queues a packet that fits, for the next `pack`. */
  add(packet: Uint8Array, nowMs: number): void {
    const whole = this.number(packet);
    const count = whole.end - whole.number;
    if (count > MAX_COPIED_SEGMENTS) this.#uncovered += count;
    for (let index = 0; index < count; index++) {
      this.#flights.push({
        number: whole.number + index,
        bytes: count === 1 ? packet : packet.subarray(index * SEGMENT_BYTES, (index + 1) * SEGMENT_BYTES),
        continues: index < count - 1,
        whole,
        firstSentAtMs: nowMs,
        sentAtMs: nowMs,
        isUrgent: true,
        copiesLeft: count <= MAX_COPIED_SEGMENTS ? Math.max(2, this.#copies) : 1,
        sentBytes: 0,
        resends: 0,
        hasArrived: false,
      });
    }
  }

  /** Numbers a packet, and no more: enough for one that takes the stream. */
  number(packet: Uint8Array): Numbered {
    const number = this.#nextNumber;
    this.#nextNumber += segmentCount(packet);
    return { number, end: this.#nextNumber, packet };
  }

  /** Gives up every packet that is in flight, for the stream to carry. */
  recall(): Numbered[] {
    return this.#flights
      .splice(0)
      .filter((flight) => !flight.continues)
      .map((flight) => flight.whole);
  }

  acknowledge({ ack, held, copies }: Receipt, nowMs: number): void {
    if (Math.max(ack - 1, held.at(-1) ?? -1) >= this.#nextNumber)
      throw malformed("an ack of what was never sent");
    if (ack < this.#ack) return;
    this.#ack = ack;
    this.#copies = Math.max(1, copies);
    let newest: Flight | undefined;
    for (const flight of this.#flights) {
      if (flight.hasArrived || (flight.number >= ack && !held.includes(flight.number))) continue;
      flight.hasArrived = true;
      newest = flight;
    }
    this.#flights = this.#flights.filter(({ whole }) => whole.end > ack);
    if (!newest) return;
    if (newest.resends === 0) {
      this.#rttMs += (nowMs - newest.firstSentAtMs - this.#rttMs) / 8;
      this.#queue.observe(this.#rttMs, nowMs);
    }
    // A later segment has arrived, though it left no sooner than the last copy of these.
    for (const flight of this.#flights)
      if (flight.number < newest.number && flight.sentAtMs <= newest.firstSentAtMs) this.#resend(flight);
  }

  /** The segments of each datagram that should go now. */
  pack(nowMs: number): Segment[][] {
    // After a lone packet no later one will show its loss.
    if (nowMs >= this.#sentAtMs + this.#resendMs && !this.#flights.some(isWaiting))
      for (const flight of this.#flights) this.#resend(flight);
    const loads: { flights: Flight[]; room: number }[] = [];
    let budgetBytes = COPY_BUDGET_BYTES[Math.min(this.#copies, COPY_BUDGET_BYTES.length) - 1];
    for (const flight of this.#flights) if (!flight.hasArrived) budgetBytes -= flight.sentBytes;
    const board = (flight: Flight, mostLoads: number): void => {
      const size = flight.bytes.length + SEGMENT_HEADER_BYTES;
      let load = loads.find(({ room }) => room >= size);
      if (!load) {
        if (loads.length >= mostLoads) return;
        load = { flights: [], room: PAYLOAD_BYTES };
        loads.push(load);
      }
      load.flights.push(flight);
      load.room -= size;
      flight.isUrgent = false;
      flight.copiesLeft--;
      flight.sentBytes += size;
      budgetBytes -= size;
      flight.sentAtMs = this.#sentAtMs = nowMs;
    };
    const isOverdue = nowMs >= this.#sentAtMs + this.#repeatMs;
    const waiting = this.#flights.filter(isWaiting);
    for (const flight of waiting) if (flight.isUrgent) board(flight, Number.POSITIVE_INFINITY);
    if (loads.length === 0 && !isOverdue) return [];
    const mostLoads = Math.max(1, loads.length + (this.#copies > 1 ? SPARE_DATAGRAMS : 0));
    // Newest first: they have had the fewest chances.
    for (const flight of waiting.reverse()) {
      if (nowMs - flight.sentAtMs < SAME_BURST_MS) continue;
      if (flight.bytes.length <= budgetBytes) board(flight, mostLoads);
      else this.#forgoCopies(flight);
    }
    return loads.map(({ flights }) => flights.sort((a, b) => a.number - b.number));
  }

  /** The parities that should go now. Call it after `pack`. */
  parities(nowMs: number): Parity[] {
    // Where QUIC's window is what holds packets up, a parity would only add to the queue.
    if (!this.#sendsParity || this.#copies === 1 || !this.#queue.hasRoom(nowMs)) this.#uncovered = 0;
    if (this.#uncovered === 0) return [];
    const share = SEGMENTS_PER_PARITY[Math.min(this.#copies, SEGMENTS_PER_PARITY.length) - 1];
    const isOverdue = nowMs >= this.#paritySentAtMs + PARITY_INTERVAL_MS;
    const count = Math.max(Math.floor(this.#uncovered / share), Number(isOverdue));
    if (count === 0) return [];
    this.#uncovered = Math.max(0, this.#uncovered - count * share);
    this.#paritySentAtMs = nowMs;
    const recent = this.#flights.slice(-MAX_PARITY_SEGMENTS);
    const first = recent.findIndex(
      ({ hasArrived, firstSentAtMs }) => !hasArrived && nowMs - firstSentAtMs <= PARITY_REACH_MS,
    );
    if (first < 0) return [];
    return Array.from({ length: count }, () => parityOf(recent.slice(first), this.#parityRow++ % 128));
  }

  #forgoCopies(flight: Flight): void {
    flight.copiesLeft = 0;
    if (flight.sentAtMs === flight.firstSentAtMs) this.#uncovered++;
  }

  #resend(flight: Flight): void {
    if (flight.hasArrived || flight.isUrgent || flight.resends >= MAX_RESENDS) return;
    flight.resends++;
    flight.isUrgent = true;
    flight.copiesLeft = 2;
  }
}

function isWaiting({ hasArrived, copiesLeft }: Flight): boolean {
  return !hasArrived && copiesLeft > 0;
}
