import { malformed } from "../core/codec/byte-reader.ts";
import { TickworkError } from "../core/errors.ts";
import type { FollowTarget, InputNumbers, PayloadMessage } from "../core/protocol/client-message.ts";
import { InputUnpacker } from "../core/protocol/input-numbers.ts";
import { eventWindow } from "../core/protocol/limits.ts";
import type { LinkListener } from "../core/protocol/link.ts";
import { decodePayload } from "../core/protocol/payload.ts";
import { type Sighting, sightingOf, stampBehind } from "../core/protocol/sighting.ts";
import type { Entry } from "../core/simulation/frame.ts";
import type { Channel } from "./channel.ts";
import type { Peer } from "./peer.ts";
import { eventsTooFast } from "./refusals.ts";
import type { Roster } from "./roster.ts";
import { ticksPerUpdate } from "./slow-updates.ts";

/** A stamp further ahead than this is brought back, so that nothing waits long. */
const MAX_LEAD_SECONDS = 2;
const MOST_REFUSED_INPUTS = 64;
/** What the log takes for one, at the most. */
const NUMBER_BYTES = 8;
const MAX_REPORT_LENGTH = 500;

/** Reads one link's packets, and queues its inputs and events for a tick. A bad packet removes its sender. */
export class PacketReceiver implements LinkListener {
  #unpacker: InputUnpacker | undefined;

  constructor(
    readonly peer: Peer,
    readonly channel: Channel,
    readonly roster: Roster,
  ) {}

  receive(packet: Uint8Array, nowMs: number): void {
    const { peer, channel, roster } = this;
    if (peer.channel !== channel) {
      // A link may say no more after its goodbye. One that is being moved goes on sending, and is not heard.
      if (!(roster.draining.isMoving(channel.link) && channel.meter.take(packet.length, nowMs)))
        roster.draining.close(channel.link);
      return;
    }
    try {
      const message = channel.read(packet, nowMs);
      if (message.kind === "numbers" || message.kind === "input" || message.kind === "event")
        this.#queue(message);
      else if (message.kind === "pong" || message.kind === "alive")
        roster.acknowledge(peer, message.eventsThrough);
      else if (message.kind === "resync") this.#resync();
      else if (message.kind === "follow") this.#follow(message.target);
      else if (message.kind === "leave") roster.leave(peer, channel.link);
      else if (message.kind !== "desync") throw malformed("a second hello");
      else roster.options.observer.desync(peer.id, message.report.slice(0, MAX_REPORT_LENGTH));
    } catch (error) {
      if (!(error instanceof TickworkError)) throw error;
      roster.expel(peer, error);
    }
  }

  closed(nowMs: number): void {
    if (this.peer.channel === this.channel) this.roster.drop(this.peer, nowMs);
  }

  #follow(target: FollowTarget): void {
    if (!this.peer.isSpectator) throw malformed("a player's request to follow another");
    this.roster.wake();
    this.peer.asksToFollow = target;
  }

  #resync(): void {
    this.roster.wake();
    this.channel.needsResync = !this.roster.authority.replication.sendsState;
  }

  #queue(message: PayloadMessage | InputNumbers): void {
    const { tick: stamp } = message;
    const kind = message.kind === "event" ? "event" : "input";
    const bytes = message.kind === "numbers" ? message.numbers.length * NUMBER_BYTES : message.json.length;
    const { peer, channel } = this;
    if (!channel.isWelcomed) throw malformed("a message before the welcome");
    if (peer.isSpectator) throw malformed("a message from a spectator");
    const { authority, inbox, options } = this.roster;
    this.roster.wake(kind === "event");
    const { game, nextTick, replication } = authority;
    const { tickRate, predict } = game.settings;
    const valid = this.#validate(kind, this.#decode(message));
    if (valid) inbox.bytesUntilCheckpoint -= bytes;
    // A late message moves to the next open tick.
    const tick = Math.max(nextTick, Math.min(stamp, nextTick + Math.ceil(MAX_LEAD_SECONDS * tickRate)));
    const sighting = message.seenTick === undefined ? undefined : this.#sightingOf(message.seenTick);
    if (kind === "input") {
      // The stamp of a client that only follows is by its own clock.
      if (valid)
        peer.hold(valid.data, stamp, replication.isPredicted ? tick : nextTick, nextTick, tickRate, sighting);
      // A client that is sent frames sees the refusal in them.
      else if (predict)
        channel.refusedInputs = [...(channel.refusedInputs ?? []), stamp].slice(-MOST_REFUSED_INPUTS);
      return;
    }
    const { acks } = peer;
    const window = eventWindow(options.limits);
    if (acks.received - acks.settled >= window.count || acks.unsettledBytes >= window.bytes)
      throw eventsTooFast();
    acks.received++;
    acks.unsettledBytes += bytes;
    const notBeforeTick = peer.scheduleEvent(tick, valid && game.paceKind(valid.data));
    const entry = stampBehind<Entry>({ kind, id: peer.id, data: valid?.data }, sighting, notBeforeTick);
    inbox.onStamp?.(entry, sighting, notBeforeTick);
    inbox.add({ entry, peer, notBeforeTick, acks, bytes, isRefused: !valid });
  }

  #sightingOf(seenTick: number): Sighting | undefined {
    const { channel } = this;
    const { settings } = this.roster.authority.game;
    // A screen trails by one update.
    const slowerTicks = ticksPerUpdate(settings, channel.isSlow) - ticksPerUpdate(settings, false);
    const delayMs = channel.worstDelayMs(channel.heardAtMs) + (slowerTicks * 1000) / settings.tickRate;
    return sightingOf(seenTick, settings, delayMs);
  }

  #decode(message: PayloadMessage | InputNumbers): unknown {
    const { limits } = this.roster.options;
    if (message.kind === "event") return decodePayload(message.json, limits);
    this.#unpacker ??= new InputUnpacker();
    if (message.kind === "numbers") return this.#unpacker.unpack(message.numbers, limits);
    this.#unpacker.remember(message.json);
    return decodePayload(message.json, limits);
  }

  #validate(lane: "input" | "event", sent: unknown): { readonly data: unknown } | undefined {
    const { peer } = this;
    const { authority, options } = this.roster;
    try {
      const data = authority.game.validateInput(lane, peer.id, sent);
      return options.observer.allows?.(peer, lane, data) === false ? undefined : { data };
    } catch (thrown) {
      options.observer.fault({ tick: authority.nextTick, thrown, sender: peer.id });
      return undefined;
    }
  }
}
