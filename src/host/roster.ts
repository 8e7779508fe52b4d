import { TickworkError } from "../core/errors.ts";
import type { Hello } from "../core/protocol/client-message.ts";
import { SILENCE_MS } from "../core/protocol/limits.ts";
import type { Link, LinkListener } from "../core/protocol/link.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import type { RoomLocation } from "../core/protocol/server-packet.ts";
import type { LeaveReason } from "../core/simulation/frame.ts";
import type { Authority } from "./authority.ts";
import { PING_INTERVAL_MS } from "./broadcaster.ts";
import { Channel, refuse } from "./channel.ts";
import { DrainingLinks } from "./draining-links.ts";
import type { Inbox } from "./inbox.ts";
import { Intake, type IntakeOptions } from "./intake.ts";
import type { Ledger } from "./ledger.ts";
import { Peer } from "./peer.ts";
import type { HostSnapshot } from "./resumption.ts";

export interface RosterOptions extends IntakeOptions {
  readonly graceMs: number;
}

/** Someone whom the server has let through to a room. */
export interface Guest {
  readonly id: string;
  /** Trusted data for the game's `join`. */
  readonly data?: unknown;
  readonly location: RoomLocation;
}

/** A room's peers and their links: who comes, and when they are gone. */
export class Roster {
  reserved: HostSnapshot["reserved"] = { ids: [], untilMs: 0 };
  readonly #players = new Map<string, Peer>();
  readonly #spectators = new Map<string, Peer>();
  #everyone: readonly Peer[] = [];
  #draining: DrainingLinks | undefined;
  readonly #inbox: Inbox;
  readonly #ledger: Ledger;
  readonly #authority: Authority;
  readonly #intake: Intake;
  readonly #options: RosterOptions;

  constructor(inbox: Inbox, ledger: Ledger, authority: Authority, options: RosterOptions) {
    this.#inbox = inbox;
    this.#ledger = ledger;
    this.#authority = authority;
    this.#intake = new Intake(inbox, authority, options);
    this.#options = options;
  }

  /** Those admitted to play and not on their way out, linked or not. */
  get players(): ReadonlyMap<string, Peer> {
    return this.#players;
  }

  get spectatorCount(): number {
    return this.#spectators.size;
  }

  /** Players and spectators. */
  get everyone(): readonly Peer[] {
    return this.#everyone;
  }

