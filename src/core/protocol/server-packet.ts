/*
 * A packet from the server is a flags byte, then the sections that it flags, in this order:
 *
 *   0x40 control   string: JSON with any of the fields of `Control`
 *   0x20 ping      uint round trip in ms, as last measured; the client answers with a pong
 *   0x10 settled   uint count of the client's events that ticks have taken; uint how many of those
 *                  a crash could still undo
 *   0x08 events    uint count; for each a uint tick and a JSON string
 *   0x04 hash      uint hash of the state after the update
 *   0x03 update    1: a step of one tick; 2: uint twice the ticks stepped, plus 1 if it is quiet; 3: a snapshot, int tick.
 *                  The rest of the packet is the update's bytes.
 *
 * Flags 0x80 (more follow) and 0x81 (the last) mark the parts of a packet too large to send whole.
 */

import type { BytePool } from "../codec/byte-pool.ts";
import { ByteReader, malformed, parseJson } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import type { FactsChange } from "../simulation/facts-change.ts";
import type { GameSettings } from "../simulation/game.ts";
import type { FollowTarget, Lineage } from "./client-message.ts";
import type { SendLimits } from "./limits.ts";
import type { ListingUpdate, Waiting } from "./search.ts";

/** Where a client is, so that it can get back there. */
export interface RoomLocation {
  readonly room: string;
  /** Names this life of the room: a key that is used again after a room ends gets another. */
  readonly roomId?: string;
  readonly game?: string;
  /** The addresses of other nodes, to try when this one is gone. */
  readonly nodes?: readonly string[];
  /** Names the code that the room runs. Absent in development, where pages follow each edit. */
  readonly version?: string;
  /** How long ago that code was deployed, unless it is the game's first. */
  readonly versionAgeMs?: number;
  /** Whether the game has newer code than the room runs. */
  readonly isOldVersion?: true;
}

/** Opens each link. */
export interface Welcome extends RoomLocation {
  readonly id: string;
  /** The client sends again whatever it sent beyond this count. */
  readonly eventsReceived: number;
  /** The game's events go on from after this tick. Any later ones that the client has, a crash has undone. */
  readonly eventsThrough: number;
  /** If a crash has undone earlier ones too: the last tick of the client's that stands. */
  readonly sharedTick?: number;
  /** For the client's later hellos. */
  readonly lineage: Lineage;
  readonly limits: SendLimits;
}

/** How to read the updates that follow. Sent with the welcome, and again when the code changes. */
export interface Setup {
  readonly settings: GameSettings;
  readonly slot?: number;
  /** The player whose view a spectator is sent, as it named that player. */
  readonly following?: string | number;
  /** The hash of the game's bundle, for a client that has to run it. */
  readonly code?: string;
  /** Only under rollback, where every client draws the same random numbers. */
  readonly seed?: readonly number[];
}

export interface FollowAnswer {
  readonly target: FollowTarget;
  readonly isGranted: boolean;
}

export interface Control {
  readonly welcome?: Welcome;
  readonly setup?: Setup;
  /** The server's wall clock as it sent this. With the welcome, and again when the client's reckoning may be out. */
  readonly dateMs?: number;
  /** Under `predict`. Beside a snapshot it is a change from no facts at all. */
  readonly facts?: FactsChange;
  /** Under `predict`, the stamps of held inputs that were kept out of the game, so that the client stops guessing with them. */
  readonly refusedInputs?: readonly number[];
  /** To a client that predicts: this held input of its own made this tick fail, and is held no more. */
  readonly droppedInput?: { readonly tick: number; readonly data: unknown };
  /** The serials of the client's events that were settled without reaching the game. A new link repeats them. */
  readonly rejectedEvents?: readonly number[];
  /** In a packet of its own, after any snapshot that it caused. */
  readonly followAnswer?: FollowAnswer;
  /** The link closes after it. */
  readonly refusal?: {
    readonly code: string;
    readonly message: string;
    readonly retryAfterMs?: number;
    readonly nodes?: readonly string[];
    /** With `"ended"`: what the game announced. */
    readonly result?: unknown;
  };
  /** To a client that watches a listing: at once, and after each change. */
  readonly rooms?: ListingUpdate;
  /** About once a second, to a client in a queue. It answers with a pong. */
  readonly waiting?: Waiting & { readonly nodes: readonly string[] };
  /** The nodes to try when this one is gone, whenever they change. */
  readonly nodes?: readonly string[];
  /** The room is on another node, or has another key. The link closes after it. */
  readonly redirect?: RoomLocation & {
    readonly url?: string;
    /** The game has moved the player. The room that it has left took this count of its events, if that is known. */
    readonly moved?: { readonly settled?: number };
  };
}

/** How far a client's events have got. */
export interface Receipt {
  /** The count that ticks have taken. */
  readonly settled: number;
  /** The count that a crash cannot undo. The client keeps the rest, to send again. */
  readonly durable: number;
}

export interface TickEvent {
  readonly tick: number;
  readonly json: string;
}

/** The bytes are state deltas under state sync, and input frames under rollback. */
export type Update =
  | { readonly kind: "snapshot"; readonly tick: number; readonly bytes: Uint8Array }
  /** With no bytes, nothing has changed. After one that `isQuiet`, ticks that change nothing are not sent. */
  | { readonly kind: "step"; readonly ticks: number; readonly bytes: Uint8Array; readonly isQuiet?: boolean };

