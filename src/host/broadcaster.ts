import { ByteWriter } from "../core/codec/byte-writer.ts";
import { encodeCheckpoint } from "../core/journal/checkpoint.ts";
import type { Limits } from "../core/protocol/limits.ts";
import {
  type Control,
  encodeServerPacket,
  type Receipt,
  type ServerPacket,
  type Setup,
  type Update,
} from "../core/protocol/server-packet.ts";
import { TokenBucket } from "../core/protocol/token-bucket.ts";
import { SERVER_ID } from "../core/simulation/frame.ts";
import type { Authority, TickResult } from "./authority.ts";
import type { Channel } from "./channel.ts";
import type { EventHistory } from "./event-history.ts";
import type { Peer } from "./peer.ts";

export const PING_INTERVAL_MS = 1000;
/** A client that predicts sets its clock by the round trip, so it is measured more often. */
const PREDICTING_PING_INTERVAL_MS = 250;
/** Snapshots are dear, so clients that reconnect on and on must not be able to take a room's time with them. */
const SNAPSHOT_BYTES_PER_SECOND = 8 * 1024 * 1024;

/** One tick's sending. */
interface Round {
  readonly tickResult: TickResult;
  /** Under rollback, unless no tick was run and peers are only kept company. */
  readonly frameBytes: Uint8Array | undefined;
  readonly nowMs: number;
  readonly hash: number | undefined;
  readonly hasPrivateEvents: boolean;
  /** Settled once for all, or a peer that keeps asking would leave nothing for those after it. */
  readonly hasSnapshotBudget: boolean;
  checkpoint?: Uint8Array;
  lastSnapshot?: Uint8Array;
  /** The last packet that held nothing personal, for the next peer with the same update. */
  shared?: { readonly update: Update; readonly parts: readonly Uint8Array[] };
}

/** Turns each sealed tick into at most one packet for each peer. */
export class Broadcaster {
  /** The hash of the bundle that clients run, if they run one. */
  code: string;
  readonly #authority: Authority;
  readonly #limits: Limits;
  readonly #history: EventHistory;
  readonly #snapshotBudget: TokenBucket;
  #writer = new ByteWriter();

  constructor(authority: Authority, history: EventHistory, code: string, limits: Limits, nowMs: number) {
    this.code = code;
    this.#authority = authority;
    this.#limits = limits;
    this.#history = history;
    this.#snapshotBudget = new TokenBucket(SNAPSHOT_BYTES_PER_SECOND, SNAPSHOT_BYTES_PER_SECOND * 4, nowMs);
  }

  /** Whether a channel has no chain of updates, and could start one now. */
  canSnapshot(channel: Channel, nowMs: number): boolean {
    return channel.awaitsSnapshot(nowMs) && this.#snapshotBudget.isOpen(nowMs);
  }

  /** Returns the peers that have missed events which are no longer kept. */
  broadcast(
    tickResult: TickResult,
    frameBytes: Uint8Array | undefined,
    peers: readonly Peer[],
    nowMs: number,
  ): Peer[] {
    const { tick } = tickResult.frame;
    const { tickRate } = this.#authority.game.settings;
    const isHashed = frameBytes !== undefined && tick % Math.ceil(tickRate) === 0;
    const round: Round = {
      tickResult,
      frameBytes,
      nowMs,
      hash: isHashed ? this.#authority.simulation.hash() : undefined,
      hasPrivateEvents: tickResult.emitted.some(({ to }) => to !== undefined && to !== SERVER_ID),
      hasSnapshotBudget: this.#snapshotBudget.isOpen(nowMs),
    };
    this.#history.add(tick, tickResult.emitted);
    const lost: Peer[] = [];
    for (const peer of peers) {
      if (peer.channel && !this.#serve(peer, peer.channel, round)) lost.push(peer);
    }
    this.#history.trim(peers);
    return lost;
  }

  /** Keeps links alive while there is no state to send. */
  ping(peers: Iterable<Peer>, nowMs: number): void {
    for (const { channel } of peers)
      if (channel) this.#send(channel, { pingRttMs: this.#startPing(channel, nowMs) });
  }

  /** The round trip to send with a ping, if one is due. */
  #startPing(channel: Channel, nowMs: number): number | undefined {
    const { predict, sync } = this.#authority.game.settings;
    const intervalMs = predict || sync === "rollback" ? PREDICTING_PING_INTERVAL_MS : PING_INTERVAL_MS;
    return channel.startPing(nowMs, intervalMs) ? channel.rttMs : undefined;
  }

  #serve(peer: Peer, channel: Channel, round: Round): boolean {
    const pingRttMs = this.#startPing(channel, round.nowMs);
    if (channel.updatedTick !== undefined && channel.isCongested(round.nowMs))
      channel.updatedTick = undefined;

