// SQLite's worker, which Node loads from source in tests, runs this: it and its imports keep to syntax that can be stripped.

import { type Budget, MOST_DUE } from "../../../runtime/retention.ts";
import type {
  Claimed,
  Committed,
  EntryWrite,
  GameCounts,
  Held,
  Located,
  Mail,
  NodeInfo,
  Posted,
  RoomName,
  RoomWrite,
  Store,
  StoredReport,
  StoreEntry,
  SweepResult,
} from "../../../runtime/store.ts";
import { counter, deleteRoom, dequeue, enqueue, purgeBundles, purgeRooms } from "./table-retention.ts";
import type { Rows, Tables, Where } from "./tables.ts";

const PAGE_REPORTS = 500;
const NEW_ROOM = {
  owner: null,
  epoch: 0,
  checkpoint_seq: 0,
  memo: null,
  listing: null,
  wake_at: null,
  ended_at: null,
};

type Room = Rows["rooms"];
export type Method = Exclude<keyof Store, "close" | "damage">;

/** A store's methods, answering at once. */
type Synchronous = {
  [Name in Method]: (...parameters: Parameters<Store[Name]>) => Awaited<ReturnType<Store[Name]>>;
};

/** A store that passes each call to a `TableStore`, in this thread or another. */
export function forwardingStore(
  call: (method: Method, parameters: unknown[]) => Promise<unknown>,
): Omit<Store, "close"> {
  const methods = Object.getOwnPropertyNames(TableStore.prototype).filter((name) => name !== "constructor");
  const entries = methods.map((name) => [
    name,
    (...parameters: unknown[]) => call(name as Method, parameters),
  ]);
  return Object.fromEntries(entries);
}

function versionOf({ json = "[0" }: { readonly json?: string } = {}): number {
  return Number.parseInt(json.slice(1, 20), 10);
}

/** The rules of leases, epochs, mail, reports and entries, for every store whose tables are in this process. */
export class TableStore implements Synchronous {
  readonly #tables: Tables;
  readonly #now: () => number;
  /** Where the last sweep's pages ended. Nodes that share a store each get every page of reports. */
  readonly #after = { room: 0, report: new Map<string, number>() };

  constructor(tables: Tables, now: () => number) {
    this.#tables = tables;
    this.#now = now;
  }

