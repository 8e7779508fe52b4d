import { TickworkError } from "../core/errors.ts";
import type { InputLog, LogOptions } from "../core/journal/input-log.ts";
import type { Hello } from "../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../core/protocol/link.ts";
import { decodePayload, encodePayload } from "../core/protocol/payload.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import { effectsIn } from "../core/simulation/effect.ts";
import { type Frame, SERVER_ID } from "../core/simulation/frame.ts";
import type { Game, GameSettings, Opening, Seed } from "../core/simulation/game.ts";
import type { Simulation } from "../core/simulation/simulation.ts";
import { addressToPeers } from "../core/simulation/slot-address.ts";
import { Audiences } from "./audience.ts";
import {
  type Audience,
  Authority,
  type Guard,
  isStoppage,
  type Outcome,
  type TickResult,
} from "./authority.ts";
import type { Failure } from "./blame.ts";
import { BlameJob } from "./blame-job.ts";
import { Broadcaster } from "./broadcaster.ts";
import { EventHistory } from "./event-history.ts";
import { type Batch, Inbox } from "./inbox.ts";
import { Ledger } from "./ledger.ts";
import type { HostSnapshot, Resumption } from "./resumption.ts";
import { type Guest, Roster, type RosterOptions } from "./roster.ts";
import { type Cut, Secretary } from "./secretary.ts";
import { Settlement } from "./settlement.ts";

export const DEFAULT_GRACE_MS = 10_000;
/** How long the places of matched players are kept for them. */
const RESERVATION_MS = 20_000;
const MAX_SKIPS = 60;
const MAX_INTERRUPTIONS = 3;
/** A longer gap between ticks is the server's own stall. */
const STALL_MS = 1000;
/** Blame that takes longer than this has held its room up. */
const SLOW_BLAME_MS = 30;
const ALWAYS = (): boolean => true;

export interface HostOptions extends RosterOptions, LogOptions {
  readonly game: Game;
  /** The hash of the game's bundle. */
  readonly code: string;
  readonly start: { readonly seed: Seed; readonly opening: Opening } | Resumption;
  readonly guard: Guard;
  /** While it says no, the room stands still and keeps its links. */
  mayTick?(nowMs: number): boolean;
}

/** A tick between `prepare` and `publish`. With no batch the game stands still, and peers are only kept company. */
interface Pending {
  readonly batch: Batch | undefined;
  readonly frame: Frame;
  readonly audience: Audience;
  attempted?: Outcome | Failure;
}

/**
 * One room, with no I/O and no clock. A tick is `prepare`, `simulate`, `publish`, with nothing in between.
 * Only `simulate` needs the caller's guard, and it may be stopped at any point: then call `abort`.
 * A tick that fails may take several such turns, while `isBlaming`.
 */
export class Host {
  /** Set only while somebody watches the room. Whoever ticks it reports what each turn cost. */
  monitor?: { turned(simulateMs: number, sendMs: number, nowMs: number): void };
  /** A debugger's. Asked before each tick; while it says yes, the room stands still and keeps its links. */
  brake?: () => boolean;
  readonly #options: Pick<HostOptions, "observer" | "limits" | "mayTick">;
  readonly #authority: Authority;
  readonly #ledger = new Ledger();
  readonly #inbox = new Inbox(this.#ledger);
  readonly #roster: Roster;
  readonly #history: EventHistory;
  readonly #broadcaster: Broadcaster;
  readonly #audiences: Audiences;
  readonly #settlement: Settlement;
  readonly #secretary: Secretary;
  #phase: "running" | "stopped" | "ended" | "closed" = "running";
  #pending: Pending | undefined;
  #blame: BlameJob | undefined;
  #blamingSinceMs = 0;
  #mayBlame = true;
  #tickedAtMs: number;
  #skips = 0;
  #interruptions = 0;
  #mailReceived: number;

