import { TickworkError } from "../core/errors.ts";
import type { InputLog, LogOptions } from "../core/journal/input-log.ts";
import type { Hello } from "../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../core/protocol/link.ts";
import type { Refusal } from "../core/protocol/refusal.ts";
import { SERVER_ID } from "../core/simulation/frame.ts";
import type { Game, GameSettings, Opening, Seed } from "../core/simulation/game.ts";
import type { Simulation } from "../core/simulation/simulation.ts";
import { Authority, type Guard, type TickResult } from "./authority.ts";
import { Broadcaster } from "./broadcaster.ts";
import { FactKeeper } from "./fact-keeper.ts";
import type { Inbox } from "./inbox.ts";
import type { JournalWriter } from "./journal-writer.ts";
import { branchFrom } from "./lineage.ts";
import type { ClientIdentity } from "./peer.ts";
import { Penalties } from "./penalties.ts";
import type { Probation } from "./probation.ts";
import { roomEnded, roomStopped } from "./refusals.ts";
import type { Resumption } from "./resumption.ts";
import { Roster, type RosterOptions } from "./roster.ts";
import { restoreRoster, snapshotRoster, takeRosterChanges } from "./roster-notes.ts";
import { queueMail, queueServerEvent } from "./server-events.ts";
import { Sleep, type SleepObstacle } from "./sleep.ts";
import { type DelayParts, delayRestarts, SpectatorDelay } from "./spectator-delay.ts";
import { TickCycle } from "./tick-cycle.ts";

export const DEFAULT_GRACE_MS = 10_000;

export interface HostOptions extends RosterOptions, LogOptions {
  readonly game: Game;
  /** The hash of the game's bundle. */
  readonly code: string;
  readonly start: { readonly seed: Seed; readonly opening: Opening } | Resumption;
  /** Of the claim that it runs under. */
  readonly epoch?: number;
  readonly guard: Guard;
  readonly journal: JournalWriter;
  /** While it says no, the room stands still and keeps its links. */
  mayTick?(nowMs: number): boolean;
  /** For delayed spectators. Absent for a room that has ended, whose caller keeps them from coming too soon. */
  readonly clock?: DelayParts["clock"];
  /** Called under the caller's guard, before the game's code runs. */
  onSimulate?(): void;
  /** For a room that has ended a process. */
  readonly probation?: Probation;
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
  /** A debugger's. Told before the game's code runs, and once a tick is in the log and its effects are done. */
  tap?: { stepping(): void; ticked(result: TickResult, obstacle: SleepObstacle | undefined): void };
  readonly sleep: Sleep;
  readonly #keeper: FactKeeper;
  readonly #options: Pick<HostOptions, "observer" | "limits">;
  readonly #delayParts: DelayParts | undefined;
  readonly #authority: Authority;
  readonly #roster: Roster;
  readonly #inbox: Inbox;
  readonly #broadcaster: Broadcaster;
  readonly #penalties: Penalties;
  readonly #journal: JournalWriter;
  readonly #cycle: TickCycle;
  #phase: Host["phase"] = "running";
  #peers: Record<"live" | "delayed" | "all", Roster["everyone"]> | undefined;

