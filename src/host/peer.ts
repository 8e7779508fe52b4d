import type { FollowTarget, Hello } from "../core/protocol/client-message.ts";
import { InputQueue, STAMP_PERIOD } from "../core/protocol/input-queue.ts";
import type { Control, RoomLocation } from "../core/protocol/server-packet.ts";
import { type Sighting, stampBehind } from "../core/protocol/sighting.ts";
import { type Entry, type JoinParts, SPECTATOR_ID } from "../core/simulation/frame.ts";
import { type Acks, createAcks } from "./ack-table.ts";
import type { Channel } from "./channel.ts";

/** How many events of one paced kind may share a tick. */
const PACE_BURST = 8;

/** What a player takes with it to another room. The keys are a stored format. */
export interface Account {
  /** What `authenticate` last gave. */
  readonly data?: unknown;
  readonly address: string;
  /** Of its page's hello. */
  readonly instance: string;
  /** The `roomId` that its page came with, and gives again until it has a welcome. */
  readonly via?: string;
}

/** A client that the server has authenticated, and let through to a room. */
export interface ClientIdentity extends JoinParts {
  readonly id: string;
  readonly location: RoomLocation;
  readonly account?: Account;
  /** For one with no account, who can take a new id at will. */
  readonly guestAddress?: string;
}

/** The player whom a spectator follows, and what the spectator called it. */
export interface Followed {
  readonly id: string;
  readonly target: string | number;
}

/** Hears what a sender claimed to see, of which its entry keeps only what was believed. */
export type StampListener = (entry: Entry, sighting: Sighting | undefined, tick: number) => void;

/** One player or spectator, from admission to leaving, across any number of links. */
export class Peer {
  channel: Channel | undefined;
  acks: Acks;
  /** When its link went down. */
  droppedAtMs = 0;
  /** The game has seen its join. */
  hasJoined = false;
  /** A tick has had its join, or was blamed on it. */
  isJoinTaken = false;
  /** Unknown in a resumed room, until it is back. */
  account: Account | undefined;
  /** The last word on its link, once its move to another room is durable. */
  redirect: Control["redirect"];
  slot: number | undefined;
  guestAddress: string | undefined;
  /** The game's events through this tick have been put on a link. */
  eventsSentThrough = -1;
  /** The game's events through this tick are known to have arrived. */
  eventsAckedThrough = -1;
  /** After a resumption, until it is known to have had a welcome: whatever it has of later ticks was undone. */
  undoneAfterTick: number | undefined;
  /** The last tick that its page had in common with this room, as of its hello. */
  sharedTick = Infinity;
  followed: Followed | undefined;
  /** A spectator's request that has yet to be decided, and when its last one was. */
  asksToFollow: FollowTarget | undefined;
  switchedAtMs = Number.NEGATIVE_INFINITY;

  #attempt = 0;
  #recency = 0;
  #held: Entry | undefined;
  #heldAtTick = -1;
  readonly #upcoming = new InputQueue<{ readonly data: unknown; readonly sighting: Sighting | undefined }>();
  /** The stamp of its last input, counted on past `STAMP_PERIOD`. */
  #stamp = 0;
  #lastEventTick = 0;
  #paceTicks: Map<string, number> | undefined;

  constructor(
    readonly id: string,
    readonly isSpectator = false,
  ) {
    this.acks = createAcks(id);
  }

  /** Whose share of the events it is sent. */
  get viewer(): string {
    return this.isSpectator ? SPECTATOR_ID : this.id;
  }

  /** Whose share of the state it is sent. */
  get viewpoint(): string {
    return this.followed?.id ?? this.viewer;
  }

  /** Whether this hello comes from a socket that the client has since given up. */
  hasOutlived(hello: Pick<Hello, "instance" | "attempt">): boolean {
    return hello.instance === this.acks.instance && hello.attempt < this.#attempt;
  }

  /** Whether this hello is from an older page than the one that is linked. */
  isKeptFrom(hello: Hello): boolean {
    const isRival = this.channel !== undefined && !this.isSpectator && hello.instance !== this.acks.instance;
    return isRival && recencyOf(hello) < this.#recency;
  }

  /** Picks up where the client says that it stands. */
  resume(hello: Hello, acks: Acks): void {
    // A page that crashed could not note what it had; repeating nothing is the lesser harm.
    const hasLostCount = acks !== this.acks && hello.eventsThrough < 0;
    this.acks = acks;
    this.#attempt = hello.attempt;
    this.#recency = recencyOf(hello);
    this.followed = undefined;
    this.asksToFollow = this.isSpectator ? hello.follow : undefined;
    this.switchedAtMs = Number.NEGATIVE_INFINITY;
    const claimed = hasLostCount ? this.eventsSentThrough : hello.eventsThrough;
    this.acknowledge(Math.min(claimed, this.sharedTick, this.undoneAfterTick ?? Infinity));
    this.eventsSentThrough = this.eventsAckedThrough;
  }

  acknowledge(eventsThrough: number): void {
    this.eventsAckedThrough = Math.max(
      this.eventsAckedThrough,
      Math.min(eventsThrough, this.eventsSentThrough),
    );
  }

  /** Holds `data` in its turn, from `dueTick` at the earliest. */
  hold(
    data: unknown,
    stamp: number,
    dueTick: number,
    nextTick: number,
    tickRate: number,
    sighting?: Sighting,
  ): void {
    this.#stamp += (stamp - this.#stamp) & (STAMP_PERIOD - 1);
    this.#upcoming.add({ data, sighting }, this.#stamp, tickRate, dueTick - nextTick, dueTick);
  }

  /** A tick that is run again is given the same input. */
  heldAt(tick: number, onStamp?: StampListener): Entry | undefined {
    const next = tick === this.#heldAtTick ? undefined : this.#upcoming.take(tick)?.value;
    // While it is held, the sender's screen moves on as the ticks do, and so stays as far behind.
    if (next) {
      this.#held = stampBehind<Entry>({ kind: "input", id: this.id, data: next.data }, next.sighting, tick);
      onStamp?.(this.#held, next.sighting, tick);
    }
    this.#heldAtTick = tick;
    return this.#held;
  }

  /** Whether later ticks get from it what these entries have. */
  holdsOn(entries: readonly Entry[]): boolean {
    return this.#upcoming.isEmpty && (this.#held === undefined || entries.includes(this.#held));
  }

  /** Stops repeating the input that is held now. */
  release(): void {
    this.#held = undefined;
  }

  /** Lets go of the link, and of every input that came over it. */
  unlink(): void {
    this.channel = undefined;
    this.#upcoming.clear();
    this.release();
  }

  /** The tick for an event: none before `earliest` or before an earlier event, and paced if it has a kind. */
  scheduleEvent(earliest: number, paceKind: string | undefined): number {
    let tick = Math.max(earliest, this.#lastEventTick);
    if (paceKind !== undefined) {
      this.#paceTicks ??= new Map();
      const onPace = this.#paceTicks.get(paceKind) ?? 0;
      tick = Math.max(tick, onPace - PACE_BURST + 1);
      this.#paceTicks.set(paceKind, Math.max(onPace, tick) + 1);
    }
    this.#lastEventTick = tick;
    return tick;
  }
}

/** The last tick that a page was here for, if it only comes back by itself. One that is new to the room outranks those. */
function recencyOf({ roomId, eventsThrough }: Hello): number {
  return roomId === undefined || eventsThrough < 0 ? Infinity : eventsThrough;
}
