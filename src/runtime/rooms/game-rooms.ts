import { TickworkError } from "../../core/errors.ts";
import { Scribe } from "../../core/journal/scribe.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Opening } from "../../core/simulation/game.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { isStoppage } from "../../host/authority.ts";
import { DEFAULT_GRACE_MS, Host, type HostOptions } from "../../host/host.ts";
import { FaultLog } from "../fault-log.ts";
import { printable } from "../logger.ts";
import { randomId } from "../random.ts";
import { BundleCache, type Code } from "../runner/bundle-cache.ts";
import { EndedRooms } from "../runner/ended-rooms.ts";
import { prepareMigration, prepareRooms, type RecentLogs, readRecentLogs } from "../runner/reload.ts";
import { revive } from "../runner/revive.ts";
import type { Claimed, Mail, NodeInfo, RoomName, RoomWrite } from "../store.ts";
import type { GameOptions } from "./game-options.ts";
import { LiveRoom, labelOf } from "./live-room.ts";
import { causeOfOldCode, type DeployMetadata, type OldCodeCause } from "./old-code.ts";
import { reportsOf } from "./report.ts";
import type { RoomMetadata } from "./room-journal.ts";
import { observeRoom } from "./room-observer.ts";
import type { Services } from "./services.ts";

/** A room that could not be resumed is not tried again for this long, as trying is dear. */
const FAILED_MS = 2000;
/** Nor for this long, if no player is waiting for it. */
const FAILED_UNASKED_MS = 60_000;

/** What a new room is made with. */
export interface Creation extends Partial<Omit<Opening, "key">> {
  readonly isListed?: boolean;
}

/** The room, here; or the node that has it; or nothing, if there is no such room. */
export type Opened = LiveRoom | { readonly owner: NodeInfo } | undefined;

/** Something that went wrong in a room. */
export interface Incident {
  readonly kind: "fault" | "desync" | "stopped";
  readonly key: string;
  readonly tick?: number;
  readonly sender?: string;
  readonly text: string;
}

/** The rooms of one game that this node has in memory, by key. */
export class GameRooms {
  readonly name: string;
  readonly options: GameOptions;
  readonly faults: FaultLog;
  readonly ended: EndedRooms;
  /** How many rooms have been resumed from other code, by what became of them. */
  readonly migrations = new Map<OldCodeCause | "migrated", number>();
  /** Hears of each, where the log leaves out repeats. */
  onIncident: ((incident: Incident) => void) | undefined;
  readonly #services: Services;
  readonly #bundles: BundleCache;
  readonly #rooms = new Map<string, LiveRoom>();
  readonly #opening = new Map<string, Promise<Opened>>();
  readonly #failedAtMs = new Map<string, number>();
  #locked: ReadonlySet<string> = new Set();

