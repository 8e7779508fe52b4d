import { malformed } from "../../codec/byte-reader.ts";
import { TickworkError } from "../../errors.ts";
import type { ClientMessage, Hello, PayloadMessage } from "../../protocol/client-message.ts";
import { eventWindow, type Limits, SILENCE_MS } from "../../protocol/limits.ts";
import type { Link, LinkListener } from "../../protocol/link.ts";
import { decodePayload } from "../../protocol/payload.ts";
import { Refusal } from "../../protocol/refusal.ts";
import type { LeaveReason } from "../../simulation/frame.ts";
import { PING_INTERVAL_MS } from "./broadcaster.ts";
import { Channel, refuse } from "./channel.ts";
import type { Inbox } from "./inbox.ts";
import type { HostObserver } from "./observer.ts";
import { Peer } from "./peer.ts";
import type { Referee } from "./referee.ts";

/** A stamp further ahead than this is brought back, so that nothing waits long. */
const MAX_LEAD_SECONDS = 2;
const MAX_REPORT_LENGTH = 500;

export interface RosterOptions {
  readonly limits: Limits;
  readonly graceMs: number;
  readonly observer: HostObserver;
}

/** A room's peers and their links: who comes, what they send, and when they are gone. */
export class Roster {
  readonly #peers = new Map<string, Peer>();
  readonly #inbox: Inbox;
  readonly #referee: Referee;
  readonly #options: RosterOptions;

  constructor(inbox: Inbox, referee: Referee, options: RosterOptions) {
    this.#inbox = inbox;
    this.#referee = referee;
    this.#options = options;
  }

  /** Those admitted and not on their way out, linked or not. */
  get peers(): ReadonlyMap<string, Peer> {
    return this.#peers;
  }

  admit(link: Link, id: string, hello: Hello, nowMs: number): LinkListener {
    const peer = this.#takeBack(id, hello, nowMs) ?? this.#takeIn(id, hello);
    const channel = new Channel(link, this.#options.limits, nowMs);
    peer.channel = channel;
    return {
      receive: (packet, atMs) => {
        if (peer.channel !== channel) return;
        try {
          this.#handle(peer, channel, channel.read(packet, atMs));
        } catch (error) {
          if (!(error instanceof TickworkError)) throw error;
          this.expel(peer, error);
        }
      },
      closed: (atMs) => {
        if (peer.channel === channel) this.#drop(peer, atMs);
      },
    };
  }

  /** Gives up silent links, and peers whose grace time is over. */
  expire(nowMs: number): void {
    for (const peer of this.#peers.values()) {
      const { channel } = peer;
      if (channel && nowMs - channel.heardAtMs > SILENCE_MS + PING_INTERVAL_MS) {
        refuse(
          channel.link,
          new Refusal("too-slow", "The server heard nothing from this client for too long."),
        );
        // The link may have been good until the next pong was due.
        this.#drop(peer, channel.heardAtMs + PING_INTERVAL_MS);
      } else if (!channel && nowMs - peer.droppedAtMs >= this.#options.graceMs) {
        this.remove(peer, "timeout");
      }
    }
  }

  /** The room was not running for a while, which is no peer's fault. */
  excuse(pausedMs: number, nowMs: number): void {
    for (const peer of this.#peers.values()) {
      peer.droppedAtMs = Math.min(nowMs, peer.droppedAtMs + pausedMs);
      if (peer.channel) peer.channel.heardAtMs = Math.min(nowMs, peer.channel.heardAtMs + pausedMs);
    }
  }

  /** Closes every link. The peers keep their places. */
  disconnectAll(refusal: Refusal, nowMs: number): void {
    for (const peer of this.#peers.values()) {
      if (!peer.channel) continue;
      refuse(peer.channel.link, refusal);
      this.#drop(peer, nowMs);
    }
  }

  /** Removes a peer with a reason, and whatever it has sent that is still waiting. */
  expel(peer: Peer, refusal: TickworkError): void {
    if (this.#peers.get(peer.id) !== peer) return;
    if (peer.channel) refuse(peer.channel.link, refusal);
    this.#inbox.discard(peer);
    this.remove(peer, "left");
  }

  remove(peer: Peer, reason: LeaveReason): void {
    peer.unlink();
    this.#peers.delete(peer.id);
    if (peer.hasJoined) this.#inbox.addLeave(peer, reason);
    else this.#inbox.discard(peer);
  }

  #takeBack(id: string, hello: Hello, nowMs: number): Peer | undefined {
    const peer = this.#peers.get(id);
    if (!peer) return undefined;
    const replaced = new Refusal("replaced", "This player has connected again from somewhere else.");
    if (peer.hasOutlived(hello)) throw replaced;
    if (peer.channel) refuse(peer.channel.link, replaced);
    peer.unlink();
    peer.droppedAtMs = nowMs;
    peer.resume(hello);
    return peer;
  }

  #takeIn(id: string, hello: Hello): Peer {
    const { maxPeers } = this.#referee.game.settings;
    if (this.#peers.size >= maxPeers) {
      throw new Refusal("room-full", `This room is full: it holds ${maxPeers} players. Try another room.`);
    }
    const peer = new Peer(id, hello);
    this.#peers.set(id, peer);
    this.#inbox.addJoin(peer);
    return peer;
  }

