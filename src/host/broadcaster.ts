import type { ByteArena } from "../core/codec/byte-arena.ts";
import type { BytePool } from "../core/codec/byte-pool.ts";
import { QUIET_FOLLOWING_MS, QUIET_PREDICTING_MS } from "../core/protocol/limits.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import {
  type Control,
  encodeServerPacket,
  type ServerPacket,
  type Setup,
  type TickEvent,
  type Update,
} from "../core/protocol/server-packet.ts";
import { TokenBucket } from "../core/protocol/token-bucket.ts";
import { changeOf } from "../core/simulation/facts-change.ts";
import { type Entry, type Facts, SERVER_ID, SPECTATOR_ID } from "../core/simulation/frame.ts";
import { NO_CHANGE } from "../core/simulation/simulation.ts";
import { addressToPeers } from "../core/simulation/slot-address.ts";
import type { Authority, TickResult } from "./authority.ts";
import type { Channel } from "./channel.ts";
import { EventBuffer, type EventBufferNotes } from "./event-buffer.ts";
import { Followers } from "./followers.ts";
import { assert } from "./invariant.ts";
import type { Peer } from "./peer.ts";
import { newReceipt, newRejections } from "./receipts.ts";
import { joinFailed } from "./refusals.ts";
import type { Recipients, SelectViewers, Updates } from "./replication.ts";
import type { Roster } from "./roster.ts";
import { chooseFeed, SlowUpdates, ticksPerUpdate } from "./slow-updates.ts";

export const PING_INTERVAL_MS = 1000;
/** Where a link's delay bounds how far back its shots go, or it may be congested, no stall may go unmeasured. */
const CLOSE_PING_INTERVAL_MS = 100;
/** Quiet links are pinged this many times in each interval, many at once, which costs far less than one by one. */
const QUIET_ROUNDS = 12;
/** Snapshots are dear, so clients that reconnect on and on must not be able to take a room's time with them. */
const SNAPSHOT_BYTES_PER_SECOND = 8 * 1024 * 1024;

/** One tick's sending. */
interface Round {
  readonly result: TickResult;
  readonly updates: Updates | undefined;
  readonly nowMs: number;
  readonly hasTicked: boolean;
  readonly hasPrivateEvents: boolean;
  /** Settled once for all, or a peer that keeps asking would leave nothing for those after it. */
  readonly hasSnapshotBudget: boolean;
  lastSnapshot?: Uint8Array;
  /** The last packet that held nothing personal, for the next peer with the same update. */
  shared?: { readonly update: Update; readonly parts: readonly Uint8Array[] };
}

/** Turns each sealed tick into at most one packet for each peer. */
export class Broadcaster implements Recipients {
  /** The hash of the bundle that clients run, if they run one. */
  code: string;
  readonly events: EventBuffer;
  readonly #roster: Roster;
  readonly #authority: Authority;
  readonly #followers: Followers;
  readonly #slowUpdates: SlowUpdates;
  readonly #snapshotBudget: TokenBucket;
  readonly #pool: BytePool | undefined;
  /** The last that links have been served for. */
  #tick = -1;
  /** What clients that predict under state sync are told, and what that was made from. */
  #facts: { readonly told: Facts; readonly from: Facts; readonly readsOnline: boolean } | undefined;

  constructor(
    roster: Roster,
    code: string,
    events: EventBufferNotes | undefined,
    nowMs: number,
    pool?: BytePool,
    playersAfter = (entries: readonly Entry[]): string[] => roster.inbox.presentIds(entries),
  ) {
    this.code = code;
    this.#pool = pool;
    this.events = new EventBuffer(roster.options.limits.sendQueueBytes, events);
    this.#roster = roster;
    this.#authority = roster.authority;
    this.#followers = new Followers(roster, playersAfter);
    this.#slowUpdates = new SlowUpdates(roster);
    this.#authority.selectSlowViewers = (outcome) => this.#slowUpdates.selectViewers(outcome);
    this.#snapshotBudget = new TokenBucket(SNAPSHOT_BYTES_PER_SECOND, SNAPSHOT_BYTES_PER_SECOND * 4, nowMs);
  }

