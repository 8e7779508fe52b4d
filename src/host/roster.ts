import type { TickworkError } from "../core/errors.ts";
import type { Hello, Lineage } from "../core/protocol/client-message.ts";
import type { Limits } from "../core/protocol/limits.ts";
import type { Link, LinkListener } from "../core/protocol/link.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import type { KickOptions } from "../core/simulation/effect.ts";
import type { JoinParts, LeaveReason } from "../core/simulation/frame.ts";
import { AckTable } from "./ack-table.ts";
import type { Authority, TickResult } from "./authority.ts";
import { BanList } from "./ban-list.ts";
import { Channel, refuse } from "./channel.ts";
import { DrainingLinks } from "./draining-links.ts";
import { Inbox, type Waiting } from "./inbox.ts";
import { KeptPlaces } from "./kept-places.ts";
import { lastSharedTick } from "./lineage.ts";
import { forgiveStall, silentSinceMs } from "./liveness.ts";
import type { HostObserver } from "./observer.ts";
import { PacketReceiver } from "./packet-receiver.ts";
import { type ClientIdentity, Peer } from "./peer.ts";
import { PendingRequests } from "./pending-requests.ts";
import { roomFull } from "./refusals.ts";
import { RoomLock } from "./room-lock.ts";
import type { Pacer } from "./sleep.ts";
import type { SpectatorDelay } from "./spectator-delay.ts";

/** What a player who comes from another room has, beyond the grace time, to link. */
const ARRIVAL_MS = 5000;

export interface RosterOptions {
  readonly limits: Limits;
  readonly observer: HostObserver;
  readonly graceMs: number;
  readonly pacer?: Pacer;
}

/** A room's peers and their links: who comes, and when they are gone. */
export class Roster {
  /** What the game told everyone as it ended the room. */
  announcement: unknown;
  lineage: Lineage = [];
  readonly acks = new AckTable(() => this.authority.nextTick);
  readonly inbox = new Inbox(this.acks);
  readonly requests = new PendingRequests(this.inbox);
  readonly places = new KeptPlaces();
  readonly draining = new DrainingLinks();
  readonly bans = new BanList();
  readonly lock = new RoomLock();
  readonly #players = new Map<string, Peer>();
  readonly #spectators = new Map<string, Peer>();
  #everyone: readonly Peer[] = [];
  /** In a game that delays its spectators. They are in its roster, and not in this one. */
  delay: SpectatorDelay | undefined;
  /** When `expire` is next to be called. */
  expectedAtMs: number;
  /** Call it before anything that a sleeping room must tick for. */
  wake: (isUrgent?: boolean) => void = () => {};
  /** Since the journal was last told who is absent. */
  hasAnyReturned = false;

  constructor(
    readonly authority: Authority,
    readonly options: RosterOptions,
    nowMs: number,
  ) {
    this.expectedAtMs = nowMs;
    this.inbox.onAdd = ({ kind }) => this.wake(kind === "event" || kind === "reply");
  }

  /** Those admitted to play and not on their way out, linked or not. */
  get players(): ReadonlyMap<string, Peer> {
    return this.#players;
  }

  get spectators(): ReadonlyMap<string, Peer> {
    return this.#spectators;
  }

  /** Players and spectators. */
  get everyone(): readonly Peer[] {
    return this.#everyone;
  }

