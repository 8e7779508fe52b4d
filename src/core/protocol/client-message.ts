/*
 * One packet from a client is one message: a kind byte, then
 *
 *   0 hello    uint protocol version, then JSON
 *   1 input    uint tick stamp, then JSON
 *   2 event    uint tick stamp, then JSON
 *   3 pong     int tick through which the client has every event; then, unless 0, uint ticks that it predicts
 *   4 alive    the same tick, unasked: a packet that comes in parts is still arriving
 *   5 leave
 *   6 resync   the client's hash differed
 *   7 desync   text: what the client found when it was healed
 *   8 numbers  uint tick stamp, then new numbers for the link's last input
 *
 * With 0x80 added to the kind 1, 2 or 8, a uint comes first: the tick that the sender was looking at, in 256ths.
 */
import { ByteReader, malformed, parseJson } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import { Refusal } from "./refusal.ts";
import { PARTS_OF_TICK } from "./seen-tick.ts";

const PROTOCOL_VERSION = 2;
/** The journal repeats it beside each count of a client's events. */
const MAX_INSTANCE_LENGTH = 64;

export const MOST_BRANCHES = 8;

/**
 * A room's latest claims, oldest first, each with the first tick that it ran. A tick's number alone does not say what
 * happened in it: after a crash, or a claim that the store forgot, that tick is played again.
 */
export type Lineage = readonly (readonly [epoch: number, firstTick: number])[];

export interface Hello {
  /** Absent: the game of the page's folder, or else the server's first. */
  readonly game?: string;
  readonly room: string;
  /** The server derives the peer's id from it. */
  readonly secret: string;
  /** Names one client object. A reloaded page has the same secret and another instance. */
  readonly instance: string;
  /** Counts the instance's sockets, so that a slow old one cannot replace a newer. */
  readonly attempt: number;
  /** The serial of the oldest event that this instance still holds: a host that does not know it starts there. */
  readonly firstEvent: number;
  /** If it has sent that event: its `eventsThrough` when it first did. The game cannot have had it earlier. */
  readonly sentTick?: number;
  /** The tick through which the client has every event of the game; -1 for none. */
  readonly eventsThrough: number;
  /** For the server's `authenticate`. */
  readonly token?: string;
  readonly spectate?: boolean;
  /** Whom a spectator was following on its last link. */
  readonly follow?: FollowTarget;
  /** `false`: refuse rather than make the room. */
  readonly create?: boolean;
  /** For the room, if this hello makes it. */
  readonly options?: unknown;
  /** A `Search`: the server chooses the room. `room` is then empty, or the last that it chose. */
  readonly find?: unknown;
  /** A `RoomQuery`: the client wants no room, but the listing as it changes. */
  readonly watch?: unknown;
  /** The `roomId` of the last welcome, so that a room which has ended is not mistaken for a new one. */
  readonly roomId?: string;
  /** That of the last welcome. It says whose ticks `eventsThrough` counts. */
  readonly lineage?: Lineage;
  /** The hash of the bundle that the client is running, if it runs one. */
  readonly code?: string;
  /** Another node sent the client here, so this one does not pass it on for load. */
  readonly placed?: boolean;
  /** The page has left, and the client is back only to hand over its last events. It neither joins nor replaces. */
  readonly parting?: boolean;
}

/** A player's id, or a world's slot. `null` is nobody. */
export type FollowTarget = string | number | null;

/** An input or event. `tick` is the first in which it may be run; 0 means at once. */
export interface PayloadMessage {
  readonly kind: "input" | "event";
  readonly tick: number;
  readonly json: Uint8Array;
  readonly seenTick?: number;
}

/** An input that is the link's last `"input"` with other numbers in it. */
export interface InputNumbers {
  readonly kind: "numbers";
  readonly tick: number;
  readonly numbers: readonly number[];
  readonly seenTick?: number;
}

export type ClientMessage =
  | { readonly kind: "hello"; readonly hello: Hello }
  | PayloadMessage
  | InputNumbers
  | { readonly kind: "pong"; readonly eventsThrough: number; readonly depthTicks?: number }
  | { readonly kind: "alive"; readonly eventsThrough: number }
  | { readonly kind: "leave" | "resync" }
  | { readonly kind: "follow"; readonly target: FollowTarget }
  | { readonly kind: "desync"; readonly report: string };

const KINDS = [
  "hello",
  "input",
  "event",
  "pong",
  "alive",
  "leave",
  "resync",
  "desync",
  "numbers",
  "follow",
] as const;
const SEEN = 0x80;
/** What a number starts with. From `FIRST_INTEGER` on, that is all of it. */
const FLOAT64 = 0;
const FLOAT32 = 1;
const FIRST_INTEGER = 2;
/** It holds nothing between calls. */
const float = new DataView(new ArrayBuffer(8));

