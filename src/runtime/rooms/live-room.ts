import { messageOf } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Host } from "../../host/host.ts";
import type { HostSnapshot } from "../../host/resumption.ts";
import type { OwnedRoom } from "../cluster/node.ts";
import type { Admission } from "../hooks.ts";
import { codeHoldersEntry } from "../matchmaking/code-holders.ts";
import { codeIn } from "../matchmaking/keys.ts";
import type { Code } from "../runner/bundle-cache.ts";
import { RoomSeats } from "../runner/room-seats.ts";
import type { Claimed, RoomName } from "../store.ts";
import type { GameOptions } from "./game-options.ts";
import { reportsOf } from "./report.ts";
import { RoomJournal, type RoomMetadata } from "./room-journal.ts";
import { savesAccounts } from "./seat-entries.ts";
import type { Services } from "./services.ts";

/** A room with nobody in it leaves memory after this long. */
const IDLE_MS = 30_000;
/** A stopped room has leaves to run, or a timeout to keep, so it is tried again this often, in case its code has been mended. */
const STOPPED_RETRY_MS = 10 * 60_000;
/** A room that is between two ticks is looked at this often, and not at every commit. */
const BETWEEN_TICKS_MS = 500;
/** A time to wake that never comes. */
const NEVER_MS = 9e12;

/** What the store lists for a room. */
export interface Listing {
  readonly peers: number;
  readonly maxPeers: number;
  readonly options?: unknown;
}

export interface RoomParts {
  readonly name: RoomName;
  readonly host: Host;
  readonly code: Code;
  readonly claimed: Claimed;
  readonly metadata: RoomMetadata;
  readonly options: GameOptions;
  /** It has left this node. */
  onGone(): void;
}

/** A room in this node's memory, from its claim until it is released, ends or is lost to another node. */
export class LiveRoom implements OwnedRoom {
  readonly id: string;
  readonly name: RoomName;
  readonly host: Host;
  code: Code;
  /** Whether this claim made it. */
  readonly isNew: boolean;
  /** Resolves when it has left this node, with whether it has ended. */
  readonly gone: Promise<boolean>;
  /** Only in a game that saves its accounts' data. */
  readonly seats: RoomSeats | undefined;
  readonly #options: GameOptions;
  readonly #services: Services;
  readonly #journal: RoomJournal;
  #hasWakeTime: boolean;
  /** In a private room: who the store has been told is in it. */
  #codeHolders: Host["peers"] | undefined;
  #onGone: (hasEnded: boolean) => void;
  #activeAtMs: number;
  #closeAtMs: number | undefined;
  #isClosing = false;
  #isEnding = false;
  #listedPeers: number | undefined;
  /** How it stood at the last look that found nothing to write. */
  #idle: { tick: number; peers: number; code: Code; untilMs: number } | undefined;

  constructor({ name, host, code, claimed, metadata, options, onGone }: RoomParts, services: Services) {
    this.id = claimed.id;
    this.isNew = claimed.nextSeq === 0;
    this.name = name;
    this.host = host;
    this.code = code;
    this.#options = options;
    this.#services = services;
    this.#activeAtMs = services.clock.now();
    // A new host's first record is a checkpoint, which says who its players are.
    const cut = host.cut();
    const snapshot = (): HostSnapshot => services.records.decode(cut.records[0].bytes).notes as HostSnapshot;
    const hasRoster = this.isNew && host.placesTaken(this.#activeAtMs) > 0;
    const roster = hasRoster ? snapshot().reserved.ids : metadata.roster;
    this.#journal = new RoomJournal(claimed, { ...metadata, roster }, services.limits.logBytes);
    this.#journal.add(cut, []);
    if (savesAccounts(options)) this.seats = new RoomSeats(this.id, name, host, snapshot().present, services);
    this.#codeHolders = codeIn(name.key) === name.key ? [] : undefined;
    this.#hasWakeTime = claimed.wakeAtMs !== undefined;
    if (options.emptyTimeoutMs !== undefined && claimed.wakeAtMs && claimed.wakeAtMs < NEVER_MS)
      this.#closeAtMs = claimed.wakeAtMs;
    this.#onGone = onGone;
    this.gone = new Promise((resolve) => {
      this.#onGone = (hasEnded) => {
        onGone();
        resolve(hasEnded);
      };
    });
    services.node.add(this);
    services.scheduler.wake(host);
  }

  get metadata(): RoomMetadata {
    return this.#journal.metadata;
  }

  get roster(): Admission["roster"] {
    const { roster = [], teams } = this.metadata;
    return roster.map((id) => teams?.find((member) => member.id === id) ?? { id });
  }