export interface ServerPacket {
  readonly control?: Control;
  readonly pingRttMs?: number;
  readonly receipt?: Receipt;
  readonly events?: readonly TickEvent[];
  readonly hash?: number;
  readonly update?: Update;
}

const CONTROL = 0x40;
const PING = 0x20;
const SETTLED = 0x10;
const EVENTS = 0x08;
const HASH = 0x04;
const UPDATE = 0x03;
const STEP_ONE = 1;
const STEP_MANY = 2;
const SNAPSHOT = 3;
const PART = 0x80;
const LAST_PART = 0x81;

/** Small enough that a slow link shows progress well inside the silence timeout. */
const PART_BYTES = 128 * 1024;

/** The packet, in as many parts as it takes. */
export function encodeServerPacket(packet: ServerPacket, pool?: Pick<BytePool, "allocate">): Uint8Array[] {
  const writer = new ByteWriter();
  const { control, pingRttMs, receipt, events, hash, update } = packet;
  const form = !update
    ? 0
    : update.kind === "snapshot"
      ? SNAPSHOT
      : update.ticks === 1 && !update.isQuiet
        ? STEP_ONE
        : STEP_MANY;
  writer.byte(
    (control ? CONTROL : 0) |
      (pingRttMs === undefined ? 0 : PING) |
      (receipt ? SETTLED : 0) |
      (events?.length ? EVENTS : 0) |
      (hash === undefined ? 0 : HASH) |
      form,
  );
  if (control) writer.string(JSON.stringify(control));
  if (pingRttMs !== undefined) writer.uint(pingRttMs);
  if (receipt) writer.uint(receipt.settled).uint(receipt.settled - receipt.durable);
  if (events?.length) {
    writer.uint(events.length);
    for (const event of events) writer.uint(event.tick).string(event.json);
  }
  if (hash !== undefined) writer.uint(hash);
  if (update?.kind === "snapshot") writer.int(update.tick);
  else if (update && form === STEP_MANY) writer.uint(2 * update.ticks + Number(update.isQuiet ?? false));

  const length = writer.length + (update?.bytes.length ?? 0);
  const whole = pool ? pool.allocate(length) : new Uint8Array(length);
  if (update) whole.set(update.bytes, writer.length);
  whole.set(writer.take());
  if (whole.length <= PART_BYTES) return [whole];
  const parts: Uint8Array[] = [];
  for (let start = 0; start < whole.length; start += PART_BYTES) {
    const end = start + PART_BYTES;
    parts.push(
      writer
        .byte(end < whole.length ? PART : LAST_PART)
        .raw(whole.subarray(start, end))
        .take(),
    );
  }
  return parts;
}

/** Reads one link's packets. */
export class ServerPacketReader {
  #parts: ByteWriter | undefined;

  /** `undefined` while a packet's parts are still arriving. */
  read(bytes: Uint8Array): ServerPacket | undefined {
    if (bytes[0] !== PART && bytes[0] !== LAST_PART) return decodeServerPacket(bytes);
    this.#parts ??= new ByteWriter();
    this.#parts.raw(bytes.subarray(1));
    if (bytes[0] === PART) return undefined;
    const whole = this.#parts.take();
    this.#parts = undefined;
    return decodeServerPacket(whole);
  }
}

function decodeServerPacket(bytes: Uint8Array): ServerPacket {
  const reader = new ByteReader(bytes);
  const flags = reader.byte();
  if (flags & PART) throw malformed("a packet with unknown flags");
  return {
    control: flags & CONTROL ? Object(parseJson(reader.string())) : undefined,
    pingRttMs: flags & PING ? reader.uint() : undefined,
    receipt: flags & SETTLED ? readReceipt(reader) : undefined,
    events: flags & EVENTS ? readEvents(reader) : undefined,
    hash: flags & HASH ? reader.uint() : undefined,
    update: readUpdate(reader, flags & UPDATE),
  };
}

function readReceipt(reader: ByteReader): Receipt {
  const settled = reader.uint();
  return { settled, durable: settled - reader.uint() };
}

function readEvents(reader: ByteReader): TickEvent[] {
  const events: TickEvent[] = [];
  for (let left = reader.uint(); left > 0; left--)
    events.push({ tick: reader.uint(), json: reader.string() });
  return events;
}

function readUpdate(reader: ByteReader, form: number): Update | undefined {
  if (form === 0) return undefined;
  if (form === SNAPSHOT) return { kind: "snapshot", tick: reader.int(), bytes: reader.rest() };
  const count = form === STEP_ONE ? 2 : reader.uint();
  return { kind: "step", ticks: Math.floor(count / 2), bytes: reader.rest(), isQuiet: count % 2 === 1 };
}

export function mayBeRefusal(packet: Uint8Array): boolean {
  return packet[0] === CONTROL;
}

/** The refusal in a packet of the server's own, if it is one. */
export function refusalIn(packet: Uint8Array): Control["refusal"] {
  return mayBeRefusal(packet) ? new ServerPacketReader().read(packet)?.control?.refusal : undefined;
}