  constructor(
    { game, code, start, epoch = 0, guard, journal, scratch, historyTicks, ...options }: HostOptions,
    nowMs: number,
  ) {
    const snapshot = "snapshot" in start ? start.snapshot : undefined;
    const first =
      "opening" in start
        ? { seed: start.seed, simulation: guard(() => game.create(start.seed, start.opening)), nextTick: 0 }
        : start;
    this.#options = options;
    this.#delayParts = options.clock && { guard, scratch, pacer: options.pacer, clock: options.clock };
    this.#authority = new Authority(game, first, guard, { historyTicks, journal, scratch });
    this.#roster = new Roster(this.#authority, options, nowMs);
    const earlier = snapshot?.ledger.findLast((notes) => notes.lineage)?.lineage;
    this.#roster.lineage = branchFrom(earlier, epoch, first.nextTick);
    this.#inbox = this.#roster.inbox;
    this.#broadcaster = new Broadcaster(this.#roster, code, snapshot?.history, nowMs, scratch?.pool);
    this.#penalties = new Penalties(this.#roster, snapshot?.shapes);
    this.#journal = journal;
    this.#keeper = new FactKeeper(snapshot?.nowMs);
    this.sleep = new Sleep(this, {
      keeper: this.#keeper,
      broadcaster: this.#broadcaster,
      journal,
      pacer: options.pacer,
      mayTick: options.mayTick,
    });
    this.#cycle = new TickCycle(this, {
      options,
      authority: this.#authority,
      roster: this.#roster,
      broadcaster: this.#broadcaster,
      penalties: this.#penalties,
      keeper: this.#keeper,
      stop: (why, cause, atMs) => this.#stop(why, cause, atMs),
    });
    this.#authority.vet = (frame, emitted) =>
      this.#inbox.timers.check(frame, emitted, options.limits.timersPerRoom);
    if (snapshot) restoreRoster(this.#roster, snapshot, nowMs);
    if ("opening" in start) {
      this.#roster.places.keep(
        start.opening.roster.map(({ id }) => id),
        nowMs,
      );
      const event = game.openingEvent?.(start.opening);
      if (event !== undefined) this.sendServerEvent(event);
    }
    this.#noteCheckpoint(nowMs);
    this.#startDelay();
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

  get journal(): JournalWriter {
    return this.#journal;
  }

  get log(): InputLog {
    return this.#authority.log;
  }

  get roster(): Roster {
    return this.#roster;
  }

  /** Players and spectators. */
  get peers(): Roster["everyone"] {
    const [live, delayed] = [this.#roster.everyone, this.#roster.delay?.roster?.everyone];
    if (!delayed?.length) return live;
    // Callers tell by the list's identity whether anyone has come or gone.
    if (this.#peers?.live !== live || this.#peers.delayed !== delayed)
      this.#peers = { live, delayed, all: [...live, ...delayed] };
    return this.#peers.all;
  }

  /** The wall clock's time at its last tick. */
  get lastTickAtMs(): number {
    return this.#keeper.lastNowMs;
  }

  get peerCount(): number {
    return this.#roster.players.size;
  }

  /** The serial of the last event from the store's mailbox that a tick has taken. */
  get mailTaken(): number {
    return this.#inbox.mailTaken;
  }

  get hasMailWaiting(): boolean {
    return this.#inbox.mailQueued > this.#inbox.mailTaken;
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
    return this.isPlaying || (this.#phase === "running" && this.peers.length > this.peerCount);
  }

  /** Whether its tick has failed, and waits for more turns to find out why. */
  get isBlaming(): boolean {
    return this.#cycle.isBlaming;
  }

  /** Players who have left, and whose leave waits for new code. */
  get keptLeavers(): string[] {
    return [...this.#inbox.keptLeaves.keys()];
  }

  /** Whether a hook or a client has something to hear once the room's ticks are durable. */
  get awaitsCommit(): boolean {
    return this.#journal.hasOutputs || (this.#journal.lastTick < this.tick && this.#roster.awaitsCommit);
  }

  hasBans(nowMs: number): boolean {
    return this.#roster.bans.inForce(nowMs).length > 0;
  }

  placesTaken(nowMs: number): number {
    return this.#roster.placesTaken(nowMs);
  }

  /** Takes a link that has said hello, or throws a `Refusal`. */
  admit(link: Link, client: ClientIdentity, hello: Hello, nowMs: number): LinkListener {
    if (this.#phase === "stopped") throw roomStopped();
    const { delay } = this.#roster;
    if (hello.spectate && delay && this.#phase !== "running") throw delayRestarts(0);
    if (hello.spectate && delay) return delay.admit(link, client, hello, nowMs);
    if (this.#phase === "running") return this.#roster.admit(link, client, hello, nowMs);
    // Whoever was in a room as it ended, and was away, is still owed its last state and events.
    const isOwed = hello.spectate ? hello.roomId !== undefined : this.#roster.players.has(client.id);
    if (this.#phase !== "ended" || !isOwed) throw roomEnded();
    const listener = this.#roster.admit(link, client, hello, nowMs);
    // One who has missed too many events cannot join again here, so it gets those that are left.
    for (const peer of this.#roster.everyone) {
      const lostThroughTick = this.#broadcaster.events.lostThroughTick(peer.viewer);
      peer.eventsSentThrough = Math.max(peer.eventsSentThrough, lostThroughTick);
    }
    const viewers = this.#broadcaster.selectViewers(undefined, nowMs);
    this.#broadcaster.broadcast(this.#authority.skip(this.tick, viewers), nowMs);
    this.disconnect(nowMs);
    return listener;
  }

  /** Puts an event from `"@server"` into the next tick, or throws why the game cannot take it. */
  sendServerEvent(event: unknown): void {
    queueServerEvent(this.#roster, event);
  }

  /** The same for an event from the store's mailbox, which offers each one until it is known to be taken. */
  deliverMail(mail: number, event: unknown): void {
    queueMail(this.#roster, mail, event);
  }

  /** Gives the game one last tick, with `closing`, and then ends the room. */
  beginClosing(): void {
    this.#inbox.add({ entry: { kind: "closing", id: SERVER_ID } });
  }

  /** Ends the room where it stands. */
  end(result: unknown): void {
    if (this.#phase === "ended") return;
    this.#phase = "ended";
    this.#journal.addOutput({ kind: "end", serial: `${this.tick}-end`, data: result });
  }

  /** Times out silent peers, and gathers the next frame's inputs. */
  prepare(nowMs: number): void {
    this.#cycle.prepare(nowMs);
  }

  /** Advances the game by that frame. */
  simulate(): void {
    this.#cycle.simulate();
  }

  /** Confirms the frame, or looks for the entry that failed it: one step, and more while `hasTime` says yes. */
  publish(nowMs: number, hasTime = (): boolean => true): void {
    this.#cycle.publish(nowMs, hasTime);
  }

  /**
   * Gives up the game code that is running. After a stall of the machine it is run again. An overrun is blamed on an
   * entry if one caused it; otherwise the room stops.
   */
  abort(cause: unknown, nowMs: number): void {
    this.#cycle.abort(cause, nowMs);
  }

  /**
   * Carries the room over to new code, or throws. Nothing changes until the result is called.
   * `replacement` is a state that this code saved, to go on from in place of the room's own.
   */
  prepareReload(game: Game, code: string, replacement?: Uint8Array): (nowMs: number) => void {
    const migrate = this.#authority.prepareMigration(game, replacement);
    return (nowMs) => {
      this.#roster.wake();
      this.#endFrames(true);
      migrate();
      this.#cycle.reset();
      this.#roster.retryLeaves();
      this.#penalties.liftOverrunBans(nowMs);
      this.#broadcaster.code = code;
      this.#noteCheckpoint(nowMs);
      if (this.#phase === "stopped") this.#phase = "running";
      this.#roster.requireSnapshots(true);
      this.#startDelay();
    };
  }

  /** Frees what the room holds outside the heap. Call it when the room leaves memory. */
  dispose(): void {
    this.#authority.dispose();
  }

  /** Gives the journal all that the room has done so far, for its next batch. */
  flush(): void {
    this.#endFrames(this.#phase !== "running");
    this.#journal.whenDurable(this.#roster.awaitDurable());
  }

  /** Saves the state, so that the journal needs nothing from before. */
  checkpoint(nowMs: number): void {
    this.#endFrames(true);
    this.#authority.log.startSegment(this.#authority.game, this.#authority.simulation);
    this.#noteCheckpoint(nowMs);
  }

  /** Stops for good, with a last checkpoint, so that whoever takes the room up has nothing to run again. */
  freeze(nowMs: number): void {
    if (this.#phase === "ended" || this.#phase === "closed") return;
    this.#roster.wake();
    this.#phase = "closed";
    if (this.#authority.isIntact) this.checkpoint(nowMs);
  }

  /** Closes every link: with the given reason, or else because the room has ended. */
  disconnect(nowMs: number, refusal: Refusal = roomEnded(this.#roster.announcement)): void {
    if (this.#phase === "running") this.#phase = "closed";
    this.#roster.disconnectAll(refusal, nowMs);
    this.#roster.delay?.end(refusal, nowMs);
  }

  /** New code starts it anew, as a spectator's page could not go back to the old. */
  #startDelay(): void {
    const roster = this.#roster;
    roster.delay?.close();
    roster.delay = undefined;
    if (!this.#delayParts || !this.settings.spectatorDelayMs) return;
    for (const peer of roster.spectators.values()) roster.expel(peer, delayRestarts(0));
    roster.delay = new SpectatorDelay(roster, this.code, this.#delayParts);
  }

  #endFrames(mustHash: boolean): void {
    this.#journal.endFrames(this.#authority, mustHash, () => takeRosterChanges(this.#roster));
  }

  #noteCheckpoint(nowMs: number): void {
    // The stored log is cut only at checkpoints. A large state waits for as many bytes as it takes to save.
    const { saved } = this.#authority.log.latest.checkpoint;
    this.#inbox.bytesUntilCheckpoint = Math.max(this.#options.limits.logBytes / 16, saved.length);
    this.#journal.addCheckpoint(this.#authority, this.code, {
      ...snapshotRoster(this.#roster, this.#broadcaster.events.notes, nowMs),
      nowMs: this.#keeper.lastNowMs,
      shapes: this.#penalties.shapes.size > 0 ? [...this.#penalties.shapes] : undefined,
    });
  }

  #stop(why: string, cause: unknown, nowMs: number): void {
    this.#phase = "stopped";
    this.#roster.disconnectAll(roomStopped(), nowMs);
    const message = `The room stopped at tick ${this.tick}: ${why}. Its state is kept, and it goes on when new code arrives.`;
    this.#options.observer.stopped(new TickworkError("room-stopped", message, { cause }));
  }
}