  readonly viewersAfter: SelectViewers = ({ entries }) => {
    const viewers = this.#roster.inbox.presentIds(entries);
    if (this.#roster.spectators.size === 0) return viewers;
    return [...new Set([...viewers, SPECTATOR_ID, ...this.#followers.players])];
  };

  /** For the frame of `tick`, which is `undefined` when the game stands still. */
  selectViewers(tick: number | undefined, nowMs: number): SelectViewers {
    const { replication } = this.#authority;
    const isOwed = tick === undefined && replication.sendsState && this.#slowUpdates.isBehind(this.#tick);
    const select = isOwed ? this.viewersAfter : replication.selectViewers(tick, this, nowMs);
    if (this.#roster.spectators.size === 0) return select;
    return (frame, emitted) => {
      this.#followers.decide(frame, nowMs);
      return select(frame, emitted);
    };
  }

  isAnyAwaitingSnapshot(isTicking: boolean, nowMs: number): boolean {
    return this.#roster.everyone.some(
      ({ channel, hasJoined }) =>
        (hasJoined || isTicking) && channel?.awaitsSnapshot(nowMs) && this.#snapshotBudget.isOpen(nowMs),
    );
  }

  /** Without `updates` the game stands still, and a peer may yet need a snapshot or a ping. */
  broadcast(result: TickResult, nowMs: number, updates?: Updates): void {
    const { frame, feed } = result;
    this.#followers.apply(frame.tick, nowMs);
    if (feed && feed.faults.size > 0) this.#reportViewFaults(frame.tick, feed.faults);
    if (frame.facts && this.#authority.game.settings.predict) this.#noteFacts(frame.facts);
    const { everyone, inbox } = this.#roster;
    let { emitted } = result;
    if (emitted.length > 0) emitted = addressToPeers(emitted, this.#authority.simulation, inbox.presentIds());
    const round: Round = {
      result,
      updates: updates ?? this.#authority.replication.encode(result, false, this.#authority),
      nowMs,
      hasTicked: frame.tick > this.#tick,
      hasPrivateEvents: emitted.some(({ to }) => to !== undefined && to !== SERVER_ID),
      hasSnapshotBudget: this.#snapshotBudget.isOpen(nowMs),
    };
    this.#tick = frame.tick;
    this.events.add(frame.tick, emitted);
    let slowRound: Round | undefined;
    for (const peer of everyone) {
      if (!peer.channel) continue;
      if (round.hasSnapshotBudget) chooseFeed(peer.channel, result);
      if (peer.channel.isSlow) slowRound ??= { ...round, updates: result.slowFeed };
      this.#serve(peer, peer.channel, (peer.channel.isSlow && slowRound) || round);
    }
    if (round.updates?.arena) round.updates.arena.mayReuse = true;
    this.#followers.answer(nowMs);
    this.events.trim(everyone);
  }

  /** Keeps links alive while there is no state to send. */
  ping(nowMs: number): void {
    for (const { channel } of this.#roster.everyone)
      if (channel) this.#send(channel, { pingRttMs: this.#startPing(channel, nowMs) }, nowMs);
  }

  /** Whether every link has the state of the last tick, or has been told that there is nothing new. */
  get isLevel(): boolean {
    return this.#roster.everyone.every(
      ({ channel, asksToFollow }) =>
        !channel ||
        (channel.levelTick === this.#tick && channel.updatedTick !== undefined && asksToFollow === undefined),
    );
  }

  /** While the room sleeps: tells the links that are due how far it has slept. */
  sendSlept(nowMs: number): void {
    this.#tick = this.#authority.nextTick - 1;
    for (const peer of this.#roster.everyone) {
      const { channel } = peer;
      if (channel?.updatedTick === undefined || (channel.isQuiet && nowMs < this.pingAtMs(channel))) continue;
      this.#sendUnchanged(peer, channel, this.#startPing(channel, nowMs), nowMs);
    }
  }

  /** When a link is pinged, if nothing else is sent to it. It depends on nothing that the link was not sent. */
  pingAtMs(channel: Channel): number {
    const { isPredicted } = this.#authority.replication;
    if (!channel.isQuiet) return channel.pingedAtMs + (isPredicted ? QUIET_PREDICTING_MS : PING_INTERVAL_MS);
    const intervalMs = isPredicted ? QUIET_PREDICTING_MS : QUIET_FOLLOWING_MS;
    const roundMs = intervalMs / QUIET_ROUNDS;
    // Short of the round, so that a tick which falls on it is not missed by a rounding error.
    return Math.ceil((channel.sentAtMs + intervalMs) / roundMs) * roundMs - 1;
  }

  /** A peer whose view throws misses that update. One that has never had a view cannot be let in. */
  #reportViewFaults(tick: number, faults: ReadonlyMap<string, unknown>): void {
    for (const [viewer, thrown] of faults) {
      this.#roster.options.observer.fault({
        tick,
        thrown,
        sender: viewer === SPECTATOR_ID || viewer === SERVER_ID ? undefined : viewer,
      });
      for (const peer of this.#roster.everyone)
        if (peer.viewpoint === viewer && peer.channel?.isWelcomed === false)
          this.#roster.expel(peer, joinFailed());
    }
  }

  /** The round trip to send with a ping, if one is due. */
  #startPing(channel: Channel, nowMs: number): number | undefined {
    const { isPredicted } = this.#authority.replication;
    const quietMs = isPredicted ? QUIET_PREDICTING_MS : QUIET_FOLLOWING_MS;
    // On a quiet link a ping goes a little early with an update, rather than in a packet of its own.
    const isWatched = this.#authority.game.settings.maxRewindMs || channel.congestion?.isInDoubt(nowMs);
    const busyMs = isWatched ? CLOSE_PING_INTERVAL_MS : PING_INTERVAL_MS;
    const intervalMs = channel.isQuiet ? 0.8 * quietMs : Math.min(quietMs, busyMs);
    return channel.startPing(nowMs, intervalMs) ? channel.rttMs : undefined;
  }

  #serve(peer: Peer, channel: Channel, round: Round): void {
    if (channel.updatedTick !== undefined && channel.isFarBehind(round.nowMs))
      channel.updatedTick = undefined;

    if (channel.updatedTick !== undefined) {
      this.#sendStep(peer, channel, channel.updatedTick, round);
      if (channel.needsResync && round.hasSnapshotBudget) this.#sendSnapshot(peer, channel, round);
      return;
    }
    const pingRttMs = this.#startPing(channel, round.nowMs);
    if (peer.hasJoined && round.hasSnapshotBudget && channel.awaitsSnapshot(round.nowMs)) {
      this.#sendSnapshot(peer, channel, round, pingRttMs);
    } else {
      this.#send(channel, { pingRttMs }, round.nowMs);
    }
  }

  #sendStep(peer: Peer, channel: Channel, fromTick: number, round: Round): void {
    const { nowMs } = round;
    const { frame, emitted } = round.result;
    const bytes = round.updates?.delta(peer.viewpoint);
    const ticks = frame.tick - fromTick;
    assert(ticks >= 0, "a link's updates never go back in time");
    const hasEvents = emitted.length > 0 && this.#authority.replication.sendsState;
    const events = hasEvents ? this.events.after(frame.tick - 1, peer.viewer) : undefined;
    peer.eventsSentThrough = frame.tick;
    if (bytes) channel.levelTick = frame.tick;
    if (!bytes?.length) {
      this.#serveUnchanged(peer, channel, round, bytes !== undefined, events);
      return;
    }
    // A change that ends a silence is likely to be alone, and saying so now spares a packet.
    const isQuiet =
      frame.tick - channel.changedTick > ticksPerUpdate(this.#authority.game.settings, channel.isSlow);
    channel.isQuiet = isQuiet;
    channel.updatedTick = channel.changedTick = frame.tick;
    const pingRttMs = this.#startPing(channel, nowMs);
    const control = this.#news(peer, channel);
    // Sent only with an update, so that a predicting client knows which of its events that state includes.
    const receipt = newReceipt(peer, channel);

    const isShareable = pingRttMs === undefined && !receipt && !control && !round.hasPrivateEvents;
    const { shared } = round;
    if (
      isShareable &&
      shared?.update.kind === "step" &&
      shared.update.bytes === bytes &&
      shared.update.ticks === ticks &&
      shared.update.isQuiet === isQuiet
    ) {
      channel.send(shared.parts, false, nowMs);
      return;
    }
    const update: Update = { kind: "step", ticks, bytes, isQuiet };
    const { hash, arena } = round.updates as Updates;
    const parts = this.#send(channel, { control, pingRttMs, receipt, events, hash, update }, nowMs, arena);
    if (isShareable && !arena) round.shared = { update, parts };
  }

  /** `isKnown`: its state was looked at in this tick, and is the same. */
  #serveUnchanged(peer: Peer, channel: Channel, round: Round, isKnown: boolean, events?: TickEvent[]): void {
    const { nowMs, hasTicked } = round;
    const { isQuiet, receiptSent } = channel;
    const { settled, durable } = peer.acks;
    // That an event is durable can wait for the next packet, unless the page is to hear of a rejection.
    const isOwedReceipt =
      receiptSent?.settled !== settled || (channel.hasRejections && receiptSent.durable !== durable);
    const isOwedNews =
      isOwedReceipt ||
      channel.refusedInputs ||
      channel.droppedInput ||
      this.#facts?.told !== channel.factsSent;
    const isPingDue = nowMs >= this.pingAtMs(channel) + (isKnown || !isQuiet ? 0 : PING_INTERVAL_MS);
    if (hasTicked && isKnown && (!isQuiet || isPingDue || isOwedNews || events?.length)) {
      this.#sendUnchanged(peer, channel, this.#startPing(channel, nowMs), nowMs, events);
      return;
    }
    // A client that counts ticks by itself is told that they have stopped.
    const update: Update | undefined =
      isQuiet && !hasTicked ? { kind: "step", ticks: 0, bytes: NO_CHANGE } : undefined;
    if (update) channel.isQuiet = false;
    const pingRttMs = isPingDue ? this.#startPing(channel, nowMs) : undefined;
    this.#send(channel, { pingRttMs, events, update }, nowMs);
  }

  #sendUnchanged(
    peer: Peer,
    channel: Channel,
    pingRttMs: number | undefined,
    nowMs: number,
    events?: TickEvent[],
  ): void {
    const ticks = this.#tick - (channel.updatedTick as number);
    const update: Update = { kind: "step", ticks, bytes: NO_CHANGE, isQuiet: true };
    channel.isQuiet = true;
    channel.updatedTick = peer.eventsSentThrough = this.#tick;
    const control = this.#news(peer, channel);
    this.#send(channel, { control, pingRttMs, receipt: newReceipt(peer, channel), events, update }, nowMs);
  }

  #sendSnapshot(peer: Peer, channel: Channel, round: Round, pingRttMs?: number): void {
    const events = this.events.after(peer.eventsSentThrough, peer.viewer);
    if (!events) {
      const refusal = new Refusal("too-slow", "This client missed more events than the server keeps.");
      this.#roster.expel(peer, refusal, "timeout");
      return;
    }
    const bytes = round.updates?.snapshot(peer.viewpoint);
    if (!bytes) {
      this.#send(channel, { pingRttMs }, round.nowMs);
      return;
    }
    if (bytes !== round.lastSnapshot) this.#snapshotBudget.spend(bytes.length);
    round.lastSnapshot = bytes;
    const { tick } = round.result.frame;
    channel.factsSent = undefined;
    const [setup, news] = [this.#controlFor(peer, channel), this.#news(peer, channel)];
    this.#send(
      channel,
      {
        control: (setup || news) && { ...setup, ...news },
        pingRttMs,
        receipt: newReceipt(peer, channel),
        events,
        update: { kind: "snapshot", tick, bytes },
      },
      round.nowMs,
    );
    channel.updatedTick = channel.changedTick = channel.levelTick = tick;
    channel.isQuiet = false;
    channel.needsResync = false;
    peer.eventsSentThrough = tick;
  }