export function encodeClientMessage(message: ClientMessage): Uint8Array {
  const seenTick = "seenTick" in message ? message.seenTick : undefined;
  const writer = new ByteWriter().byte(KINDS.indexOf(message.kind) | (seenTick === undefined ? 0 : SEEN));
  if (seenTick !== undefined) writer.uint(seenTick * PARTS_OF_TICK);
  if ("hello" in message) writer.uint(PROTOCOL_VERSION).string(JSON.stringify(message.hello));
  if ("json" in message) writer.uint(message.tick).raw(message.json);
  if ("numbers" in message) writeNumbers(writer.uint(message.tick), message.numbers);
  if ("eventsThrough" in message) writer.int(message.eventsThrough);
  if (message.kind === "pong" && message.depthTicks) writer.uint(message.depthTicks);
  if ("target" in message) writer.string(JSON.stringify(message.target));
  if ("report" in message) writer.string(message.report);
  return writer.take();
}

export function decodeClientMessage(packet: Uint8Array): ClientMessage {
  const reader = new ByteReader(packet);
  const code = reader.byte();
  if (code < SEEN) return readMessage(KINDS[code], reader);
  const seenTick = reader.uint() / PARTS_OF_TICK;
  const message = readMessage(KINDS[code - SEEN], reader);
  if ("tick" in message) return { ...message, seenTick };
  throw malformed("a message of no known kind");
}

function readMessage(kind: ClientMessage["kind"] | undefined, reader: ByteReader): ClientMessage {
  switch (kind) {
    case "hello":
      return { kind, hello: readHello(reader) };
    case "input":
    case "event":
      return { kind, tick: reader.uint(), json: reader.rest() };
    case "numbers":
      return { kind, tick: reader.uint(), numbers: readNumbers(reader) };
    case "pong":
      return { kind, eventsThrough: reader.int(), depthTicks: reader.done ? undefined : reader.uint() };
    case "alive":
      return { kind, eventsThrough: reader.int() };
    case "leave":
    case "resync":
      return { kind };
    case "follow":
      return { kind, target: asFollowTarget(parseJson(reader.string())) };
    case "desync":
      return { kind, report: reader.string() };
    default:
      throw malformed("a message of no known kind");
  }
}

function asFollowTarget(value: unknown): FollowTarget {
  if (value === null || typeof value === "string" || Number.isFinite(value)) return value as FollowTarget;
  throw malformed("a player to follow that is no id or slot");
}

function writeNumbers(writer: ByteWriter, numbers: readonly number[]): void {
  for (const value of numbers) {
    if ((value | 0) === value) {
      writer.uint(FIRST_INTEGER + (value < 0 ? -2 * value - 1 : 2 * value));
      continue;
    }
    const isShort = Math.fround(value) === value;
    if (isShort) float.setFloat32(0, value, true);
    else float.setFloat64(0, value, true);
    writer.uint(isShort ? FLOAT32 : FLOAT64).raw(new Uint8Array(float.buffer, 0, isShort ? 4 : 8));
  }
}

function readNumbers(reader: ByteReader): number[] {
  const numbers: number[] = [];
  while (!reader.done) {
    const tag = reader.uint();
    if (tag >= FIRST_INTEGER) {
      numbers.push(tag % 2 === 0 ? (tag - FIRST_INTEGER) / 2 : (FIRST_INTEGER - tag - 1) / 2);
      continue;
    }
    for (let at = 0; at < (tag === FLOAT32 ? 4 : 8); at++) float.setUint8(at, reader.byte());
    const value = tag === FLOAT32 ? float.getFloat32(0, true) : float.getFloat64(0, true);
    if (!Number.isFinite(value)) throw malformed("a number that is not finite");
    // JSON would lose the sign of -0.
    numbers.push(value + 0);
  }
  return numbers;
}

function readHello(reader: ByteReader): Hello {
  const version = reader.uint();
  if (version !== PROTOCOL_VERSION) {
    throw new Refusal(
      "protocol-version",
      `This client speaks protocol ${version} and the server speaks ${PROTOCOL_VERSION}. Reload the page, or use the same Tickwork release on both.`,
    );
  }
  const hello: Partial<Record<keyof Hello, unknown>> = Object(parseJson(reader.string()));
  const isText = (value: unknown, least: number, most = Infinity): boolean =>
    typeof value === "string" && value.length >= least && value.length <= most;
  const isCount = (value: unknown, least: number): boolean =>
    Number.isSafeInteger(value) && (value as number) >= least;
  const isBranch = (branch: unknown): boolean => Array.isArray(branch) && isCount(branch[1], 0);
  const { lineage = [] } = hello;
  const isHello =
    Array.isArray(lineage) &&
    lineage.length <= MOST_BRANCHES &&
    lineage.every(isBranch) &&
    [hello.game, hello.token, hello.roomId, hello.code].every((text) => isText(text ?? "", 0)) &&
    isText(hello.room, 0) &&
    isText(hello.secret, 16) &&
    isText(hello.instance, 1, MAX_INSTANCE_LENGTH) &&
    isCount(hello.attempt, 0) &&
    isCount(hello.firstEvent, 0) &&
    isCount(hello.sentTick ?? 0, -1) &&
    isCount(hello.eventsThrough, -1);
  if (!isHello) throw malformed("a hello with a field missing or of the wrong type");
  asFollowTarget(hello.follow ?? null);
  return hello as Hello;
}