    if (channel.updatedTick !== undefined) {
      this.#sendStep(peer, channel, channel.updatedTick, round, pingRttMs);
      if (!channel.needsHealing || !round.hasSnapshotBudget) return true;
      return this.#sendSnapshot(peer, channel, round, undefined);
    }
    if (peer.hasJoined && round.hasSnapshotBudget && channel.awaitsSnapshot(round.nowMs)) {
      return this.#sendSnapshot(peer, channel, round, pingRttMs);
    }
    this.#send(channel, { pingRttMs });
    return true;
  }

  #sendStep(
    peer: Peer,
    channel: Channel,
    fromTick: number,
    round: Round,
    pingRttMs: number | undefined,
  ): void {
    const { frame, emitted, feed } = round.tickResult;
    const isRollback = this.#authority.game.settings.sync === "rollback";
    const bytes = isRollback ? round.frameBytes : feed?.delta(peer.viewer);
    const ticks = frame.tick - fromTick;
    const control = bytes && this.#newRejections(peer, channel);
    // Sent only with an update, so that a predicting client knows which of its events that state includes.
    const receipt = bytes && this.#newReceipt(peer, channel);
    if (bytes) channel.updatedTick = frame.tick;
    peer.eventsSentThrough = frame.tick;

    const isShareable = pingRttMs === undefined && !receipt && !control && !round.hasPrivateEvents;
    const { shared } = round;
    if (
      isShareable &&
      shared?.update.kind === "step" &&
      shared.update.bytes === bytes &&
      shared.update.ticks === ticks
    ) {
      channel.send(shared.parts, false);
      return;
    }
    // Under rollback each client's own simulation emits the events.
    const events =
      isRollback || emitted.length === 0 ? undefined : this.#history.after(frame.tick - 1, peer.viewer);
    const update: Update | undefined = bytes && { kind: "step", ticks, bytes };
    const parts = this.#send(channel, { control, pingRttMs, receipt, events, hash: round.hash, update });
    if (isShareable && update) round.shared = { update, parts };
  }

  #sendSnapshot(peer: Peer, channel: Channel, round: Round, pingRttMs: number | undefined): boolean {
    const events = this.#history.after(peer.eventsSentThrough, peer.viewer);
    if (!events) return false;
    const bytes = this.#snapshotFor(peer, round);
    if (!bytes) {
      this.#send(channel, { pingRttMs });
      return true;
    }
    if (bytes !== round.lastSnapshot) this.#snapshotBudget.spend(bytes.length);
    round.lastSnapshot = bytes;
    const { tick } = round.tickResult.frame;
    const [setup, rejections] = [this.#controlFor(peer, channel), this.#newRejections(peer, channel)];
    this.#send(channel, {
      control: (setup || rejections) && { ...setup, ...rejections },
      pingRttMs,
      receipt: this.#newReceipt(peer, channel),
      events,
      update: { kind: "snapshot", tick, bytes },
    });
    // The writer has grown to a snapshot's size, which steps do not need.
    this.#writer = new ByteWriter();
    channel.updatedTick = tick;
    channel.needsHealing = false;
    peer.eventsSentThrough = tick;
    return true;
  }

  #snapshotFor(peer: Peer, round: Round): Uint8Array | undefined {
    const { game, log, simulation } = this.#authority;
    if (game.settings.sync === "state") return round.tickResult.feed?.snapshot(peer.viewer);
    round.checkpoint ??= encodeCheckpoint(log.checkpointOf(simulation));
    return round.checkpoint;
  }

  #controlFor(peer: Peer, channel: Channel): Control | undefined {
    if (!channel.needsSetup) return undefined;
    const { game, seed, simulation } = this.#authority;
    const { settings } = game;
    const isRollback = settings.sync === "rollback";
    const setup: Setup = {
      settings,
      slot: simulation.slotOf(peer.viewer),
      code: isRollback || settings.predict ? this.code : undefined,
      seed: isRollback ? [...seed] : undefined,
    };
    const { messageBytes, messageDepth, messagesPerSecond, bytesPerSecond } = this.#limits;
    const limits = { messageBytes, messageDepth, messagesPerSecond, bytesPerSecond };
    const welcome = channel.isWelcomed
      ? undefined
      : {
          ...channel.location,
          id: peer.id,
          eventsReceived: peer.lane.received,
          eventsThrough: peer.eventsSentThrough,
          limits,
        };
    channel.needsSetup = false;
    channel.isWelcomed = true;
    return { welcome, setup };
  }

  /** What the game did not take from a peer. It goes with the receipt that first covers it, so call this first. */
  #newRejections({ lane: { rejected } }: Peer, channel: Channel): Control | undefined {
    const { refusedInputs, droppedInput, receiptSent } = channel;
    const told = receiptSent?.settled ?? 0;
    const hasEvents = rejected !== undefined && rejected[rejected.length - 1] >= told;
    if (!hasEvents && !refusedInputs && !droppedInput) return undefined;
    channel.refusedInputs = channel.droppedInput = undefined;
    const rejectedEvents = hasEvents ? rejected.filter((serial) => serial >= told) : undefined;
    return { refusedInputs, droppedInput, rejectedEvents };
  }

  #newReceipt({ lane: { settled, durable } }: Peer, channel: Channel): Receipt | undefined {
    if (channel.receiptSent?.settled === settled && channel.receiptSent.durable === durable) return undefined;
    channel.receiptSent = { settled, durable };
    return channel.receiptSent;
  }

  #send(channel: Channel, packet: ServerPacket): readonly Uint8Array[] {
    if (!packet.update && !packet.events?.length && packet.pingRttMs === undefined) return [];
    const parts = encodeServerPacket(packet, this.#writer);
    channel.send(parts, packet.update?.kind === "snapshot");
    return parts;
  }
}