  /** Places held by players, by leavers whom the game has not let go, or for those who were matched into the room. */
  placesTaken(nowMs: number, exceptFor?: string): number {
    const { ids, untilMs } = this.reserved;
    const kept = nowMs < untilMs ? ids.filter((id) => id !== exceptFor && !this.#players.has(id)) : [];
    const { keptLeaves } = this.#ledger;
    const leavers = keptLeaves.size - Number(exceptFor !== undefined && keptLeaves.has(exceptFor));
    return this.#players.size + leavers + kept.length;
  }

  /** Takes back the players of a resumed room. Each has the grace time to return. */
  restore({ present, waiting, reserved, history }: HostSnapshot, nowMs: number): void {
    this.reserved = reserved;
    for (const id of present) {
      const peer = this.#seat(new Peer(id, this.#ledger.placeholderFor(id)));
      peer.droppedAtMs = nowMs;
      peer.eventsAckedThrough = Math.min(
        peer.eventsSentThrough,
        (history.events.at(0)?.tick ?? Infinity) - 1,
      );
      if (!waiting.some((entry) => entry.kind === "leave" && entry.id === id)) this.#list(peer, true);
    }
    for (const entry of waiting)
      this.#inbox.add({ entry, peer: this.#inbox.present.find(({ id }) => id === entry.id) });
    this.retryLeaves();
  }

  /** Offers the kept leaves to the game again, as its code may have changed. */
  retryLeaves(): void {
    for (const [id, reason] of [...this.#ledger.keptLeaves]) {
      this.#ledger.releaseLeave(id);
      this.#inbox.addLeave(this.#seat(new Peer(id, this.#ledger.placeholderFor(id))), reason);
    }
  }

  /** A leave has been kept, so whoever was admitted in the hope of its id or its place cannot join. */
  keepPlace(id: string): void {
    const returned = this.#players.get(id);
    if (returned) this.#seatAgain(returned);
    const { maxPeers } = this.#authority.game.settings;
    const last = [...this.#players.values()].findLast(({ hasJoined }) => !hasJoined);
    const taken = new Set([...this.#players.keys(), ...this.#ledger.keptLeaves.keys()]).size;
    if (last && taken > maxPeers) this.expel(last, roomFull(maxPeers, "players"));
  }

  admit(link: Link, guest: Guest, hello: Hello, nowMs: number): LinkListener {
    if (this.#ledger.isBanned(guest.id, nowMs))
      throw new Refusal("banned", "This player is banned from this room.");
    const peer = this.#takeBack(guest.id, hello, nowMs) ?? this.#takeIn(guest, hello, nowMs);
    const channel = new Channel(link, guest.location, this.#options.limits, nowMs);
    peer.resume(hello, peer.isSpectator ? peer.lane : this.#ledger.laneFor(guest.id, hello));
    peer.channel = channel;
    return {
      receive: (packet, atMs) => {
        // Nothing meters a link after its goodbye, so it may say no more.
        if (peer.channel !== channel) return this.#draining?.close(link);
        try {
          const message = channel.read(packet, atMs);
          if (message.kind !== "leave") return this.#intake.take(peer, channel, message);
          this.#remove(peer, "left");
          if (peer.isSpectator || !peer.hasJoined) return link.close();
          this.#draining ??= new DrainingLinks();
          this.#draining.add(link, peer);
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

  /** Returns the function to call once all that has run so far is durable, if any leaver waits for that. */
  awaitDurable(): (() => void) | undefined {
    return this.#draining?.awaitDurable((peer) => this.#inbox.present.includes(peer));
  }

  /** Gives up silent links, and peers whose grace time is over. */
  expire(nowMs: number): void {
    for (const peer of this.#everyone) {
      const { channel } = peer;
      if (channel && nowMs - channel.heardAtMs > SILENCE_MS + PING_INTERVAL_MS) {
        refuse(
          channel.link,
          new Refusal("too-slow", "The server heard nothing from this client for too long."),
        );
        // The link may have been good until the next pong was due.
        this.#drop(peer, channel.heardAtMs + PING_INTERVAL_MS);
      } else if (!channel && nowMs - peer.droppedAtMs >= this.#options.graceMs) {
        this.#remove(peer, "timeout");
      }
    }
  }

  /** The room was not running for a while, which is no peer's fault. */
  excuse(pausedMs: number, nowMs: number): void {
    for (const peer of this.#everyone) {
      peer.droppedAtMs = Math.min(nowMs, peer.droppedAtMs + pausedMs);
      if (peer.channel) peer.channel.heardAtMs = Math.min(nowMs, peer.channel.heardAtMs + pausedMs);
    }
  }

  /** Each link's next update is a snapshot. */
  restartChains(withSetup: boolean): void {
    for (const { channel } of this.#everyone) {
      if (!channel) continue;
      channel.updatedTick = undefined;
      channel.needsSetup ||= withSetup;
    }
  }

  /** Closes every link. The players keep their places. */
  disconnectAll(refusal: Refusal, nowMs: number): void {
    this.#draining?.refuseAll(refusal);
    for (const peer of this.#everyone) {
      if (!peer.channel) continue;
      refuse(peer.channel.link, refusal);
      this.#drop(peer, nowMs);
    }
  }

  /** Removes a peer with a reason, and whatever it has sent that is still waiting. */
  expel(peer: Peer, refusal: TickworkError, reason: LeaveReason = "left"): void {
    if (!this.#everyone.includes(peer)) return;
    if (peer.channel) refuse(peer.channel.link, refusal);
    this.#inbox.discard(peer);
    this.#remove(peer, reason);
  }

  /** `who` is an id, or a world's slot. */
  kick(who: string | number, banMs: number, nowMs: number): void {
    const id =
      typeof who === "string" ? who : [...this.#players.values()].find(({ slot }) => slot === who)?.id;
    if (id === undefined) return;
    if (banMs > 0) this.#ledger.ban(id, nowMs + banMs);
    for (const peer of this.#everyone) {
      if (peer.id === id)
        this.expel(peer, new Refusal("kicked", "The game removed this player from the room."));
    }
  }

  #takeBack(id: string, hello: Hello, nowMs: number): Peer | undefined {
    const peer = (hello.spectate ? this.#spectators : this.#players).get(id);
    // A lane with no instance is that of a resumed room's player who has yet to return.
    if (hello.parting && !(peer && ["", hello.instance].includes(peer.lane.instance)))
      throw new Refusal("replaced", "This player has left, or is back on another page.");
    if (!peer) return undefined;
    const replaced = new Refusal("replaced", "This player has connected again from somewhere else.");
    if (peer.hasOutlived(hello)) throw replaced;
    if (peer.channel) refuse(peer.channel.link, replaced);
    peer.unlink();
    peer.droppedAtMs = nowMs;
    return peer;
  }

  #takeIn({ id, data }: Guest, hello: Hello, nowMs: number): Peer {
    const isSpectator = Boolean(hello.spectate);
    const [taken, places] = isSpectator
      ? [this.#spectators.size, this.#options.limits.spectatorsPerRoom]
      : [this.placesTaken(nowMs, id), this.#authority.game.settings.maxPeers];
    if (taken >= places) throw roomFull(places, isSpectator ? "spectators" : "players");
    const peer = new Peer(id, this.#ledger.placeholderFor(id), isSpectator);
    this.#list(peer, true);
    if (isSpectator) {
      peer.hasJoined = true;
      peer.eventsSentThrough = peer.eventsAckedThrough = this.#authority.nextTick - 1;
    } else if (this.#ledger.keptLeaves.has(id)) {
      this.#seatAgain(peer);
    } else {
      this.#inbox.addJoin(peer, data);
    }
    return peer;
  }

  /** For a player whose join the game saw before there was this peer. */
  #seat(peer: Peer): Peer {
    peer.hasJoined = true;
    peer.slot = this.#authority.simulation.slotOf(peer.id);
    peer.eventsSentThrough = peer.eventsAckedThrough = this.#authority.nextTick - 1;
    this.#inbox.addPresent(peer);
    return peer;
  }

  /** The game never saw this player leave, so it goes on as after a reconnect. */
  #seatAgain(peer: Peer): void {
    this.#ledger.releaseLeave(peer.id);
    this.#inbox.discard(peer);
    this.#seat(peer);
  }

  #drop(peer: Peer, atMs: number): void {
    peer.unlink();
    peer.droppedAtMs = atMs;
    if (!peer.hasJoined || peer.isSpectator) this.#remove(peer, "timeout");
  }

  #remove(peer: Peer, reason: LeaveReason): void {
    peer.unlink();
    this.#list(peer, false);
    if (peer.isSpectator) return;
    this.#ledger.depart(peer.lane, (id) => this.#players.has(id));
    if (peer.hasJoined) this.#inbox.addLeave(peer, reason);
    else this.#inbox.discard(peer);
  }

  #list(peer: Peer, isListed: boolean): void {
    const peers = peer.isSpectator ? this.#spectators : this.#players;
    if (isListed) peers.set(peer.id, peer);
    else peers.delete(peer.id);
    this.#everyone = [...this.#players.values(), ...this.#spectators.values()];
  }
}

function roomFull(places: number, who: "players" | "spectators"): Refusal {
  return new Refusal("room-full", `This room is full: it holds ${places} ${who}. Try another room.`);
}