  #drop(peer: Peer, atMs: number): void {
    peer.unlink();
    peer.droppedAtMs = atMs;
    if (!peer.hasJoined) this.remove(peer, "timeout");
  }

  #handle(peer: Peer, channel: Channel, message: ClientMessage): void {
    switch (message.kind) {
      case "input":
      case "event":
        if (!channel.isWelcomed) throw malformed("a message before the welcome");
        this.#accept(peer, message);
        break;
      case "pong":
        channel.endPing(channel.heardAtMs);
        peer.acknowledge(message.eventsThrough);
        break;
      case "alive":
        peer.acknowledge(message.eventsThrough);
        break;
      case "leave":
        channel.link.close();
        this.remove(peer, "left");
        break;
      case "resync":
        channel.needsHealing = this.#referee.game.settings.sync === "rollback";
        break;
      case "desync":
        this.#options.observer.desync(peer.id, message.report.slice(0, MAX_REPORT_LENGTH));
        break;
      case "hello":
        throw malformed("a second hello");
    }
  }

  #accept(peer: Peer, { kind, tick: stamp, json }: PayloadMessage): void {
    const { game, nextTick } = this.#referee;
    const screened = this.#screen(peer, kind, decodePayload(json, this.#options.limits));
    // A late message moves to the next open tick.
    const tick = Math.max(
      nextTick,
      Math.min(stamp, nextTick + Math.ceil(MAX_LEAD_SECONDS * game.settings.tickRate)),
    );
    if (kind === "input") {
      if (screened) peer.hold(tick, screened.data);
      return;
    }
    const { lane } = peer;
    const window = eventWindow(this.#options.limits);
    if (lane.received - lane.settled >= window.count || lane.unsettledBytes >= window.bytes) {
      throw new Refusal("rate-limit", "This client sent events faster than the game takes them.");
    }
    lane.received++;
    lane.unsettledBytes += json.length;
    this.#inbox.add({
      entry: { kind, id: peer.id, data: screened?.data },
      peer,
      notBeforeTick: peer.scheduleEvent(tick, screened && game.paceKind(screened.data)),
      receipt: { lane, bytes: json.length },
      isRefused: !screened,
    });
  }

  #screen(peer: Peer, lane: "input" | "event", sent: unknown): { readonly data: unknown } | undefined {
    const { game, nextTick } = this.#referee;
    const { observer } = this.#options;
    try {
      const data = game.screen(lane, peer.id, sent);
      return observer.allows?.(peer, lane, data) === false ? undefined : { data };
    } catch (thrown) {
      observer.fault({ tick: nextTick, thrown, sender: peer.id });
      return undefined;
    }
  }
}
