import { TickworkError } from "../../errors.ts";
import type { InputLog } from "../../journal/input-log.ts";
import type { Hello } from "../../protocol/client-message.ts";
import type { Link, LinkListener } from "../../protocol/link.ts";
import { decodePayload, encodePayload } from "../../protocol/payload.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { type Frame, SERVER_ID } from "../../simulation/frame.ts";
import type { Game, GameSettings, Seed } from "../../simulation/game.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import type { Failure } from "./blame.ts";
import { Broadcaster } from "./broadcaster.ts";
import { type Batch, Inbox } from "./inbox.ts";
import { type Audience, type Guard, isStoppage, type Outcome, Referee, type Ruling } from "./referee.ts";
import { Roster, type RosterOptions } from "./roster.ts";
import { Strikes } from "./strikes.ts";

export const DEFAULT_GRACE_MS = 10_000;
const MAX_SKIPS = 60;
const MAX_INTERRUPTIONS = 3;
/** A longer gap between ticks is the server's own stall. */
const STALL_MS = 1000;

export interface HostOptions extends RosterOptions {
  readonly game: Game;
  /** The hash of the game's bundle. */
  readonly code: string;
  readonly seed: Seed;
  readonly guard: Guard;
}

/** A tick between `prepare` and `publish`. */
interface Pending {
  readonly batch: Batch;
  readonly frame: Frame;
  readonly audience: Audience;
  attempted?: Outcome | Failure;
}

function roomStopped(): Refusal {
  return new Refusal(
    "room-stopped",
    "The game's code failed, and this room waits for a fix. The server's log says why.",
  );
}

/**
 * One room, with no I/O and no clock. A tick is `prepare`, `simulate`, `publish`, with nothing in between.
 * Only `simulate` needs the caller's guard, and it may be stopped at any point: then call `abort`.
 */
export class Host {
  readonly #options: RosterOptions;
  readonly #referee: Referee;
  readonly #inbox = new Inbox();
  readonly #roster: Roster;
  readonly #broadcaster: Broadcaster;
  readonly #strikes = new Strikes();
  #pending: Pending | undefined;
  #tickedAtMs: number;
  #skips = 0;
  #interruptions = 0;
  #isStopped = false;

  constructor({ game, code, seed, guard, ...options }: HostOptions, nowMs: number) {
    this.#options = options;
    this.#referee = new Referee(game, seed, guard);
    this.#roster = new Roster(this.#inbox, this.#referee, options);
    this.#broadcaster = new Broadcaster(this.#referee, code, options.limits, nowMs);
    this.#tickedAtMs = nowMs;
  }

  /** The last tick run; -1 before the first. */
  get tick(): number {
    return this.#referee.nextTick - 1;
  }

  get settings(): GameSettings {
    return this.#referee.game.settings;
  }

  get simulation(): Simulation {
    return this.#referee.simulation;
  }

  get seed(): Seed {
    return this.#referee.seed;
  }

  get log(): InputLog {
    return this.#referee.log;
  }

  get peerCount(): number {
    return this.#roster.peers.size;
  }

  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** Whether it needs ticks. An empty room pauses. */
  get isActive(): boolean {
    return !this.#isStopped && !this.#inbox.isIdle;
  }