  constructor(
    { game, code, start, guard, scribe, scratch, historyTicks, ...options }: HostOptions,
    nowMs: number,
  ) {
    const snapshot = "snapshot" in start ? start.snapshot : undefined;
    const first =
      "opening" in start
        ? { seed: start.seed, simulation: guard(() => game.create(start.seed, start.opening)), nextTick: 0 }
        : start;
    this.#options = options;
    this.#authority = new Authority(game, first, guard, { historyTicks, scribe, scratch });
    this.#roster = new Roster(this.#inbox, this.#ledger, this.#authority, options);
    this.#history = new EventHistory(options.limits.sendQueueBytes, snapshot?.history);
    this.#broadcaster = new Broadcaster(this.#authority, this.#history, code, options.limits, nowMs);
    this.#audiences = new Audiences(this.#inbox, this.#roster, this.#broadcaster);
    this.#settlement = new Settlement(
      this.#inbox,
      this.#ledger,
      this.#roster,
      this.#authority,
      options.observer,
    );
    this.#secretary = new Secretary(this.#authority, this.#ledger, scribe);
    this.#tickedAtMs = nowMs;
    for (const notes of snapshot?.ledger ?? []) this.#ledger.apply(notes);
    this.#mailReceived = this.#ledger.mail;
    if (snapshot) this.#roster.restore(snapshot, nowMs);
    if ("opening" in start) {
      this.#roster.reserved = {
        ids: start.opening.roster.map(({ id }) => id),
        untilMs: nowMs + RESERVATION_MS,
      };
      const event = game.openingEvent?.(start.opening);
      if (event !== undefined) this.sendServerEvent(event);
    }
    this.#noteCheckpoint(nowMs);
  }

  /** The last tick run; -1 before the first. */
  get tick(): number {
    return this.#authority.nextTick - 1;
  }

  get settings(): GameSettings {
    return this.#authority.game.settings;
  }

  /** The hash of the bundle that it runs. */
  get code(): string {
    return this.#broadcaster.code;
  }

  get simulation(): Simulation {
    return this.#authority.simulation;
  }

  get seed(): Seed {
    return this.#authority.seed;
  }

  get log(): InputLog {
    return this.#authority.log;
  }

  /** Players and spectators. */
  get peers(): Roster["everyone"] {
    return this.#roster.everyone;
  }

  get peerCount(): number {
    return this.#roster.players.size;
  }

  /** The serial of the last event from the store's mailbox that a tick has taken. */
  get mailTaken(): number {
    return this.#ledger.mail;
  }

  get hasMailWaiting(): boolean {
    return this.#mailReceived > this.#ledger.mail;
  }

  get phase(): "running" | "stopped" | "ended" | "closed" {
    return this.#phase;
  }

  /** Whether the game has anything to run for. An empty room pauses. */
  get isPlaying(): boolean {
    return this.#phase === "running" && !this.#inbox.isIdle;
  }

  /** Whether it needs to be called each tick, which spectators of a paused room do too. */
  get isActive(): boolean {
    return this.isPlaying || (this.#phase === "running" && this.#roster.spectatorCount > 0);
  }

  /** Whether its tick has failed, and waits for more turns to find out why. */
  get isBlaming(): boolean {
    return this.#blame !== undefined;
  }

  placesTaken(nowMs: number): number {
    return this.#roster.placesTaken(nowMs);
  }

  /** Takes a link that has said hello, or throws a `Refusal`. */
  admit(link: Link, guest: Guest, hello: Hello, nowMs: number): LinkListener {
    if (this.#phase === "stopped") throw roomStopped();
    if (this.#phase === "running") return this.#roster.admit(link, guest, hello, nowMs);
    // Whoever was in a room as it ended, and was away, is still owed its last state and events.
    const isOwed = hello.spectate ? hello.roomId !== undefined : this.#roster.players.has(guest.id);
    if (this.#phase !== "ended" || !isOwed) throw roomEnded();
    const listener = this.#roster.admit(link, guest, hello, nowMs);
    const frame: Frame = { tick: this.tick, entries: [], skipped: true };
    const audience = this.#audiences.forTick(undefined, this.settings, nowMs);
    this.#broadcast(this.#authority.standStill(frame, audience), undefined, nowMs);
    this.disconnect(nowMs);
    return listener;
  }

  /** Puts an event from `"@server"` into the next tick, or throws why the game cannot take it. */
  sendServerEvent(event: unknown): void {
    this.#inbox.add({ entry: { kind: "event", id: SERVER_ID, data: this.#validateServerEvent(event) } });
  }

  /** The same for an event from the store's mailbox, which offers each one until it is known to be taken. */
  deliverMail(mail: number, event: unknown): void {
    if (mail <= this.#mailReceived) return;
    this.#mailReceived = mail;
    try {
      this.#inbox.add({
        entry: { kind: "event", id: SERVER_ID, data: this.#validateServerEvent(event) },
        mail,
      });
    } catch (thrown) {
      this.#options.observer.fault({ tick: this.#authority.nextTick, thrown, sender: SERVER_ID });
      this.#inbox.add({ entry: { kind: "event", id: SERVER_ID, data: null }, mail, isRefused: true });
    }
  }

  /** Gives the game one last tick, with `closing`, and then ends the room. */
  beginClosing(): void {
    this.#inbox.add({ entry: { kind: "closing", id: SERVER_ID } });
  }

  /** Ends the room where it stands. */
  end(result: unknown): void {
    if (this.#phase === "ended") return;
    this.#phase = "ended";
    this.#secretary.noteOutput({ kind: "end", serial: `${this.tick}-end`, data: result });
  }

  prepare(nowMs: number): void {
    const { nextTick, game } = this.#authority;
    const mayTick = (this.#options.mayTick?.(nowMs) ?? true) && (this.isBlaming || !this.brake?.());
    if (mayTick) {
      const lateMs = nowMs - this.#tickedAtMs - 1000 / game.settings.tickRate;
      this.#tickedAtMs = nowMs;
      if (lateMs > STALL_MS) this.#roster.excuse(lateMs, nowMs);
      this.#roster.expire(nowMs);
    }
    this.#mayBlame = mayTick;
    if (this.#blame) return;
    try {
      this.#authority.rebuild();
    } catch (thrown) {
      this.abort(thrown, nowMs);
      return;
    }
    const batch = mayTick && this.isPlaying ? this.#inbox.batch(nextTick, game.settings.maxPeers) : undefined;
    this.#pending = {
      batch,
      frame: { tick: batch ? nextTick : nextTick - 1, entries: batch?.entries ?? [], skipped: !batch },
      audience: this.#audiences.forTick(batch && nextTick, game.settings, nowMs),
    };
  }

  simulate(): void {
    const pending = this.#pending;
    if (pending) pending.attempted = this.#authority.attempt(pending.frame, pending.audience);
  }

  /** Blame takes one step, and more for as long as `hasTime` says yes. */
  publish(nowMs: number, hasTime = ALWAYS): void {
    const pending = this.#pending;
    this.#pending = undefined;
    try {
      if (pending?.attempted) {
        const { batch, attempted } = pending;
        if ("thrown" in attempted) this.#beginBlame(pending, attempted, nowMs);
        else if (batch) this.#seal(batch, this.#authority.rule(attempted), false, nowMs);
        else this.#broadcast(this.#authority.rule(attempted), undefined, nowMs);
      }
      if (this.#blame) this.#advanceBlame(this.#blame, hasTime, nowMs);
    } catch (thrown) {
      this.abort(thrown, nowMs);
    }
  }

  /**
   * Gives up the game code that is running. After a stall of the machine it is run again. An overrun is blamed on an
   * entry if one caused it; otherwise the room stops.
   */
  abort(cause: unknown, nowMs: number): void {
    const pending = this.#pending;
    this.#pending = undefined;
    this.#authority.discard();
    // With a setup, clients would send their held inputs again, and one of those may be what overran.
    this.#roster.restartChains(false);
    if (isStoppage(cause)) {
      // The other rooms have waited long enough for this turn.
      this.#mayBlame = false;
      if (cause.code === "interrupted" && ++this.#interruptions < MAX_INTERRUPTIONS) return;
      this.#interruptions = 0;
      if (pending && pending.frame.entries.length > 0) {
        this.#beginBlame(pending, { thrown: cause }, nowMs);
        return;
      }
      if (this.#blame?.overran(cause)) return;
    }
    this.#endBlame();
    this.#options.observer.fault({ tick: this.#authority.nextTick, thrown: cause });
    this.#stop(isStoppage(cause) ? "a tick did not return in time" : "it could not go on", cause, nowMs);
  }

  /**
   * Carries the room over to new code, or throws. Nothing changes until the result is called.
   * `replacement` is a state that this code saved, to go on from in place of the room's own.
   */
  prepareReload(game: Game, code: string, replacement?: Uint8Array): (nowMs: number) => void {
    const migrate = this.#authority.prepareMigration(game, replacement);
    return (nowMs) => {
      this.#secretary.endFrames(true);
      migrate();
      this.#endBlame();
      this.#roster.retryLeaves();
      this.#settlement.pardon(nowMs);
      this.#broadcaster.code = code;
      this.#noteCheckpoint(nowMs);
      if (this.#phase === "stopped") this.#phase = "running";
      this.#skips = 0;
      this.#interruptions = 0;
      this.#roster.restartChains(true);
    };
  }

  /** Frees what the room holds outside the heap. Call it when the room leaves memory. */
  dispose(): void {
    this.#authority.dispose();
  }

  /** Hands over all that it has done since the last cut, to be made durable. */
  cut(): Cut {
    const cut = this.#secretary.cut(this.#phase !== "running");
    const dismissLeavers = this.#roster.awaitDurable();
    if (!dismissLeavers) return cut;
    const confirm = (): void => {
      cut.confirm?.();
      dismissLeavers();
    };
    return { ...cut, confirm };
  }

  /** Stops for good, with a last checkpoint, so that whoever takes the room up has nothing to run again. */
  freeze(nowMs: number): void {
    if (this.#phase === "ended" || this.#phase === "closed") return;
    this.#phase = "closed";
    if (this.#authority.isIntact) this.#checkpoint(nowMs);
  }

  /** Closes every link: with the given reason, or else because the room has ended. */
  disconnect(nowMs: number, refusal: Refusal = roomEnded()): void {
    if (this.#phase === "running") this.#phase = "closed";
    this.#roster.disconnectAll(refusal, nowMs);
  }

  #validateServerEvent(event: unknown): unknown {
    return this.#authority.game.validateInput(
      "event",
      SERVER_ID,
      decodePayload(encodePayload(event), this.#options.limits),
    );
  }

  #beginBlame({ batch, frame, audience }: Pending, failure: Failure, nowMs: number): void {
    this.#blamingSinceMs = nowMs;
    this.#inbox.locked = batch;
    this.#blame = new BlameJob(this.#authority, frame, audience, failure);
  }

  #advanceBlame(blame: BlameJob, hasTime: () => boolean, nowMs: number): void {
    const tickResult = this.#mayBlame ? blame.advance(hasTime) : undefined;
    if (!tickResult) {
      this.#broadcaster.ping(this.#roster.everyone, nowMs);
      return;
    }
    const batch = this.#inbox.locked as Batch;
    this.#endBlame();
    this.#seal(batch, tickResult, nowMs - this.#blamingSinceMs > SLOW_BLAME_MS, nowMs);
  }

  #endBlame(): void {
    this.#blame = this.#inbox.locked = undefined;
  }

  #seal(batch: Batch, tickResult: TickResult, hasStalled: boolean, nowMs: number): void {
    const { frame, failure } = tickResult;
    const { log, game } = this.#authority;
    log.append(frame);
    const frameBytes = game.settings.sync === "rollback" ? log.write() : undefined;
    this.#interruptions = 0;
    this.#skips = failure ? this.#skips + 1 : 0;
    if (failure) this.#options.observer.fault({ tick: frame.tick, thrown: failure.thrown });
    const taken = failure ? undefined : this.#settlement.settleBatch(batch, tickResult, hasStalled, nowMs);
    this.#broadcast(
      tickResult.emitted.length === 0 ? tickResult : this.#addressed(tickResult),
      frameBytes,
      nowMs,
    );
    if (tickResult.emitted.length > 0) this.#obey(tickResult, nowMs);
    if (taken?.some(({ entry }) => entry.kind === "closing")) this.end(null);
    if (this.#skips >= MAX_SKIPS) this.#stop(`${MAX_SKIPS} ticks in a row threw`, failure?.thrown, nowMs);
    if (this.#secretary.isCheckpointDue) this.#checkpoint(nowMs);
    else if (log.isFull) log.startSegment(game, this.#authority.simulation);
  }

  #addressed(tickResult: TickResult): TickResult {
    const ids = this.#inbox.present.map(({ id }) => id);
    return { ...tickResult, emitted: addressToPeers(tickResult.emitted, this.#authority.simulation, ids) };
  }

  #broadcast(tickResult: TickResult, frameBytes: Uint8Array | undefined, nowMs: number): void {
    this.#settlement.settleViews(tickResult);
    for (const peer of this.#broadcaster.broadcast(tickResult, frameBytes, this.#roster.everyone, nowMs)) {
      this.#roster.expel(
        peer,
        new Refusal("too-slow", "This client missed more events than the server keeps."),
        "timeout",
      );
    }
  }

  #obey({ frame: { tick }, emitted }: TickResult, nowMs: number): void {
    for (const [index, effect] of effectsIn(emitted).entries()) {
      if (effect.kind === "kick") this.#roster.kick(effect.peer, effect.banMs, nowMs);
      else if (effect.kind === "end") this.end(effect.data);
      else this.#secretary.noteOutput({ kind: "report", serial: `${tick}-${index}`, data: effect.data });
    }
  }

  #checkpoint(nowMs: number): void {
    this.#secretary.endFrames(true);
    this.#authority.log.startSegment(this.#authority.game, this.#authority.simulation);
    this.#noteCheckpoint(nowMs);
  }

  #noteCheckpoint(nowMs: number): void {
    this.#secretary.noteCheckpoint(
      this.code,
      (): HostSnapshot => ({
        present: this.#inbox.present.map(({ id }) => id),
        reserved: nowMs < this.#roster.reserved.untilMs ? this.#roster.reserved : { ids: [], untilMs: 0 },
        waiting: this.#inbox.orphans((peer) => this.#roster.players.get(peer.id) !== peer),
        history: this.#history.notes,
        ledger: [this.#ledger.notes(nowMs)],
      }),
    );
  }

  #stop(why: string, cause: unknown, nowMs: number): void {
    this.#phase = "stopped";
    this.#roster.disconnectAll(roomStopped(), nowMs);
    const message = `The room stopped at tick ${this.tick}: ${why}. Its state is kept, and it goes on when new code arrives.`;
    this.#options.observer.stopped(new TickworkError("room-stopped", message, { cause }));
  }
}

function roomStopped(): Refusal {
  return new Refusal(
    "room-stopped",
    "The game's code failed, and this room waits for a fix. The server's log says why.",
  );
}

export function roomEnded(): Refusal {
  return new Refusal("ended", "This room has ended.");
}