  #controlFor(peer: Peer, channel: Channel): Control | undefined {
    if (!channel.needsSetup) return undefined;
    const { game, seed, simulation, replication } = this.#authority;
    const [slot, following] = [simulation.slotOf(peer.viewpoint), peer.followed?.target];
    const setup: Setup = { settings: game.settings, slot, following, ...replication.setup(this.code, seed) };
    const { messageBytes, messageDepth, messagesPerSecond, bytesPerSecond } = this.#roster.options.limits;
    const limits = { messageBytes, messageDepth, messagesPerSecond, bytesPerSecond };
    const welcome = channel.isWelcomed
      ? undefined
      : {
          ...channel.location,
          id: peer.id,
          eventsReceived: peer.acks.received,
          eventsThrough: peer.eventsSentThrough,
          sharedTick: peer.sharedTick < peer.eventsSentThrough ? peer.sharedTick : undefined,
          lineage: this.#roster.lineage,
          limits,
        };
    channel.needsSetup = false;
    channel.isWelcomed = true;
    return { welcome, setup };
  }

  /** Who is online may be a secret, so only a game that asks has it sent. */
  #noteFacts(from: Facts): void {
    const { simulation, game } = this.#authority;
    const readsOnline = simulation.readsOnline || this.#facts?.readsOnline === true;
    if (this.#facts?.from === from && this.#facts.readsOnline === readsOnline) return;
    const named = (id: string | number): (string | number) | never[] =>
      game.settings.kind === "room" ? id : (simulation.slotOf(String(id)) ?? []);
    const online = readsOnline ? new Set([...(from.online ?? [])].flatMap(named)) : undefined;
    this.#facts = { told: { clock: from.clock, online }, from, readsOnline };
  }

  #news(peer: Peer, channel: Channel): Control | undefined {
    const rejections = newRejections(peer, channel);
    const told = this.#facts?.told;
    if (told === channel.factsSent) return rejections;
    const facts = changeOf(channel.factsSent, told);
    channel.factsSent = told;
    return facts ? { ...rejections, facts } : rejections;
  }

  #send(channel: Channel, packet: ServerPacket, nowMs: number, arena?: ByteArena): readonly Uint8Array[] {
    if (!packet.update && !packet.events?.length && packet.pingRttMs === undefined) return [];
    const dated = channel.withDate(packet, this.#roster.options.pacer, nowMs);
    const isLent = arena && !dated.control && channel.link.copiesPackets;
    const parts = encodeServerPacket(dated, isLent ? arena.scratch : this.#pool);
    channel.send(parts, packet.update?.kind === "snapshot", nowMs);
    return parts;
  }
}