  /** Takes a link that has said hello, or throws a `Refusal`. */
  admit(link: Link, id: string, hello: Hello, nowMs: number): LinkListener {
    if (this.#isStopped) throw roomStopped();
    return this.#roster.admit(link, id, hello, nowMs);
  }

  /** Puts an event from `"@server"` into the next tick. */
  sendServerEvent(event: unknown): void {
    const data = decodePayload(encodePayload(event), this.#options.limits);
    this.#inbox.addServerEvent(this.#referee.game.screen("event", SERVER_ID, data));
  }

  prepare(nowMs: number): void {
    const { nextTick: tick, game } = this.#referee;
    const lateMs = nowMs - this.#tickedAtMs - 1000 / game.settings.tickRate;
    this.#tickedAtMs = nowMs;
    if (lateMs > STALL_MS) this.#roster.excuse(lateMs, nowMs);
    this.#roster.expire(nowMs);
    try {
      this.#referee.rebuild();
    } catch (thrown) {
      this.abort(thrown, nowMs);
      return;
    }
    const batch = this.#inbox.batch(tick, game.settings.maxPeers);
    const isSending = this.#isSendingState(tick, nowMs);
    this.#pending = {
      batch,
      frame: { tick, entries: batch.entries, skipped: false },
      audience: (frame) => (isSending ? this.#inbox.presentAfter(frame.entries) : undefined),
    };
  }

  simulate(): void {
    const pending = this.#pending;
    if (pending) pending.attempted = this.#referee.attempt(pending.frame, pending.audience);
  }

  publish(nowMs: number): void {
    const pending = this.#pending;
    this.#pending = undefined;
    if (!pending?.attempted) return;
    try {
      this.#seal(
        pending.batch,
        this.#referee.rule(pending.frame, pending.attempted, pending.audience),
        nowMs,
      );
    } catch (thrown) {
      this.abort(thrown, nowMs);
    }
  }

  /** Gives up the tick that is under way. After a stall of the machine it is run again; otherwise the room stops. */
  abort(cause: unknown, nowMs: number): void {
    this.#pending = undefined;
    this.#referee.discard();
    this.#restartChains();
    if (isStoppage(cause) && cause.code === "interrupted" && ++this.#interruptions < MAX_INTERRUPTIONS)
      return;
    this.#options.observer.fault({ tick: this.#referee.nextTick, thrown: cause });
    const why = isStoppage(cause) ? "a tick did not return in time" : "it could not go on";
    this.#stop(why, cause, nowMs);
  }

  /** Carries the room over to new code, or throws. Nothing changes until the result is called. */
  prepareReload(game: Game, code: string): () => void {
    const migrate = this.#referee.prepareMigration(game);
    return () => {
      migrate();
      this.#broadcaster.code = code;
      this.#isStopped = false;
      this.#skips = 0;
      this.#interruptions = 0;
      this.#restartChains();
    };
  }

  /** Closes every link with a reason. */
  close(refusal: Refusal, nowMs: number): void {
    this.#isStopped = true;
    this.#roster.disconnectAll(refusal, nowMs);
  }

  #isSendingState(tick: number, nowMs: number): boolean {
    const { sync, sendRate, tickRate } = this.#referee.game.settings;
    if (sync !== "state") return false;
    if (Math.floor(((tick + 1) * sendRate) / tickRate) > Math.floor((tick * sendRate) / tickRate))
      return true;
    // Whoever has nothing yet does not wait for the next update.
    for (const { channel } of this.#roster.peers.values()) {
      if (channel && this.#broadcaster.canSnapshot(channel, nowMs)) return true;
    }
    return false;
  }

  #seal(batch: Batch, ruling: Ruling, nowMs: number): void {
    const { observer } = this.#options;
    const { frame, failure, feed } = ruling;
    const { tick } = frame;
    const frameBytes = this.#referee.log.append(frame, this.#referee.simulation);
    this.#interruptions = 0;
    this.#skips = failure ? this.#skips + 1 : 0;
    if (failure) observer.fault({ tick, thrown: failure.thrown });
    else this.#settle(batch, ruling, nowMs);
    for (const [sender, thrown] of feed?.faults ?? []) {
      observer.fault({ tick, thrown, sender });
      const peer = this.#roster.peers.get(sender);
      if (peer?.channel?.isWelcomed === false) this.#roster.expel(peer, joinFailed());
    }
    for (const peer of this.#broadcaster.broadcast(ruling, frameBytes, this.#roster.peers.values(), nowMs)) {
      this.#roster.expel(
        peer,
        new Refusal("too-slow", "This client missed more events than the server keeps."),
      );
    }
    if (this.#skips >= MAX_SKIPS) this.#stop(`${MAX_SKIPS} ticks in a row threw`, failure?.thrown, nowMs);
  }

  /** Applies what a tick decided about each sender. */
  #settle(batch: Batch, { frame, culprits }: Ruling, nowMs: number): void {
    const { observer } = this.#options;
    this.#inbox.consume(batch, culprits);
    for (const { entry, peer } of batch.taken) {
      if (peer && entry.kind === "leave") observer.left?.(peer, entry.reason);
      if (!peer || entry.kind !== "join" || culprits.has(peer.id)) continue;
      peer.hasJoined = true;
      peer.slot = this.#referee.simulation.slotOf(peer.id);
      peer.eventsSentThrough = peer.eventsAckedThrough = frame.tick - 1;
      observer.joined?.(peer);
    }
    for (const [sender, { thrown, actedAlone }] of culprits) {
      observer.fault({ tick: frame.tick, thrown, sender });
      const peer = this.#roster.peers.get(sender);
      // A peer that is back already is not the one whose leave was blamed.
      if (!peer || (!peer.hasJoined && !batch.taken.some((waiting) => waiting.peer === peer))) continue;
      peer.release();
      const isGamesFault =
        !actedAlone || (thrown instanceof TickworkError && thrown.code === "forbidden-api");
      if (!peer.hasJoined) {
        this.#roster.expel(peer, joinFailed());
      } else if (!isGamesFault && this.#strikes.add(peer, this.#inbox.present, nowMs)) {
        this.#roster.expel(
          peer,
          new Refusal("faulty-input", "What this client sent kept making the game throw."),
        );
      }
    }
  }

  #restartChains(): void {
    for (const { channel } of this.#roster.peers.values()) {
      if (!channel) continue;
      channel.updatedTick = undefined;
      channel.needsSetup = true;
    }
  }

  #stop(why: string, cause: unknown, nowMs: number): void {
    this.close(roomStopped(), nowMs);
    const message = `The room stopped at tick ${this.tick}: ${why}. Its state is kept, and it goes on when new code arrives.`;
    this.#options.observer.stopped(new TickworkError("room-stopped", message, { cause }));
  }
}

function joinFailed(): Refusal {
  return new Refusal(
    "join-failed",
    "The game threw an error when this player joined. The server's log says why.",
  );
}