  /** Whether it is on its way out of this node. Whoever asks for it waits for `gone`, and asks again. */
  get isParting(): boolean {
    return (
      this.host.phase === "ended" ||
      this.host.phase === "closed" ||
      (this.#isClosing && this.host.phase === "running")
    );
  }

  /** Saves it whole and gives it up. Its players are then told to come again. */
  release(): void {
    if (this.host.phase === "running") this.#noteWakeTime();
    this.host.freeze(this.#services.clock.now());
    this.#services.node.expectWrites();
  }

  /** Gives the game its last tick, and ends the room. */
  close(): void {
    if (!this.#isClosing) this.host.beginClosing();
    this.#isClosing = true;
    this.#services.scheduler.wake(this.host);
  }

  /** Ends it, with a last tick if it can still run one. Says whether it ended here, and was not moved or lost first. */
  end(): Promise<boolean> {
    this.#isEnding = true;
    this.close();
    return this.gone;
  }

  /** Somebody has asked for it. A stopped room stays in memory while they do, so as not to fail anew for each. */
  noteInterest(): void {
    if (this.host.phase === "stopped") this.#activeAtMs = this.#services.clock.now();
  }

  takeWrite(nowMs: number, isProof: boolean): ReturnType<OwnedRoom["takeWrite"]> {
    const { host } = this;
    const journal = this.#journal;
    if (!isProof && this.#isIdle(nowMs)) return undefined;
    this.#idle = undefined;
    try {
      if (host.phase === "running") this.#maintain(nowMs);
      else if (host.phase === "stopped") this.#maintainStopped(nowMs);
      const cut = host.cut();
      const reports = reportsOf(cut.outputs, this.name, this.id, this.#options.hooks);
      journal.add(cut, reports);
      if (this.seats) journal.entryWrite(this.seats.takeEntryWrites(reports));
      if (this.#codeHolders) this.#noteCodeHolders();
    } catch (thrown) {
      // Going on would leave a gap in its journal, and throwing would hold up every room's commit.
      this.#services.logger.error(
        `${labelOf(this.name)} could not be saved, and goes back to its last commit: ${messageOf(thrown)}`,
      );
      this.leave(nowMs);
      return undefined;
    }
    journal.note("mailTaken", host.mailTaken);
    const parting = host.phase === "ended" ? "end" : host.phase === "closed" ? "release" : undefined;
    if (journal.isClean && !parting && !isProof) {
      const { tick, peerCount: peers } = host;
      if (peers > 0) this.#idle = { tick, peers, code: this.code, untilMs: nowMs + BETWEEN_TICKS_MS };
      return undefined;
    }
    const onDelivered = this.seats?.delivered;
    return {
      write: journal.write(parting),
      committed: (atMs) => {
        for (const report of journal.committed()) this.#services.outbox.carry(report, onDelivered);
        if (parting) this.leave(atMs, parting === "end");
      },
    };
  }

  restsUntil(atMs: number): boolean {
    return !this.host.isActive && (this.#closeAtMs ?? NEVER_MS) > atMs;
  }

  fenced(nowMs: number): void {
    this.#services.logger.warn(
      `${labelOf(this.name)} is on another node now. What it did here since its last commit is dropped.`,
    );
    this.leave(nowMs);
  }

  /** Drops it from memory, saved or not. Unless it has ended, its players are told to come again. */
  leave(nowMs: number, hasEnded = false): void {
    const moved = new Refusal(
      "shutting-down",
      "This room is moving to another process.",
      0,
      this.#services.node.fallbackUrls,
    );
    this.host.disconnect(nowMs, hasEnded ? undefined : moved);
    this.#services.node.remove(this);
    this.#onGone(hasEnded);
    this.host.dispose();
  }

  /** Thousands of slow rooms would otherwise fill the thread with finding that they have nothing to write. */
  #isIdle(nowMs: number): boolean {
    const { host } = this;
    const idle = this.#idle;
    if (!idle || nowMs >= idle.untilMs || host.phase !== "running" || this.seats?.hasChanges) return false;
    return host.tick === idle.tick && host.peerCount === idle.peers && this.code === idle.code;
  }

  #maintain(nowMs: number): void {
    const { host, metadata } = this;
    const { emptyTimeoutMs } = this.#options;
    const peers = host.placesTaken(nowMs);
    if (metadata.isListed && peers !== this.#listedPeers) {
      const listing: Listing = { peers, maxPeers: host.settings.maxPeers, options: metadata.options };
      this.#journal.note("listing", JSON.stringify(listing));
      this.#listedPeers = peers;
    }
    if (emptyTimeoutMs !== undefined) {
      this.#closeAtMs =
        peers > 0 ? undefined : (this.#closeAtMs ?? Math.min(NEVER_MS, Math.ceil(nowMs + emptyTimeoutMs)));
    }
    this.#noteWakeTime();
    if (this.#closeAtMs !== undefined && nowMs >= this.#closeAtMs) this.close();
    if (host.isActive || peers > 0) this.#activeAtMs = nowMs;
    // Old code ends with its deadline or its players: taken up again, the room is migrated.
    const isOldCodeDone =
      metadata.finishByMs !== undefined && (nowMs >= metadata.finishByMs || !host.isActive);
    if (nowMs - this.#activeAtMs >= IDLE_MS || isOldCodeDone) this.release();
  }

  /** If its node goes while it has players, some node must take it up at once, for their grace time to run. */
  #noteWakeTime(): void {
    const hasTimeout = this.#options.emptyTimeoutMs !== undefined;
    const atMs = this.host.isPlaying ? 0 : (this.#closeAtMs ?? (hasTimeout ? 0 : NEVER_MS));
    this.#hasWakeTime ||= atMs !== NEVER_MS;
    if (this.#hasWakeTime) this.#journal.note("wakeAtMs", atMs);
  }

  #noteCodeHolders(): void {
    const { peers, phase } = this.host;
    if (peers === this.#codeHolders && phase !== "ended") return;
    this.#codeHolders = peers;
    this.#journal.entryWrite([
      codeHoldersEntry(this.name, phase === "ended" ? [] : peers.map(({ id }) => id)),
    ]);
  }

  /** Its players never time out, so only this keeps stopped rooms from filling the process. */
  #maintainStopped(nowMs: number): void {
    if (this.#isEnding) this.host.end(null);
    // Mail would wake it at once, only to fail again.
    else if (nowMs - this.#activeAtMs >= IDLE_MS && !this.host.hasMailWaiting) {
      this.#journal.note("wakeAtMs", Math.ceil(nowMs + STOPPED_RETRY_MS));
      this.release();
    }
  }
}

export function labelOf({ game, key }: RoomName): string {
  return `${game} room ${JSON.stringify(key)}`;
}
