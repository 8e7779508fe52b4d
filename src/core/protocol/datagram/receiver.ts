import { malformed } from "../../codec/byte-reader.ts";
import { ByteWriter } from "../../codec/byte-writer.ts";
import {
  MAX_PACKET_SEGMENTS,
  type Receipt,
  type Segment,
  segmentCount,
  WINDOW_SEGMENTS,
} from "./datagram.ts";

/** Loss is averaged over about this many datagrams. */
const LOSS_MEMORY = 256;
/** One lost datagram keeps the average above this for some 500 more. */
const CLEAN_LOSS = 0.0005;
/** Enough copies are asked for that all are lost only this often. */
const RESIDUAL_LOSS = 0.0001;
const MAX_COPIES = 6;
/** A sender that is asked for more takes the path for congested and cuts its copies short, which lateness is no reason for. */
const MAX_COPIES_FOR_LATENESS = 3;

/** Merges what arrives by datagram and by stream into packets: each once, and in order. */
export class Receiver {
  /** The first segment of the next packet. */
  #start = 0;
  /** The segments from `#start` on that have come with no gap. */
  #parts: Uint8Array[] = [];
  /** Segments beyond a gap. */
  readonly #held = new Map<number, Segment>();
  #streamPosition = 0;
  #nextSerial: number | undefined;
  #loss = 0;
  /** The share of datagrams that were counted as lost, and came after all. */
  #lateness = 0;

  get hasGap(): boolean {
    return this.#held.size > 0;
  }

  get receipt(): Receipt {
    const copies = Math.max(
      copiesFor(this.#loss - this.#lateness),
      Math.min(MAX_COPIES_FOR_LATENESS, copiesFor(this.#loss)),
    );
    return { ack: this.ack, held: [...this.#held.keys()], copies };
  }

  /** The first segment that it lacks. */
  get ack(): number {
    return this.#start + this.#parts.length;
  }

  /** A datagram that was overtaken counts as lost, since a copy hides its lateness just as well. */
  countDatagram(serial: number): void {
    const missed = (serial - (this.#nextSerial ?? serial)) & 0xff;
    if (missed >= 128) {
      // The very last one again is a duplicate.
      if (missed < 255) this.#lateness += 1 / LOSS_MEMORY;
      return;
    }
    this.#lateness -= (this.#lateness * (missed + 1)) / LOSS_MEMORY;
    this.#nextSerial = (serial + 1) & 0xff;
    this.#loss += (missed - this.#loss * (missed + 1)) / LOSS_MEMORY;
  }

  /** Returns the packets that are now whole. */
  takeSegments(segments: readonly Segment[]): Uint8Array[] {
    const ack = this.ack;
    for (const segment of segments) {
      if (segment.number >= ack + WINDOW_SEGMENTS) throw malformed("a segment beyond the window");
      if (segment.number >= ack) this.#held.set(segment.number, segment);
    }
    return this.#assemble([]);
  }

  /** The stream goes on from this number. It may skip only what has been acknowledged, so it leaves no gap. */
  seek(position: number): void {
    if (position < this.#streamPosition || position > this.#start)
      throw malformed("a stream position out of order");
    this.#streamPosition = position;
  }

  /** Takes the stream's next packet, and returns those that are now whole. */
  takePacket(packet: Uint8Array): Uint8Array[] {
    this.#streamPosition += segmentCount(packet);
    if (this.#streamPosition <= this.#start) return [];
    this.#start = this.#streamPosition;
    this.#parts = [];
    for (const number of this.#held.keys()) if (number < this.#start) this.#held.delete(number);
    return this.#assemble([packet]);
  }

  #assemble(packets: Uint8Array[]): Uint8Array[] {
    for (let next = this.#held.get(this.ack); next; next = this.#held.get(this.ack)) {
      this.#held.delete(next.number);
      if (this.#parts.push(next.bytes) > MAX_PACKET_SEGMENTS)
        throw malformed("a packet of too many segments");
      if (next.continues) continue;
      packets.push(this.#parts.length === 1 ? next.bytes : join(this.#parts));
      this.#start = this.ack;
      this.#parts = [];
    }
    return packets;
  }
}

function copiesFor(loss: number): number {
  if (loss < CLEAN_LOSS) return 1;
  return Math.min(MAX_COPIES, Math.ceil(Math.log(RESIDUAL_LOSS) / Math.log(Math.min(loss, 0.5))));
}

function join(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new ByteWriter(parts.length * parts[0].length);
  for (const part of parts) whole.raw(part);
  return whole.take();
}