  /** Places held by players, by leavers whom the game has not let go, or for those on their way. */
  placesTaken(nowMs: number, exceptFor?: string): number {
    const kept = this.places.inForce(nowMs).filter(([id]) => id !== exceptFor && !this.#players.has(id));
    const { keptLeaves } = this.inbox;
    const leavers = keptLeaves.size - Number(exceptFor !== undefined && keptLeaves.has(exceptFor));
    return this.#players.size + leavers + kept.length;
  }

  /** Seats a player whom a resumed room's game knows. */
  seatResumed(id: string, isLeaving: boolean): Peer {
    const peer = this.#seat(new Peer(id));
    if (!isLeaving) this.#list(peer, true);
    return peer;
  }

  /** Offers the kept leaves to the game again, as its code may have changed. */
  retryLeaves(): void {
    for (const [id, reason] of [...this.inbox.keptLeaves]) {
      this.inbox.releaseLeave(id);
      this.inbox.addLeave(this.#seat(new Peer(id)), reason);
    }
  }

  /** A leave has been kept, so whoever was admitted in the hope of its id or its place cannot join. */
  keepPlace(id: string): void {
    const returned = this.#players.get(id);
    if (returned) this.#seatAgain(returned);
    const { maxPeers } = this.authority.game.settings;
    const last = [...this.#players.values()].findLast(({ hasJoined }) => !hasJoined);
    const taken = new Set([...this.#players.keys(), ...this.inbox.keptLeaves.keys()]).size;
    if (last && taken > maxPeers) this.expel(last, roomFull(maxPeers, "players"));
  }

  admit(link: Link, client: ClientIdentity, hello: Hello, nowMs: number): LinkListener {
    this.wake();
    this.bans.check(client.id, nowMs);
    this.acks.check(client.id, hello);
    const peer = this.#reconnect(client.id, hello, nowMs) ?? this.#connect(client, hello, nowMs);
    peer.sharedTick = lastSharedTick(this.lineage, hello.lineage);
    peer.resume(hello, peer.isSpectator ? peer.acks : this.acks.open(client.id, hello));
    peer.guestAddress = client.guestAddress;
    peer.account = client.account;
    peer.channel = new Channel(link, client.location, this.options.limits, nowMs);
    return new PacketReceiver(peer, peer.channel, this);
  }

  /** Throws unless there is a place for a player. */
  checkPlace(id: string, nowMs: number): void {
    const { maxPeers } = this.authority.game.settings;
    if (this.#players.has(id)) return;
    this.lock.check(id);
    if (this.placesTaken(nowMs, id) >= maxPeers) throw roomFull(maxPeers, "players");
  }

  /** Has a player from another room join, before its page has a link here. */
  seatArrival(id: string, parts: JoinParts, nowMs: number): Peer {
    const peer = new Peer(id);
    peer.droppedAtMs = nowMs + ARRIVAL_MS;
    this.places.free(id);
    this.#list(peer, true);
    this.inbox.addJoin(peer, parts);
    return peer;
  }

  /** Has a player leave as `"moved"`, after the events that it has sent. With no `refusal` its link stays, to be sent on. */
  moveOut(id: string, refusal?: Refusal): void {
    const peer = this.#players.get(id);
    if (!peer) return;
    if (peer.channel && refusal) refuse(peer.channel.link, refusal);
    else if (peer.channel) this.draining.add(peer.channel.link, peer, true);
    this.#remove(peer, "moved");
  }

  /** Its client says how far it has the game's events. Before a welcome that may be of ticks that were undone. */
  acknowledge(peer: Peer, eventsThrough: number): void {
    if (peer.undoneAfterTick !== undefined) {
      if (!peer.channel?.isWelcomed) return;
      peer.undoneAfterTick = undefined;
      this.hasAnyReturned = true;
    }
    peer.acknowledge(eventsThrough);
  }

  /** The peer said goodbye. A player's link stays until its leave is durable. */
  leave(peer: Peer, link: Link): void {
    this.#remove(peer, "left");
    if (peer.isSpectator || !peer.hasJoined) link.close();
    else this.draining.add(link, peer);
  }

  /** Carries out the joins and leaves that a tick took. */
  applyJoinsAndLeaves(taken: readonly Waiting[], { verdict }: TickResult): void {
    for (const { entry, peer } of taken) {
      if (entry.kind === "reply") this.requests.finish(entry.request);
      if (peer && entry.kind === "join") peer.isJoinTaken = true;
      if (!peer || verdict.culprits.has(entry)) continue;
      if (entry.kind === "leave") this.options.observer.left?.(peer, entry.reason);
      if (entry.kind !== "join") continue;
      // It is owed the events of its join's tick, which is already in the log.
      this.#markJoined(peer, this.authority.nextTick - 2);
      this.options.observer.joined?.(peer);
      // It went while its join waited for blame.
      if (this.#players.get(peer.id) !== peer) this.inbox.addLeave(peer, "timeout");
    }
  }

  get awaitsCommit(): boolean {
    return this.acks.hasUnconfirmed || this.draining.size > 0;
  }

  /** Returns the function to call once all that has run so far is durable, if any client waits for that. */
  awaitDurable(): (() => void) | undefined {
    return this.draining.awaitDurable(this.inbox.present, this.acks.awaitDurable());
  }

  /** Each tick, gives up silent links and peers whose grace time is over. A stall counts against nobody. */
  expire(nowMs: number): void {
    const stalledMs = nowMs - this.expectedAtMs;
    this.expectedAtMs = nowMs + 1000 / this.authority.game.settings.tickRate;
    for (const peer of this.#everyone) {
      const { channel } = peer;
      forgiveStall(peer, stalledMs, nowMs);
      const sinceMs = channel && silentSinceMs(channel, nowMs);
      if (channel && sinceMs !== undefined) {
        const silent = new Refusal("too-slow", "The server heard nothing from this client for too long.");
        refuse(channel.link, silent);
        this.drop(peer, sinceMs);
      } else if (!channel && nowMs - peer.droppedAtMs >= this.options.graceMs) {
        this.#remove(peer, "timeout");
      }
    }
  }

  /** When the first player whose link is down times out. */
  get graceEndsAtMs(): number {
    let droppedAtMs = Infinity;
    for (const peer of this.#everyone)
      if (!peer.channel) droppedAtMs = Math.min(droppedAtMs, peer.droppedAtMs);
    return droppedAtMs + this.options.graceMs;
  }

  /** For the test kit: grace times, bans and reservations have run for this much longer. */
  age(ms: number): void {
    this.delay?.age(ms);
    for (const peer of this.#everyone) peer.droppedAtMs -= ms;
    for (const [id, untilMs] of this.bans.inForce(-Infinity)) this.bans.add(id, untilMs - ms);
    this.places.restore(this.places.inForce(-Infinity).map(([id, untilMs]) => [id, untilMs - ms]));
  }

  /** Each link's next update is a snapshot. */
  requireSnapshots(withSetup: boolean): void {
    for (const { channel } of this.#everyone) {
      if (!channel) continue;
      channel.updatedTick = undefined;
      channel.isSlow = false;
      channel.needsSetup ||= withSetup;
    }
  }

  /** Closes every link. The players keep their places. */
  disconnectAll(refusal: Refusal, nowMs: number): void {
    this.draining.refuseAll(refusal);
    for (const peer of this.#everyone) {
      if (!peer.channel) continue;
      refuse(peer.channel.link, refusal, peer.redirect);
      this.drop(peer, nowMs);
    }
  }

  /** Removes a peer with a reason, and whatever it has sent that is still waiting. */
  expel(peer: Peer, refusal: TickworkError, reason: LeaveReason = "left"): void {
    if (!this.#everyone.includes(peer)) return;
    if (peer.channel) refuse(peer.channel.link, refusal);
    this.inbox.discard(peer);
    this.#remove(peer, reason);
  }

  /** `who` is an id, or a world's slot. */
  kick(who: string | number, { banMs = 0, reason }: KickOptions, nowMs: number): void {
    const id =
      typeof who === "string" ? who : [...this.#players.values()].find(({ slot }) => slot === who)?.id;
    if (id === undefined) return;
    this.lock.forget(id);
    if (banMs > 0) this.bans.add(id, nowMs + banMs);
    const kicked = new Refusal("kicked", reason || "The game removed this player from the room.");
    for (const peer of this.#everyone) if (peer.id === id) this.expel(peer, kicked);
    this.delay?.roster?.kick(id, { reason }, nowMs);
  }

  #reconnect(id: string, hello: Hello, nowMs: number): Peer | undefined {
    const peer = (hello.spectate ? this.#spectators : this.#players).get(id);
    // Acks with no instance are those of a resumed room's player who has yet to return.
    if (hello.parting && !(peer && ["", hello.instance].includes(peer.acks.instance)))
      throw new Refusal("replaced", "This player has left, or is back on another page.");
    if (!peer) return undefined;
    const replaced = new Refusal("replaced", "This player has connected again from somewhere else.");
    if (peer.hasOutlived(hello) || peer.isKeptFrom(hello)) throw replaced;
    if (peer.channel) refuse(peer.channel.link, replaced);
    peer.unlink();
    peer.droppedAtMs = nowMs;
    return peer;
  }

  #connect(client: ClientIdentity, hello: Hello, nowMs: number): Peer {
    const { id } = client;
    const isSpectator = Boolean(hello.spectate);
    const most = this.options.limits.spectatorsPerRoom;
    if (!isSpectator) this.checkPlace(id, nowMs);
    else if (this.#spectators.size >= most) throw roomFull(most, "spectators");
    const peer = new Peer(id, isSpectator);
    this.#list(peer, true);
    if (isSpectator) {
      peer.hasJoined = true;
      peer.eventsSentThrough = peer.eventsAckedThrough = this.authority.nextTick - 1;
    } else if (this.inbox.keptLeaves.has(id)) {
      this.#seatAgain(peer);
    } else {
      this.inbox.addJoin(peer, client);
    }
    return peer;
  }

  /** For a player whose join the game saw before there was this peer. */
  #seat(peer: Peer): Peer {
    this.#markJoined(peer, this.authority.nextTick - 1);
    this.inbox.addPresent(peer);
    return peer;
  }

  #markJoined(peer: Peer, eventsThrough: number): void {
    peer.hasJoined = true;
    peer.slot = this.authority.simulation.slotOf(peer.id);
    peer.eventsSentThrough = peer.eventsAckedThrough = eventsThrough;
  }

  /** The game never saw this player leave, so it goes on as after a reconnect. */
  #seatAgain(peer: Peer): void {
    this.requests.failTransfer(peer.id, "The game could not take the player's leave.", true);
    this.inbox.releaseLeave(peer.id);
    this.inbox.discard(peer);
    this.#seat(peer);
  }

  /** Its link is gone. A player has the grace time to return. */
  drop(peer: Peer, atMs: number): void {
    this.wake();
    peer.unlink();
    peer.droppedAtMs = atMs;
    if (!peer.hasJoined || peer.isSpectator) this.#remove(peer, "timeout");
  }

  #remove(peer: Peer, reason: LeaveReason): void {
    this.wake();
    peer.unlink();
    this.#list(peer, false);
    if (peer.isSpectator) return;
    this.requests.failTransfer(peer.id, "The player left before it could be moved.");
    this.acks.depart(peer.id, this.#players);
    if (peer.hasJoined) this.inbox.addLeave(peer, reason);
    else this.inbox.discard(peer);
  }

  #list(peer: Peer, isListed: boolean): void {
    const peers = peer.isSpectator ? this.#spectators : this.#players;
    if (isListed) peers.set(peer.id, peer);
    else peers.delete(peer.id);
    this.#everyone = [...this.#players.values(), ...this.#spectators.values()];
  }
}
