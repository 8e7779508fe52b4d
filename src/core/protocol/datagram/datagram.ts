/*
 * Packets are cut into numbered segments, and a datagram is
 *
 *   byte    serial, counting datagrams modulo 256, from which the peer measures loss
 *   byte    0x80 probe, 0x40 answer, 0x20 the sender uses datagrams, 0x10 a bitmap follows,
 *           0x08 a parity follows, 0x07 copies wanted
 *   uint    ack: the first segment that the sender lacks
 *   bytes   the bitmap: bit i, lowest first, says that it holds segment ack + 1 + i
 *
 * and then segments in rising order, each a uint `length * 4 + skips * 2 + continues`, a uint count of
 * numbers skipped since the one before (or since 0) if `skips`, and its bytes. A parity takes their place: a uint
 * first segment, a byte count, a byte row, and the sum.
 */
import { ByteReader, malformed } from "../../codec/byte-reader.ts";
import { ByteWriter } from "../../codec/byte-writer.ts";

/** Under the least that a browser carries; a larger datagram would vanish without a word. */
const MAX_DATAGRAM_BYTES = 999;
/** No segment goes by datagram this far beyond the ack. It bounds what either end holds. */
export const WINDOW_SEGMENTS = 256;
/** A packet of more segments than this takes the stream. */
export const MAX_PACKET_SEGMENTS = 16;
export const MAX_PARITY_SEGMENTS = 32;
/** The most that a segment's header takes, but for the first's number, which `PAYLOAD_BYTES` allows for. */
export const SEGMENT_HEADER_BYTES = 4;
/** What is left for segments beside the longest header: two bytes, two uints and a full bitmap. */
export const PAYLOAD_BYTES = MAX_DATAGRAM_BYTES - (2 + 8 + 8 + 1 + WINDOW_SEGMENTS / 8);
export const SEGMENT_BYTES = PAYLOAD_BYTES - SEGMENT_HEADER_BYTES;

export interface Segment {
  readonly number: number;
  readonly bytes: Uint8Array;
  /** The next segment is of the same packet. */
  readonly continues: boolean;
}

/** A sum of `count` segments, from `first` on. `row` chooses their weights. */
export interface Parity {
  readonly first: number;
  readonly count: number;
  readonly row: number;
  readonly sum: Uint8Array;
}

/** What one end has received. */
export interface Receipt {
  readonly ack: number;
  /** The segments that it holds beyond `ack`. */
  readonly held: readonly number[];
  /** How often it wants each segment sent. 1 says that the path is clean. */
  readonly copies: number;
}

export interface Datagram extends Receipt {
  readonly serial: number;
  /** Asks for an answer at once. */
  readonly isProbe: boolean;
  readonly isAnswer: boolean;
  /** Its sender is sending packets by datagram. */
  readonly isUp: boolean;
  readonly segments: readonly Segment[];
  /** It leaves no room for segments, or for `held`. */
  readonly parity?: Parity;
}

const PROBE = 0x80;
const ANSWER = 0x40;
const UP = 0x20;
const BITMAP = 0x10;
const PARITY = 0x08;
const COPIES = 0x07;

/** How many numbers a packet takes, whichever way it travels. */
export function segmentCount(packet: Uint8Array): number {
  return Math.max(1, Math.ceil(packet.length / SEGMENT_BYTES));
}

export function encodeDatagram(datagram: Datagram, writer = new ByteWriter()): Uint8Array {
  const { serial, isProbe, isAnswer, isUp, ack, copies, segments, parity } = datagram;
  const held = parity ? [] : datagram.held;
  const flags = (isProbe ? PROBE : 0) | (isAnswer ? ANSWER : 0) | (isUp ? UP : 0);
  writer
    .byte(serial)
    .byte(flags | (held.length > 0 ? BITMAP : 0) | (parity ? PARITY : 0) | copies)
    .uint(ack);
  if (held.length > 0) {
    const bits = held.map((number) => number - ack - 1);
    const bitmap = new Uint8Array((Math.max(...bits) >> 3) + 1);
    for (const bit of bits) bitmap[bit >> 3] |= 1 << (bit & 7);
    writer.bytes(bitmap);
  }
  if (parity) writer.uint(parity.first).byte(parity.count).byte(parity.row).raw(parity.sum);
  let expected = 0;
  for (const { number, bytes, continues } of segments) {
    writer.uint(bytes.length * 4 + (number > expected ? 2 : 0) + Number(continues));
    if (number > expected) writer.uint(number - expected);
    writer.raw(bytes);
    expected = number + 1;
  }
  return writer.take();
}

/** The segments are views of `bytes`. */
export function decodeDatagram(bytes: Uint8Array): Datagram {
  if (bytes.length > MAX_DATAGRAM_BYTES) throw malformed("a datagram that is too long");
  const reader = new ByteReader(bytes);
  const serial = reader.byte();
  const flags = reader.byte();
  const ack = reader.uint();
  const held = flags & BITMAP ? readBitmap(reader.bytes(), ack + 1) : [];
  const parity = flags & PARITY ? readParity(reader) : undefined;
  const segments: Segment[] = [];
  for (let number = 0; !reader.done; number++) {
    const header = reader.uint();
    if (header & 2) number += reader.uint();
    const length = Math.floor(header / 4);
    const continues = (header & 1) === 1;
    if (continues ? length !== SEGMENT_BYTES : length > SEGMENT_BYTES)
      throw malformed("a segment of the wrong length");
    segments.push({ number, bytes: reader.raw(length), continues });
  }
  return {
    serial,
    isProbe: (flags & PROBE) !== 0,
    isAnswer: (flags & ANSWER) !== 0,
    isUp: (flags & UP) !== 0,
    ack,
    held,
    copies: flags & COPIES,
    segments,
    parity,
  };
}

function readParity(reader: ByteReader): Parity {
  const parity = { first: reader.uint(), count: reader.byte(), row: reader.byte(), sum: reader.rest() };
  if (parity.count > MAX_PARITY_SEGMENTS || parity.sum.length > SEGMENT_BYTES + 2)
    throw malformed("a parity that is too large");
  return parity;
}

function readBitmap(bitmap: Uint8Array, first: number): number[] {
  if (bitmap.length > WINDOW_SEGMENTS / 8) throw malformed("a bitmap that is wider than the window");
  const held: number[] = [];
  for (let bit = 0; bit < bitmap.length * 8; bit++)
    if (bitmap[bit >> 3] & (1 << (bit & 7))) held.push(first + bit);
  return held;
}
