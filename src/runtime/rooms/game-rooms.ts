import { messageOf, TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Opening, Seed } from "../../core/simulation/game.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { FaultLog } from "../fault-log.ts";
import { printable } from "../logger.ts";
import { randomId } from "../random.ts";
import type { Incident, OpenedRoom, RoomEvent, RoomSpec } from "../runner/room-runner.ts";
import type { Claimed, Mail, NodeInfo, RoomName, RoomWrite } from "../store.ts";
import { type GameOptions, policyOf } from "./game-options.ts";
import { HookDeadlines } from "./hook-deadlines.ts";
import type { OldCodeCause } from "./metadata.ts";
import { OwnedRoom } from "./owned-room.ts";
import { reportsOf } from "./report.ts";
import { RequestRunner } from "./request-runner.ts";
import { HookCaller } from "./room-hooks.ts";
import { labelOf } from "./room-key.ts";
import type { Services } from "./services.ts";
import { storedBundleOf } from "./stored-bundle.ts";

/** A room that could not be resumed is not tried again for this long, as trying is dear. */
const FAILED_MS = 2000;
/** Nor for this long, if no player is waiting for it. */
const FAILED_UNASKED_MS = 60_000;

/** What a new room is made with. */
export interface Creation extends Partial<Omit<Opening, "key">> {
  readonly isListed?: boolean;
}

/** The room, here; or the node that has it; or nothing, if there is no such room. */
export type Opened = OwnedRoom | { readonly owner: NodeInfo } | undefined;

/** The rooms of one game that this node has claimed, by key. */
export class GameRooms {
  readonly name: string;
  readonly options: GameOptions;
  readonly faults: FaultLog;
  readonly hooks: HookCaller;
  readonly deadlines: HookDeadlines;
  readonly requests: RequestRunner;
  /** How many rooms have been resumed from other code, by what became of them. */
  readonly migrations = new Map<OldCodeCause | "migrated", number>();
  /** Hears of each, where the log leaves out repeats. */
  onIncident: ((key: string, incident: Incident) => void) | undefined;
  onOverrun: ((address: string) => void) | undefined;
  onGone: ((room: OwnedRoom, hasEnded: boolean) => void) | undefined;
  readonly #services: Services;
  readonly #rooms = new Map<string, OwnedRoom>();
  readonly #opening = new Map<string, Promise<Opened>>();
  readonly #failedAtMs = new Map<string, number>();
  /** Keys whose claim or release the store may have made without saying so. No other node would take those up. */
  readonly #inDoubt = new Set<string>();
  #loaded: LoadedGame;
  #locked: ReadonlySet<string> = new Set();

  constructor(name: string, loaded: LoadedGame, options: GameOptions, services: Services) {
    this.name = name;
    this.options = options;
    this.#services = services;
    this.faults = new FaultLog(services.clock, (message) => services.logger.error(message));
    this.hooks = new HookCaller(this, services);
    this.deadlines = new HookDeadlines(name, services, this.faults);
    this.requests = new RequestRunner(this, services);
    this.#loaded = loaded;
    this.#announce([]);
  }

  get rooms(): ReadonlyMap<string, OwnedRoom> {
    return this.#rooms;
  }

  get server(): Services["server"] {
    return this.#services.server;
  }

  /** Those in memory, and those on their way in. */
  get roomCount(): number {
    return this.#rooms.size + this.#opening.size;
  }

  /** The game's current code. */
  get loaded(): LoadedGame {
    return this.#loaded;
  }

  get bundle(): GameBundle {
    return this.#loaded.bundle;
  }

