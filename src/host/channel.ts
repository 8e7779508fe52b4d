import { type ClientMessage, decodeClientMessage } from "../core/protocol/client-message.ts";
import type { Limits } from "../core/protocol/limits.ts";
import type { Link } from "../core/protocol/link.ts";
import { Meter } from "../core/protocol/meter.ts";
import {
  type Control,
  encodeServerPacket,
  type Receipt,
  type RoomLocation,
  type ServerPacket,
} from "../core/protocol/server-packet.ts";
import type { Facts } from "../core/simulation/frame.ts";
import { Congestion, hasQueued } from "./congestion.ts";
import { RoundTrips } from "./round-trips.ts";
import type { Pacer } from "./sleep.ts";

/** A client is told the wall clock again when that has been moved by this much, or after so long that its own may have drifted. */
const DATE = { movedMs: 100, everyMs: 10 * 60_000 };
/** A ping unanswered for this long means that what is sent now would be stale on arrival. */
const STALE_MS = 2000;

/** Tells a client why, or else where it has been moved to, and closes its link. */
export function refuse(
  link: Link,
  { code, message, retryAfterMs, nodes, result }: NonNullable<Control["refusal"]>,
  redirect?: Control["redirect"],
): void {
  dismiss(link, redirect ? { redirect } : { refusal: { code, message, retryAfterMs, nodes, result } });
}

/** Sends a link's last packet. */
export function dismiss(link: Link, control: Control): void {
  for (const part of encodeServerPacket({ control })) link.send(part);
  link.close();
}

/** The host's end of one link: what may come in, what is waiting to go out, and how far it has been sent. */
export class Channel {
  isWelcomed = false;
  needsSetup = true;
  /** The tick of the last update in its chain; `undefined` when only a snapshot will do. */
  updatedTick: number | undefined;
  /** The client's hash differed. It is sent a snapshot of a tick that it has also run, to compare. */
  needsResync = false;
  /** It has been told that ticks which change nothing are not sent. */
  isQuiet = false;
  /** Its chain is of the room's second feed, which has fewer updates. */
  isSlow = false;
  /** Made when its updates first have to queue. */
  congestion: Congestion | undefined;
  /** The last tick that changed its state, and the last whose state it is known to have. */
  changedTick = -1;
  levelTick = -1;
  sentAtMs = 0;
  pingedAtMs = Number.NEGATIVE_INFINITY;
  receiptSent: Receipt | undefined;
  /** It has been told of rejected events, and not yet that all which it sent are durable. */
  hasRejections = false;
  factsSent: Facts | undefined;
  /** The stamps of its held inputs that were refused since its last update. */
  refusedInputs: number[] | undefined;
  droppedInput: Control["droppedInput"];
  followAnswer: Control["followAnswer"];
  heardAtMs: number;
  /** 0 until it has been measured. */
  rttMs = 0;
  /** How many ticks the client says that it predicts. */
  depthTicks = 0;
  bytesIn = 0;
  bytesOut = 0;

  readonly meter: Meter;
  readonly #limits: Limits;
  readonly #pings: { readonly atMs: number; readonly streamedBytes: number }[] = [];
  readonly #roundTrips = new RoundTrips();
  #streamedBytes = 0;
  /** When it was last told the wall clock, and what that read. */
  #datedAtMs = Number.NEGATIVE_INFINITY;
  #dateMs = 0;
  #snapshotBytes = 0;

  constructor(
    readonly link: Link,
    readonly location: RoomLocation,
    limits: Limits,
    nowMs: number,
  ) {
    this.#limits = limits;
    this.meter = new Meter(limits, nowMs);
    this.heardAtMs = nowMs;
  }

  /** Meters and decodes a packet. */
  read(packet: Uint8Array, nowMs: number): ClientMessage {
    this.heardAtMs = nowMs;
    this.bytesIn += packet.length;
    this.meter.check(packet.length, nowMs);
    const message = decodeClientMessage(packet);
    if (message.kind === "pong") this.#endPing(message.depthTicks, nowMs);
    return message;
  }