  constructor(name: string, loaded: LoadedGame, options: GameOptions, services: Services) {
    this.name = name;
    this.options = options;
    this.#services = services;
    this.faults = new FaultLog(services.clock, (message) => services.logger.error(message));
    this.#bundles = new BundleCache(loaded, services);
    this.ended = new EndedRooms(this.#bundles, services);
    for (const notice of this.code.game.notices) services.logger.info(`${name}: ${notice}`);
  }

  get rooms(): ReadonlyMap<string, LiveRoom> {
    return this.#rooms;
  }

  /** Those in memory, and those on their way in. */
  get roomCount(): number {
    return this.#rooms.size + this.#opening.size;
  }

  get code(): Code {
    return this.#bundles.current;
  }

  get bundle(): GameBundle {
    return this.code.loaded.bundle;
  }

  /**
   * Finds a room in memory, or claims and resumes it, or with `creation` makes it. `beforeTaking` may throw to keep
   * a room out of memory. The store's failures, and a `Refusal` for a room that cannot run, are thrown.
   */
  open(key: string, creation?: Creation, beforeTaking?: () => void): Promise<Opened> {
    return this.#findOr(key, (name) => {
      beforeTaking?.();
      return this.#take(name, creation);
    });
  }

  /** Mail for a room that this node owns but has not loaded makes it load the room, which is then offered it again. */
  deliver({ key, serial, json }: Mail): void {
    const room = this.#rooms.get(key);
    if (!room) this.wake(key);
    else if (!room.isParting) {
      room.host.deliverMail(serial, JSON.parse(json));
      this.#services.scheduler.wake(room.host);
    }
  }

  /** Takes up a room that nobody has asked for, but that has something to do. Failures have been logged. */
  wake(key: string): void {
    if (!this.#opening.has(key) && !this.#hasFailed(key, FAILED_UNASKED_MS)) this.open(key).catch(() => {});
  }

  /** Moves every room in memory to new code, or none: if any fails its trial, this throws why. */
  reload(loaded: LoadedGame): void {
    this.prepareReload(loaded, new Map())();
  }

  /** For `prepareReload`. */
  readRecentLogs(): Promise<RecentLogs> {
    return readRecentLogs(this.#rooms.values(), this.#services);
  }

  /** As `reload`, but nothing changes until the result is called, which must be before the next tick. */
  prepareReload(loaded: LoadedGame, logs: RecentLogs): () => void {
    const next = this.#bundles.open(loaded);
    const rooms = [...this.#rooms.values()].filter((room) => !room.isParting);
    const moveRooms = prepareRooms(rooms, { current: this.code, next }, logs, this.#services);
    return () => {
      this.faults.flush();
      this.#failedAtMs.clear();
      for (const notice of next.game.notices) {
        if (!this.code.game.notices.includes(notice)) this.#services.logger.info(`${this.name}: ${notice}`);
      }
      this.#bundles.adopt(next);
      moveRooms();
    };
  }

  /** Gives up the rooms that `tickwork restore` is waiting for, and takes none of them until the next call. */
  lock(keys: readonly string[]): void {
    this.#locked = new Set(keys);
    for (const key of keys) this.#rooms.get(key)?.release();
  }

  /** Ends a stored room without running it, as one that cannot be resumed needs. One that is live is returned. */
  discard(key: string): Promise<Opened> {
    const { node, outbox } = this.#services;
    return this.#findOr(key, async (name) => {
      const claimed = await node.store.claim(name, node.id);
      if (!claimed || "owner" in claimed) return claimed;
      const end = { kind: "end", serial: "end", data: null } as const;
      const reports = reportsOf([end], name, claimed.id, this.options.hooks);
      await this.#giveUp(claimed, { parting: "end", reports });
      for (const report of reports) outbox.carry(report);
      this.#failedAtMs.delete(key);
      return undefined;
    });
  }

  /** Resolves once no room is on its way in. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#opening.values());
  }

  /** The room in memory, or else the result of `claim`, of which one runs at a time for a key. */
  async #findOr(key: string, claim: (name: RoomName) => Promise<Opened>): Promise<Opened> {
    for (;;) {
      const room = this.#rooms.get(key);
      room?.noteInterest();
      if (room && !room.isParting) return room;
      const busy = room?.gone ?? this.#opening.get(key);
      if (!busy) break;
      await busy.catch(() => {});
    }
    const opening = claim({ game: this.name, key }).finally(() => this.#opening.delete(key));
    this.#opening.set(key, opening);
    return opening;
  }

  async #take(name: RoomName, creation: Creation | undefined): Promise<Opened> {
    const { node, clock } = this.#services;
    if (this.#hasFailed(name.key, FAILED_MS)) throw cannotResume();
    this.#failedAtMs.delete(name.key);
    if (node.isDraining) throw new Refusal("unavailable", "This server is shutting down.", 100);
    if (this.#locked.has(name.key)) throw new Refusal("unavailable", "This room is being restored.", 250);
    const claimed = await node.store.claim(name, node.id, creation && randomId(this.#services.random));
    if (!claimed || "owner" in claimed) return claimed;
    try {
      return claimed.nextSeq === 0
        ? this.#create(name, claimed, creation ?? {})
        : await this.#resume(name, claimed);
    } catch (thrown) {
      // Nothing is written, so the saved room stays as it was.
      await this.#giveUp(claimed, { parting: "release" });
      if (thrown instanceof TickworkError && thrown.code === "store-failed") throw thrown;
      if (isInterruption(thrown)) throw new Refusal("unavailable", "This server is overloaded.", 250);
      const isNew = claimed.nextSeq === 0;
      const context = `${labelOf(name)} could not be ${isNew ? "made" : "resumed, and stays as it was saved"}`;
      const text = this.code.loaded.describe(thrown);
      this.faults.record(context, text);
      this.onIncident?.({ kind: "fault", key: name.key, text: `${context}: ${text}` });
      if (isNew)
        throw new Refusal(
          "room-failed",
          "The game threw an error as this room was made. The server's log says why.",
        );
      this.#failedAtMs.set(name.key, clock.now());
      throw cannotResume();
    }
  }

  #hasFailed(key: string, withinMs: number): boolean {
    const nowMs = this.#services.clock.now();
    // Oldest first.
    for (const [other, atMs] of this.#failedAtMs) {
      if (nowMs - atMs <= FAILED_UNASKED_MS) break;
      this.#failedAtMs.delete(other);
    }
    return nowMs - (this.#failedAtMs.get(key) ?? -Infinity) <= withinMs;
  }

  async #giveUp(claimed: Claimed, last: Pick<RoomWrite, "parting" | "reports">): Promise<void> {
    const { id, epoch, nextSeq: firstSeq } = claimed;
    const { node } = this.#services;
    await node.store.commit(node.id, [{ id, epoch, firstSeq, records: [], ...last }]);
  }

  #create(name: RoomName, claimed: Claimed, { options, roster = [], isListed }: Creation): LiveRoom {
    const start = { seed: this.#services.random(16), opening: { key: name.key, options, roster } };
    const teams = roster.flatMap(({ id, team }) => (team === undefined ? [] : { id, team }));
    const metadata = { options, isListed, teams: teams.length > 0 ? teams : undefined };
    return this.#house(name, claimed, this.code, this.#host(name, claimed, this.code, start), metadata);
  }

  async #resume(name: RoomName, claimed: Claimed): Promise<LiveRoom> {
    const { code, resumption, metadata, next } = await revive(
      name,
      claimed,
      this.#bundles,
      this.options,
      this.#services,
    );
    if (resumption.divergedTick !== undefined) {
      const advice = "The game is not deterministic: run `tickwork doctor`.";
      this.#services.logger.error(
        `${labelOf(name)} came out otherwise by tick ${resumption.divergedTick} when it was resumed. ${advice}`,
      );
    }
    const host = this.#host(name, claimed, code, resumption);
    // A migration that throws gives the host up. Otherwise its first tick takes the memory back.
    host.dispose();
    if (next) prepareMigration(host, name, next)(this.#services.clock.now());
    if (code !== this.code)
      this.#noteMigration(name, next ? "migrated" : causeOfOldCode(metadata, this.bundle.hash), metadata);
    return this.#house(name, claimed, next ?? code, host, metadata);
  }

  #noteMigration(name: RoomName, outcome: OldCodeCause | "migrated", { failedTrial }: DeployMetadata): void {
    this.migrations.set(outcome, (this.migrations.get(outcome) ?? 0) + 1);
    const context = `${labelOf(name)} plays on with its old code until the next deploy`;
    if (outcome === "restored")
      this.#services.logger.warn(`${context}: it was restored to before this code.`);
    else if (outcome === failedTrial?.stage) {
      // Not among the faults, whose repeats are left out: the operator needs each room's name.
      const text = printable(`${context}. ${failedTrial.message}`);
      this.#services.logger.error(text);
      this.onIncident?.({ kind: "fault", key: name.key, text });
    }
  }

  #host({ key }: RoomName, { id }: Claimed, { game, loaded }: Code, start: HostOptions["start"]): Host {
    const { clock, guard, limits, node, records, scratch } = this.#services;
    const options: HostOptions = {
      game,
      code: loaded.bundle.hash,
      start,
      graceMs: this.options.graceMs ?? DEFAULT_GRACE_MS,
      observer: observeRoom(this, { key, id, host: () => host }, this.#services),
      scribe: new Scribe(records),
      scratch,
      mayTick: (nowMs) => node.holdsLease(nowMs),
      guard,
      limits,
    };
    const host: Host = new Host(options, clock.now());
    return host;
  }

  #house(name: RoomName, claimed: Claimed, code: Code, host: Host, metadata: RoomMetadata): LiveRoom {
    const onGone = (): void => void this.#rooms.delete(name.key);
    const room = new LiveRoom(
      { name, host, code, claimed, metadata, options: this.options, onGone },
      this.#services,
    );
    this.#rooms.set(name.key, room);
    return room;
  }
}

/** A stall of the machine says nothing about the room or its code. */
function isInterruption(thrown: unknown): boolean {
  if (isStoppage(thrown)) return thrown.code === "interrupted";
  return thrown instanceof TickworkError && isInterruption(thrown.cause);
}

/** Players who are waiting keep trying, as the next deploy may mend it. */
function cannotResume(): Refusal {
  return new Refusal(
    "room-stopped",
    "This room is saved, but the server's code cannot take it up. The server's log says why.",
  );
}