  /**
   * Finds a room in memory, or claims and resumes it, or with `creation` makes it. `beforeTaking` may throw to keep
   * a room out of memory. The store's failures, and a `Refusal` for a room that cannot run, are thrown.
   */
  open(
    key: string,
    creation?: Creation & { readonly isKept?: boolean },
    beforeTaking?: () => void,
  ): Promise<Opened> {
    return this.#findOr(key, (name) => {
      beforeTaking?.();
      return this.#take(name, creation);
    });
  }

  /** Notes a room that the runner has opened. */
  add({ name, claimed }: RoomSpec, opened: OpenedRoom): OwnedRoom {
    const room = new OwnedRoom(name, claimed, opened, this.#services.runner);
    this.#rooms.set(name.key, room);
    this.#services.owned.set(room.id, room);
    this.#noteMigration(name, opened);
    return room;
  }

  /** Mail for a room that this node owns but has not loaded makes it load the room, which is then offered it again. */
  deliver({ key, serial, json }: Mail): void {
    const room = this.#rooms.get(key);
    if (room) room.command({ kind: "mail", serial, json });
    else this.wake(key);
  }

  /** Takes up a room that nobody has asked for, but that has something to do. Failures have been logged. */
  wake(key: string): void {
    if (!this.#opening.has(key) && !this.#hasFailed(key, FAILED_UNASKED_MS)) this.open(key).catch(() => {});
  }

  /** Called with each sweep. It also gives up the rooms that a rollback has put behind this node's code, to be migrated. */
  review(): void {
    for (const key of this.#inDoubt) this.wake(key);
    for (const room of this.#rooms.values())
      if (room.metadata.isNewer && this.#services.deploys.isNewerThan(this.name, room.status.code))
        room.release();
  }

  /** Takes note of what the runner says of a room. */
  notify(name: RoomName, id: string, event: RoomEvent): void {
    const room = this.#services.owned.get(id);
    if (event.kind === "undelivered") this.hooks.forward({ name, id }, event.event);
    else if (event.kind === "request") this.requests.ask(name, id, event);
    else if (event.kind === "transfer") this.requests.transfer(name, id, event.arrival);
    else if (event.kind === "overran") this.onOverrun?.(event.address);
    else if ("text" in event) this.#record(name, event);
    else if (room && event.kind === "gone") {
      this.#rooms.delete(name.key);
      this.#services.owned.delete(id);
      room.leave(event.hasEnded);
      this.onGone?.(room, event.hasEnded);
      if (event.isLost) this.recover(name.key);
    } else if (room && event.kind !== "gone" && event.kind !== "slow") {
      room.tick = event.kind === "status" ? event.status.tick : event.tick;
      if (event.kind === "status") room.status = event.status;
      else if (event.kind === "joined") this.hooks.joined(room, event.player);
      else this.hooks.left(room, event.player, event.reason);
    }
  }

  /** The runner has moved to new code. */
  adopt(loaded: LoadedGame): void {
    const { notices } = this.#loaded.game;
    this.faults.flush();
    this.#failedAtMs.clear();
    this.#loaded = loaded;
    this.#announce(notices);
  }

  /** Gives up the rooms that `tickwork restore` is waiting for, and takes none of them until the next call. */
  lock(keys: readonly string[]): void {
    this.#locked = new Set(keys);
    for (const key of keys) this.#rooms.get(key)?.release();
  }

  /** Ends a stored room without running it, as one that cannot be resumed needs. One that is live is returned. */
  discard(key: string): Promise<Opened> {
    const { node, outbox, store } = this.#services;
    return this.#findOr(key, async (name) => {
      const claimed = await store.claim(name, node.id);
      if (!claimed || "owner" in claimed) return claimed;
      const end = { kind: "end", serial: "end", data: null } as const;
      const reports = reportsOf([end], name, claimed, policyOf(this.options).hooks);
      await this.#giveUp(name, claimed, { parting: "end", reports });
      for (const report of reports) outbox.carry(report);
      this.#failedAtMs.delete(key);
      return undefined;
    });
  }

  /** Resolves once no room is on its way in. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#opening.values());
  }

  /** No other node would take up a room that the store says is this one's. */
  recover(key: string): void {
    if (this.#rooms.has(key)) return;
    this.#inDoubt.add(key);
    this.wake(key);
  }

  #announce(knownNotices: readonly string[]): void {
    const { node, deploys, logger } = this.#services;
    deploys.adopt(this.name, this.bundle.hash);
    node.saveBundle(this.bundle.hash, JSON.stringify(storedBundleOf(this.#loaded)));
    for (const notice of this.#loaded.game.notices)
      if (!knownNotices.includes(notice)) logger.info(`${this.name}: ${notice}`);
  }

  /** The room in memory, or else the result of `claim`, of which one runs at a time for a key. */
  async #findOr(key: string, claim: (name: RoomName) => Promise<Opened>): Promise<Opened> {
    for (;;) {
      const room = this.#rooms.get(key);
      if (room?.status.state === "stopped") room.command({ kind: "touch" });
      if (room && !room.status.isParting) return room;
      const busy = room?.gone ?? this.#opening.get(key);
      if (!busy) break;
      await busy.catch(() => {});
    }
    this.#inDoubt.delete(key);
    const opening = claim({ game: this.name, key })
      .catch((thrown) => {
        if (thrown instanceof TickworkError && thrown.code === "store-failed") this.#inDoubt.add(key);
        throw thrown;
      })
      .finally(() => this.#opening.delete(key));
    this.#opening.set(key, opening);
    return opening;
  }

  async #take(name: RoomName, creation: Parameters<GameRooms["open"]>[1]): Promise<Opened> {
    const { node, deploys, clock, store, random, runner, partings, outbox } = this.#services;
    if (this.#hasFailed(name.key, FAILED_MS)) throw cannotResume();
    this.#failedAtMs.delete(name.key);
    if (node.isDraining) throw new Refusal("unavailable", "This server is shutting down.", 100);
    if (this.#locked.has(name.key)) throw new Refusal("unavailable", "This room is being restored.", 250);
    const claimed = await store.claim(name, node.id, creation && randomId(random));
    if (!claimed || "owner" in claimed) return claimed;
    if (partings.hasEnded(claimed.id)) {
      await this.#giveUp(name, claimed, { parting: "end", reports: outbox.undelivered(claimed.id) });
      return this.#take(name, creation);
    }
    const isNew = claimed.nextSeq === 0;
    const spec = {
      name,
      claimed,
      creation: isNew ? creationOf(name, creation ?? {}, random(16)) : undefined,
    };
    try {
      await deploys.sync();
      // Another node may have this key's room in memory, and be about to write it back.
      if (isNew && deploys.isRecovering)
        throw new Refusal("unavailable", "The server's store is being refilled.", 500);
      return this.add(spec, await runner.open(spec));
    } catch (thrown) {
      // Nothing is written, so the saved room stays as it was.
      const wasOwn = await this.#giveUp(name, claimed, { parting: "release" });
      if (!(thrown instanceof TickworkError && thrown.code === "open-failed")) throw thrown;
      // The store has lost the claim, and with it whatever could not be read.
      if (!wasOwn && !isNew) throw new Refusal("unavailable", "This room was just lost or moved.", 250);
      const context = `${labelOf(name)} could not be ${isNew ? "made" : "resumed, and stays as it was saved"}`;
      this.faults.record(context, messageOf(thrown));
      this.onIncident?.(name.key, { kind: "fault", text: `${context}: ${messageOf(thrown)}` });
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

  /** Says whether the claim still held. */
  async #giveUp(
    name: RoomName,
    claimed: Claimed,
    last: Pick<RoomWrite, "parting" | "reports">,
  ): Promise<boolean> {
    const { id, epoch, nextSeq: firstSeq } = claimed;
    const { node, store, partings } = this.#services;
    const write = { id, epoch, firstSeq, records: [], ...last };
    const { fenced } = await store.commit(node.id, [write]);
    if (fenced.length === 0) partings.add(name, write);
    return fenced.length === 0;
  }

  #record(name: RoomName, incident: Incident): void {
    const { kind, tick, sender, text } = incident;
    const label = labelOf(name);
    if (kind === "error") this.#services.logger.error(printable(`${label} ${text}`));
    else if (kind === "fault")
      this.faults.record(`${label}, tick ${tick}${sender ? `, from ${sender}` : ""}`, text);
    else if (kind === "expelled") this.faults.record(`${label}: ${sender} was disconnected`, text);
    else if (kind === "desync")
      this.faults.record(`${label}: ${sender} was healed, and reports`, JSON.stringify(text));
    else this.#services.logger.error(`${label}: ${text}`);
    this.onIncident?.(name.key, incident);
  }

  #noteMigration(name: RoomName, { migration, metadata: { failedTrial } }: OpenedRoom): void {
    if (!migration) return;
    this.migrations.set(migration, (this.migrations.get(migration) ?? 0) + 1);
    const context = `${labelOf(name)} plays on with its old code until the next deploy`;
    if (migration === "restored")
      this.#services.logger.warn(`${context}: it was restored to before this code.`);
    else if (migration === failedTrial?.stage) {
      // Not among the faults, whose repeats are left out: the operator needs each room's name.
      const text = printable(`${context}. ${failedTrial.message}`);
      this.#services.logger.error(text);
      this.onIncident?.(name.key, { kind: "fault", text });
    }
  }
}

/** `isKept`: the server's own code made it, so it is never deleted as unused. */
export function creationOf(
  { key }: RoomName,
  { options, roster = [], isListed, isKept }: Creation & { readonly isKept?: boolean },
  seed: Seed,
): NonNullable<RoomSpec["creation"]> {
  const orNone = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
  const teams = orNone(roster.flatMap(({ id, team }) => (team === undefined ? [] : { id, team })));
  const metadata = { options, isListed, teams, roster: orNone(roster.map(({ id }) => id)) };
  return { seed, opening: { key, options, roster }, metadata, isKept };
}

/** Players who are waiting keep trying, as the next deploy may mend it. */
function cannotResume(): Refusal {
  return new Refusal(
    "room-stopped",
    "This room is saved, but the server's code cannot take it up. The server's log says why.",
  );
}