  /** Since when the client has owed an answer, if it does. */
  get owesSinceMs(): number | undefined {
    const oldest = this.#pings.at(0);
    return oldest && Math.max(oldest.atMs, this.heardAtMs);
  }

  /**
   * The most time that it explains between an update and the answer to it. Its longest recent round trip, with any that is
   * under way, shows one stall. A shot can meet that both ways, and wait as long again for a tick that a page stamped far ahead.
   */
  worstDelayMs(nowMs: number): number {
    const underWayMs = nowMs - (this.#pings.at(0)?.atMs ?? nowMs);
    const worstMs = Math.max(this.#roundTrips.worstMs, underWayMs);
    return worstMs + 2 * Math.max(0, worstMs - (this.rttMs || worstMs));
  }

  /** Whether a ping is due. If so, the caller sends one now. */
  startPing(nowMs: number, intervalMs: number): boolean {
    // A client that talks but never answers must not grow the list.
    if (nowMs - this.pingedAtMs < intervalMs || this.#pings.length >= 64) return false;
    this.pingedAtMs = nowMs;
    this.#pings.push({ atMs: nowMs, streamedBytes: this.#streamedBytes });
    return true;
  }

  #endPing(depthTicks: number | undefined, nowMs: number): void {
    this.depthTicks = depthTicks ?? 0;
    const ping = this.#pings.shift();
    if (!ping) return;
    this.rttMs = Math.max(1, Math.round(this.#roundTrips.add(ping.atMs, nowMs)));
    const bytes = this.#streamedBytes - ping.streamedBytes;
    const trip = { sentAtMs: ping.atMs, answeredAtMs: nowMs, leastMs: this.#roundTrips.leastMs, bytes };
    if (hasQueued(trip)) this.congestion ??= new Congestion();
    this.congestion?.observe(trip);
  }

  /** Whether the client has fallen so far behind that a later snapshot serves it better than more steps. */
  isFarBehind(nowMs: number): boolean {
    if (this.link.bufferedBytes > this.#limits.sendQueueBytes + this.#snapshotBytes) return true;
    const oldest = this.#pings.at(0);
    if (!oldest || nowMs - oldest.atMs < STALE_MS) return false;
    return this.#streamedBytes - oldest.streamedBytes > this.#snapshotBytes;
  }

  /** Whether it has no chain of updates, and what was sent has got through, so that a snapshot would arrive fresh. */
  awaitsSnapshot(nowMs: number): boolean {
    if (this.updatedTick !== undefined) return false;
    const oldest = this.#pings.at(0);
    return this.link.bufferedBytes < 1024 && (!oldest || nowMs - oldest.atMs < STALE_MS);
  }

  /** Adds the wall clock to a welcome, and to a ping if that is due. */
  withDate(packet: ServerPacket, pacer: Pacer | undefined, nowMs: number): ServerPacket {
    const isWelcome = packet.control?.welcome !== undefined;
    if (!isWelcome && (packet.pingRttMs === undefined || !this.isWelcomed)) return packet;
    const dateMs = Math.round(pacer?.date() ?? nowMs);
    const sinceMs = nowMs - this.#datedAtMs;
    if (sinceMs < DATE.everyMs && Math.abs(dateMs - this.#dateMs - sinceMs) < DATE.movedMs) return packet;
    [this.#datedAtMs, this.#dateMs] = [nowMs, dateMs];
    return { ...packet, control: { ...packet.control, dateMs } };
  }

  send(parts: readonly Uint8Array[], isSnapshot: boolean, nowMs: number): void {
    this.sentAtMs = nowMs;
    let bytes = 0;
    for (const part of parts) {
      this.link.send(part);
      bytes += part.length;
    }
    this.bytesOut += bytes;
    if (isSnapshot) this.#snapshotBytes = bytes;
    else this.#streamedBytes += bytes;
  }
}