  heartbeat(node: NodeInfo, leaseMs: number, succeeds: boolean): NodeInfo[] {
    const { nodes, atomically } = this.#tables;
    return atomically(() => {
      const { id, url = null } = node;
      nodes.delete({ expires_at: { atMost: this.#now() } });
      if (succeeds && url !== null) nodes.delete({ url });
      nodes.put({ id, url, info: JSON.stringify(node), expires_at: this.#now() + leaseMs });
      return this.#liveNodes();
    });
  }

  retire(id: string): void {
    this.#tables.atomically(() => this.#tables.nodes.delete({ id }));
  }

  locate(name: RoomName): Located | undefined {
    const room = this.#current(name);
    return room && this.#exists(room) ? { id: room.id, owner: this.#ownerOf(room) } : undefined;
  }

  claim(name: RoomName, nodeId: string, freshId?: string): Claimed | Required<Located> | undefined {
    const { rooms, logs, atomically } = this.#tables;
    return atomically(() => {
      if (freshId !== undefined && !this.#current(name))
        rooms.put({ ...NEW_ROOM, id: freshId, game: name.game, key: name.key });
      const room = this.#current(name);
      if (!room) return undefined;
      const { n, id } = room;
      const owner = room.owner === nodeId ? undefined : this.#ownerOf(room);
      if (owner) return { id, owner };
      const nextSeq = logs.nextSeq(n);
      if (nextSeq === 0 && freshId === undefined) {
        // If the claimer is its owner, it made the claim and then lost the room. It must not hold the key for good.
        rooms.update({ id, owner: nodeId }, { owner: null });
        return undefined;
      }
      const epoch = this.#take(id, nodeId, room.epoch);
      const records = logs.read(n, room.checkpoint_seq);
      return {
        id,
        epoch,
        nextSeq,
        records,
        metadata: room.memo ?? undefined,
        wakeAtMs: room.wake_at ?? undefined,
      };
    });
  }

  reclaim(name: RoomName, nodeId: string, held: Held): Awaited<ReturnType<Store["reclaim"]>> {
    const { rooms, logs, atomically } = this.#tables;
    const { id, epoch } = held;
    const isLater = (room: Room): boolean =>
      (room.id !== id || room.owner !== nodeId) &&
      room.epoch >= epoch &&
      !(held.isWritten && logs.isEmpty(room.n));
    return atomically(() => {
      const [own] = rooms.find({ id });
      const other = this.#named(name).at(-1);
      // A room that is missing may have been deleted for its age, after a later claim.
      const isOver = own ? own.ended_at !== null : (counter(this.#tables, "deleted") ?? 0) >= epoch;
      const nextSeq = own ? logs.nextSeq(own.n) : 0;
      const hasForked = own?.owner !== nodeId && nextSeq > held.claimedSeq;
      if (isOver || hasForked || (other && isLater(other))) return undefined;
      if (other?.ended_at === null && other.id !== id) this.#part(other, "end");
      if (!own) rooms.put({ ...NEW_ROOM, id, game: name.game, key: name.key });
      return { id, epoch: this.#take(id, nodeId, Math.max(epoch, own?.epoch ?? 0)), nextSeq };
    });
  }

  hasEnded(id: string, name: RoomName): boolean {
    return this.#tables.rooms
      .find({ id })
      .some(({ game, key, ended_at }) => game === name.game && key === name.key && ended_at !== null);
  }

  commit(nodeId: string, writes: readonly RoomWrite[]): Committed {
    return this.#tables.atomically(() => ({
      fenced: writes.filter((write) => !this.#write(nodeId, write)).map(({ id }) => id),
      mail: this.#mailFor(nodeId),
    }));
  }

  post(name: RoomName, json: string, maxWaiting: number): Posted {
    const { mail, logs, counters, atomically } = this.#tables;
    return atomically(() => {
      const room = this.#current(name);
      if (!room || !this.#exists(room)) return "no-such-room";
      if ((mail.countBy("room", { room: room.n }).get(room.n) ?? 0) >= maxWaiting) return "full";
      const serial = Math.max((counter(this.#tables, "mail") ?? 0) + 1, 1000 * Math.floor(this.#now()));
      counters.put({ name: "mail", value: serial });
      mail.put({ serial, room: room.n, json });
      return logs.isEmpty(room.n) ? { unwritten: room.id } : "posted";
    });
  }

  sweep(nodeId: string, games: readonly string[], keepMs: number, budget?: Budget): SweepResult {
    return this.#tables.atomically(() => {
      const [nowMs, nodes] = [this.#now(), this.#liveNodes()];
      this.#tables.slips.delete({ expires_at: { atMost: nowMs } });
      purgeRooms(this.#tables, nowMs, keepMs, budget);
      purgeBundles(this.#tables, nodes, nowMs, keepMs);
      const live = nodes.map(({ id }) => id);
      return { due: this.#nextDue(games, live), reports: this.#nextReports(nodeId, games, live) };
    });
  }

  finishReport(id: string): void {
    this.#tables.atomically(() => this.#tables.reports.delete({ id }));
  }

  countReports(roomId: string): number {
    // A full stop is the character after the hyphen.
    const [count = 0] = this.#tables.reports
      .countBy("game", { id: { above: `${roomId}-`, atMost: `${roomId}.` } })
      .values();
    return count;
  }

  games(): GameCounts[] {
    const rooms = this.#tables.rooms.countBy("game", { ended_at: null, id: { noneOf: this.#neverMade() } });
    const reports = this.#tables.reports.countBy("game", {});
    return [...new Set([...rooms.keys(), ...reports.keys()])].map((game) => ({
      game,
      rooms: rooms.get(game) ?? 0,
      reports: reports.get(game) ?? 0,
    }));
  }

  keys(game: string): string[] {
    const where = { game, ended_at: null, id: { noneOf: this.#neverMade() } };
    return [...this.#tables.rooms.countBy("key", where).keys()];
  }

  list(game: string): { key: string; listing: string }[] {
    const owner = { oneOf: this.#liveNodes().map(({ id }) => id) };
    return this.#tables.rooms
      .find({ owner, listing: { above: "" }, game: { oneOf: [game] } })
      .map(({ key, listing }) => ({ key, listing: listing as string }));
  }

  readLog(room: RoomName | string, last?: number): Uint8Array[] | undefined {
    const { rooms, logs, atomically } = this.#tables;
    const row = (typeof room === "string" ? rooms.find({ id: room }) : this.#named(room)).at(-1);
    return row && atomically(() => logs.read(row.n, last ? Math.max(0, logs.nextSeq(row.n) - last) : 0));
  }

  readEntries(namespace: string, id?: string): StoreEntry[] {
    const place = id === undefined ? { board: namespace } : { id, board: namespace };
    return this.#tables.slips
      .find({ ...place, expires_at: { above: this.#now() } })
      .map(({ id, json }) => ({ id, json }));
  }

  compareAndSet(lists: readonly (readonly EntryWrite[])[]): boolean[] {
    return this.#tables.atomically(() => lists.map((entryWrites) => this.#entryWrite(entryWrites)));
  }

  saveBundle(hash: string, json: string): void {
    this.#tables.atomically(() => {
      this.#tables.bundles.put({ hash, json });
      this.#tables.bundle_states.put({ hash, unused_since: null });
    });
  }

  loadBundle(hash: string): string | undefined {
    return this.#tables.bundles.find({ hash }).at(0)?.json;
  }

  #take(id: string, owner: string, lastEpoch: number): number {
    const epoch = Math.max(lastEpoch + 1, Math.floor(this.#now()));
    this.#tables.rooms.update({ id }, { owner, epoch, listing: null });
    dequeue(this.#tables, id);
    return epoch;
  }

  /** Says whether the room was still the writer's. */
  #write(nodeId: string, write: RoomWrite): boolean {
    const { rooms, logs, mail, reports, bundles, bundle_uses: uses } = this.#tables;
    const { id, epoch, firstSeq, records, keepFromSeq, mailTaken, parting } = write;
    const room = rooms.find({ id, epoch }).at(0);
    // It has no owner after a parting, whose answer may have been lost.
    if (!room || (room.owner ?? nodeId) !== nodeId) return false;
    const lacksCode = records.some(({ code: hash }) => hash && bundles.countBy("hash", { hash }).size === 0);
    if (lacksCode || !logs.append(room.n, firstSeq, records)) return false;
    const changes: Partial<Room> = {};
    for (const [index, { isCheckpoint, code }] of records.entries()) {
      if (isCheckpoint) changes.checkpoint_seq = firstSeq + index;
      if (code) uses.put({ room: room.n, hash: code, seq: firstSeq + index });
    }
    for (const { id, game, json } of write.reports ?? [])
      if (reports.find({ id }).length === 0) reports.put({ id, game, node: nodeId, json });
    if (write.entryWrites) this.#entryWrite(write.entryWrites);
    for (const revision of write.revisions ?? []) {
      const [stored] = this.readEntries(revision.namespace, revision.id);
      if (versionOf(revision) >= versionOf(stored)) this.#entryWrite([revision]);
    }
    if (keepFromSeq !== undefined) {
      logs.delete(room.n, keepFromSeq);
      uses.delete({ room: room.n, seq: { atMost: keepFromSeq - 1 } });
    }
    if (mailTaken !== undefined) mail.delete({ room: room.n, serial: { atMost: mailTaken } });
    if (write.metadata !== undefined) changes.memo = write.metadata;
    if (write.listing !== undefined) changes.listing = write.listing;
    if (write.wakeAtMs !== undefined) changes.wake_at = write.wakeAtMs;
    if (Object.keys(changes).length > 0) rooms.update({ id }, changes);
    if (parting && room.owner !== null) this.#part(room, parting);
    return true;
  }

  #part(room: Room, parting: NonNullable<RoomWrite["parting"]>): void {
    const { rooms, logs, mail } = this.#tables;
    const ending = parting === "end" && { ended_at: this.#now(), wake_at: null };
    rooms.update({ id: room.id }, { owner: null, listing: null, ...ending });
    if (ending) mail.delete({ room: room.n });
    if (logs.nextSeq(room.n) === 0) deleteRoom(this.#tables, room);
    else if (parting !== "release") enqueue(this.#tables, room, ending ? "ended" : "unused", this.#now());
  }

  #entryWrite(entryWrites: readonly EntryWrite[]): boolean {
    const holds = ({ namespace, id, was }: EntryWrite): boolean =>
      was === undefined || was === (this.readEntries(namespace, id).at(0)?.json ?? "");
    if (!entryWrites.every(holds)) return false;
    for (const { namespace, id, json, forMs = 0 } of entryWrites) {
      if (json === undefined) this.#tables.slips.delete({ id, board: namespace });
      else this.#tables.slips.put({ board: namespace, id, json, expires_at: this.#now() + forMs });
    }
    return true;
  }

  #mailFor(owner: string): Mail[] {
    const { rooms, mail } = this.#tables;
    const mailed = [...mail.countBy("room", {}).keys()];
    return (mailed.length === 0 ? [] : rooms.find({ n: { oneOf: mailed }, owner })).flatMap(
      ({ n, game, key }) =>
        mail.find({ room: n }, "serial").map(({ serial, json }) => ({ game, key, serial, json })),
    );
  }

  /** A page at a time, so that rooms which will not open cannot keep the others waiting. */
  #nextDue(games: readonly string[], live: readonly string[]): RoomName[] {
    const { rooms, mail } = this.#tables;
    const orphans = (where: Where<Room>): Room[] =>
      rooms.find({ ...where, owner: { noneOf: live }, game: { oneOf: games } });
    const waking = orphans({ wake_at: { atMost: this.#now() } });
    const mailed = orphans({ n: { oneOf: [...mail.countBy("room", {}).keys()] } });
    const due = [...new Map([...waking, ...mailed].map((room) => [room.n, room])).values()];
    const page = due
      .filter(({ n }) => due.length <= MOST_DUE || n > this.#after.room)
      .sort((a, b) => a.n - b.n)
      .slice(0, MOST_DUE);
    this.#after.room = page.at(MOST_DUE - 1)?.n ?? 0;
    return page.map(({ game, key }) => ({ game, key }));
  }

  /** Takes over those in the next page whose node is dead, and returns the page's that are this node's. */
  #nextReports(nodeId: string, games: readonly string[], live: readonly string[]): StoredReport[] {
    const { reports } = this.#tables;
    const where = { rowid: { above: this.#after.report.get(nodeId) ?? 0 }, game: { oneOf: games } };
    const page = reports.find(where, "rowid", PAGE_REPORTS);
    this.#after.report.set(nodeId, page.at(PAGE_REPORTS - 1)?.rowid ?? 0);
    const own = page.filter(({ node }) => node === nodeId || !live.includes(node));
    for (const { id, node } of own) if (node !== nodeId) reports.update({ id }, { node: nodeId });
    return own.map(({ id, game, json }) => ({ id, game, json }));
  }

  #named({ game, key }: RoomName): Room[] {
    return this.#tables.rooms.find({ key, game }, "n");
  }

  #current({ game, key }: RoomName): Room | undefined {
    return this.#tables.rooms.find({ key, game, ended_at: null }).at(0);
  }

  /** A room whose first owner died before writing to it was never made. */
  #exists(room: Room): boolean {
    return !this.#tables.logs.isEmpty(room.n) || this.#ownerOf(room) !== undefined;
  }

  #neverMade(): string[] {
    const unwritten = this.#tables.rooms.find({ memo: null, ended_at: null });
    return unwritten.filter((room) => !this.#exists(room)).map(({ id }) => id);
  }

  #ownerOf({ owner }: Room): NodeInfo | undefined {
    return owner === null ? undefined : this.#liveNodes({ id: owner }).at(0);
  }

  #liveNodes(where: Where<Rows["nodes"]> = {}): NodeInfo[] {
    const live = this.#tables.nodes.find({ ...where, expires_at: { above: this.#now() } });
    return live.map(({ info }) => JSON.parse(info));
  }
}
