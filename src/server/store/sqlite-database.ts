// It runs in a worker, which Node loads from source in tests: it and its imports keep to syntax that can be stripped.
import type { FrameBatch } from "./frame-batch.ts";
import { loadBundle, purgeBundles, saveBundle } from "./sqlite-bundles.ts";
import { SqliteConnection } from "./sqlite-connection.ts";
import { SqliteReports } from "./sqlite-reports.ts";
import { IS_KNOWN_GAME, LIVE_NODES } from "./sqlite-schema.ts";
import { pinSlips, readSlips } from "./sqlite-slips.ts";
import type {
  Chores,
  Claimed,
  Committed,
  GameCounts,
  Located,
  Mail,
  NodeInfo,
  Pin,
  RoomName,
  RoomWrite,
  Slip,
  Store,
} from "./store.ts";

const COMMITS_PER_FOLD = 40;
const MOST_DUE = 50;
/** For each sweep: more than end in a second on a full node. */
const MOST_PURGED = 100;

/** The key of record `?2` of room `?1`. The driver binds numbers as floats, which `<<` and `|` turn back. */
const AT = "(?1 << 36 | ?2)";
const OF_ROOM = `at >= ${AT} AND at < ((?1 + 1) << 36)`;
/** Whether a room is at the epoch that an entry of a `FrameBatch` names. */
const IS_WRITERS = "rooms.id = value ->> 0 AND epoch = value ->> 1";
/** Whether `locate` finds a room at the time `?1`. */
const IS_OPEN = `ended_at IS NULL AND (owner IN ${LIVE_NODES} OR EXISTS (SELECT 1 FROM log WHERE at >= n << 36 AND at < (n + 1) << 36))`;

interface RoomRow {
  readonly n: number;
  readonly id: string;
  readonly owner: string | null;
  readonly epoch: number;
  readonly checkpoint_seq: number;
  readonly memo: string | null;
  readonly wake_at: number | null;
  readonly ended_at: number | null;
}

/** A store's methods, answering at once. */
type Synchronous = {
  [Method in keyof Store]: (...parameters: Parameters<Store[Method]>) => Awaited<ReturnType<Store[Method]>>;
};

/** The store in one SQLite file. Several processes on one machine may share it. */
export class SqliteDatabase implements Synchronous {
  readonly #sql: SqliteConnection;
  readonly #reports: SqliteReports;
  #commits = 0;

  constructor(file: string) {
    this.#sql = new SqliteConnection(file);
    this.#reports = new SqliteReports(this.#sql);
  }

  beat(node: NodeInfo, leaseMs: number, succeeds: boolean): NodeInfo[] {
    return this.#sql.atomically(() => {
      const nowMs = Date.now();
      this.#sql.run("DELETE FROM nodes WHERE expires_at <= ? OR url = ?", nowMs, succeeds ? node.url : null);
      this.#sql.run(
        "REPLACE INTO nodes VALUES (?, ?, ?, ?)",
        node.id,
        node.url,
        JSON.stringify(node),
        nowMs + leaseMs,
      );
      return this.#sql.all<{ info: string }>("SELECT info FROM nodes").map(({ info }) => JSON.parse(info));
    });
  }

  retire(nodeId: string): void {
    this.#sql.run("DELETE FROM nodes WHERE id = ?", nodeId);
  }

  locate(name: RoomName): Located | undefined {
    const room = this.#latest(name);
    if (!room || room.ended_at !== null) return undefined;
    const owner = this.#liveNode(room.owner);
    return owner || this.#nextSeq(room.n) > 0 ? { id: room.id, owner } : undefined;
  }

  claim(name: RoomName, nodeId: string, freshId?: string): Claimed | Required<Located> | undefined {
    return this.#sql.atomically(() => {
      let room = this.#latest(name);
      if (!room || room.ended_at !== null) {
        if (freshId === undefined) return undefined;
        this.#sql.run("INSERT INTO rooms (id, game, key) VALUES (?, ?, ?)", freshId, name.game, name.key);
        room = this.#latest(name) as RoomRow;
      }
      const owner = room.owner === nodeId ? undefined : this.#liveNode(room.owner);
      if (owner) return { id: room.id, owner };
      this.#foldTail();
      const nextSeq = this.#nextSeq(room.n);
      if (nextSeq === 0 && freshId === undefined) {
        // If the claimer is its owner, it made the claim and then lost the room. It must not hold the key for good.
        this.#sql.run("UPDATE rooms SET owner = NULL WHERE n = ? AND owner = ?", room.n, nodeId);
        return undefined;
      }
      this.#sql.run(
        "UPDATE rooms SET owner = ?, epoch = epoch + 1, listing = NULL WHERE n = ?",
        nodeId,
        room.n,
      );
      const records = this.#records(room.n, room.checkpoint_seq);
      const { id, epoch, memo, wake_at: wakeAtMs } = room;
      return {
        id,
        epoch: epoch + 1,
        nextSeq,
        records,
        memo: memo ?? undefined,
        wakeAtMs: wakeAtMs ?? undefined,
      };
    });
  }

  hasEnded(roomId: string): boolean {
    return this.#sql.all("SELECT 1 FROM rooms WHERE id = ? AND ended_at IS NOT NULL", roomId).length > 0;
  }

  commit(nodeId: string, writes: readonly RoomWrite[], batch?: FrameBatch): Committed {
    return this.#sql.atomically(() => {
      const fenced = batch?.count ? this.#writeBatch(batch) : [];
      for (const write of writes) if (!this.#write(nodeId, write)) fenced.push(write.id);
      if (++this.#commits % COMMITS_PER_FOLD === 0) this.#foldTail();
      const mail = this.#sql.all<Mail>(
        "SELECT game, key, serial, json FROM mail CROSS JOIN rooms ON n = room WHERE owner = ? ORDER BY serial",
        nodeId,
      );
      return { fenced, mail };
    });
  }

  post(name: RoomName, json: string, maxWaiting: number): "posted" | "no-such-room" | "full" {
    return this.#sql.atomically(() => {
      if (!this.locate(name)) return "no-such-room";
      const { n } = this.#latest(name) as RoomRow;
      const [{ waiting }] = this.#sql.all<{ waiting: number }>(
        "SELECT count(*) AS waiting FROM mail WHERE room = ?",
        n,
      );
      if (waiting >= maxWaiting) return "full";
      this.#sql.run("INSERT INTO mail (room, json) VALUES (?, ?)", n, json);
      return "posted";
    });
  }

  sweep(nodeId: string, games: readonly string[], keepMs: number): Chores {
    return this.#sql.atomically(() => {
      const nowMs = Date.now();
      const names = JSON.stringify(games);
      const expired = `SELECT n FROM rooms WHERE ended_at <= ? LIMIT ${MOST_PURGED}`;
      for (const { n } of this.#sql.all<RoomRow>(expired, nowMs - keepMs)) this.#delete(n);
      this.#sql.run("DELETE FROM slips WHERE expires_at <= ?", nowMs);
      purgeBundles(this.#sql, nowMs, keepMs);
      return {
        due: this.#sql.all<RoomName>(
          `SELECT game, key FROM rooms WHERE n IN (SELECT n FROM rooms WHERE wake_at <= ?1 UNION SELECT room FROM mail)
           AND (owner IS NULL OR owner NOT IN ${LIVE_NODES}) AND ${IS_KNOWN_GAME} ORDER BY random() LIMIT ${MOST_DUE}`,
          nowMs,
          names,
        ),
        reports: this.#reports.nextPage(nodeId, names, nowMs),
      };
    });
  }

  finishReport(id: string): void {
    this.#reports.finish(id);
  }

  countReports(roomId: string): number {
    // A full stop is the character after the hyphen.
    const query = "SELECT count(*) AS count FROM reports WHERE id > ?1 || '-' AND id < ?1 || '.'";
    return this.#sql.all<{ count: number }>(query, roomId)[0].count;
  }

  games(): GameCounts[] {
    return this.#sql.all(
      `SELECT game, sum(room) AS rooms, sum(1 - room) AS reports FROM
       (SELECT game, 1 AS room FROM rooms WHERE ${IS_OPEN} UNION ALL SELECT game, 0 FROM reports) GROUP BY game`,
      Date.now(),
    );
  }

  keys(game: string): string[] {
    const query = `SELECT key FROM rooms WHERE game = ?2 AND ${IS_OPEN}`;
    return this.#sql.all<RoomName>(query, Date.now(), game).map(({ key }) => key);
  }

  list(game: string): { key: string; listing: string }[] {
    return this.#sql.all(
      `SELECT key, listing FROM rooms INDEXED BY rooms_listed WHERE game = ?2 AND listing IS NOT NULL AND owner IN ${LIVE_NODES}`,
      Date.now(),
      game,
    );
  }

  readLog(room: RoomName | string): Uint8Array[] | undefined {
    const row =
      typeof room === "string"
        ? this.#sql.all<RoomRow>("SELECT n FROM rooms WHERE id = ?", room).at(0)
        : this.#latest(room);
    return (
      row &&
      this.#sql.atomically(() => {
        this.#foldTail();
        return this.#records(row.n, 0);
      })
    );
  }

  readSlips(board: string, id?: string): Slip[] {
    return readSlips(this.#sql, board, id);
  }

  pinSlips(lists: readonly (readonly Pin[])[]): boolean[] {
    return this.#sql.atomically(() => lists.map((pins) => pinSlips(this.#sql, pins)));
  }

  saveBundle(hash: string, json: string): void {
    saveBundle(this.#sql, hash, json);
  }

  loadBundle(hash: string): string | undefined {
    return loadBundle(this.#sql, hash);
  }

  close(): void {
    this.#sql.close();
  }

  /** Returns the rooms that are no longer the writer's. */
  #writeBatch({ count, index, bytes }: FrameBatch): string[] {
    const changes = this.#sql.run(
      `INSERT INTO tail SELECT n << 36 | (value ->> 2), substr(?2, (value ->> 3) + 1, value ->> 4)
       FROM json_each(?1) CROSS JOIN rooms ON ${IS_WRITERS}`,
      index,
      Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    );
    if (changes === count) return [];
    return this.#sql
      .all<{ room: string }>(
        `SELECT DISTINCT value ->> 0 AS room FROM json_each(?1) WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE ${IS_WRITERS})`,
        index,
      )
      .map(({ room }) => room);
  }

  /** Says whether the room was still the writer's. */
  #write(nodeId: string, write: RoomWrite): boolean {
    const { id, epoch, firstSeq, records, keepFromSeq, mailTaken, memo, listing, wakeAtMs, parting } = write;
    const n = this.#sql.all<RoomRow>("SELECT n FROM rooms WHERE id = ? AND epoch = ?", id, epoch).at(0)?.n;
    if (n === undefined) return false;
    for (const [index, { bytes, isCheckpoint, code }] of records.entries()) {
      const seq = firstSeq + index;
      const blob = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      this.#sql.run(`REPLACE INTO ${isCheckpoint ? "log" : "tail"} VALUES (${AT}, ?3)`, n, seq, blob);
      if (isCheckpoint) this.#sql.run("UPDATE rooms SET checkpoint_seq = ? WHERE n = ?", seq, n);
      if (code) this.#sql.run("REPLACE INTO bundle_uses VALUES (?, ?, ?)", n, code, seq);
    }
    if (parting || keepFromSeq !== undefined) this.#foldTail();
    for (const report of write.reports ?? []) this.#reports.add(report, nodeId);
    if (write.pins) pinSlips(this.#sql, write.pins);
    if (keepFromSeq !== undefined) {
      this.#sql.run(`DELETE FROM log WHERE at >= (?1 << 36) AND at < ${AT}`, n, keepFromSeq);
      this.#sql.run("DELETE FROM bundle_uses WHERE room = ? AND seq < ?", n, keepFromSeq);
    }
    if (mailTaken !== undefined)
      this.#sql.run("DELETE FROM mail WHERE room = ? AND serial <= ?", n, mailTaken);
    if (memo !== undefined) this.#sql.run("UPDATE rooms SET memo = ? WHERE n = ?", memo, n);
    if (listing !== undefined) this.#sql.run("UPDATE rooms SET listing = ? WHERE n = ?", listing, n);
    if (wakeAtMs !== undefined) this.#sql.run("UPDATE rooms SET wake_at = ? WHERE n = ?", wakeAtMs, n);
    if (parting) this.#sql.run("UPDATE rooms SET owner = NULL, listing = NULL WHERE n = ?", n);
    if (parting === "end") {
      this.#sql.run("UPDATE rooms SET ended_at = ?, wake_at = NULL WHERE n = ?", Date.now(), n);
      this.#sql.run("DELETE FROM mail WHERE room = ?", n);
    }
    if (parting && this.#nextSeq(n) === 0) this.#delete(n);
    return true;
  }

  /** Whatever reads or deletes frames calls this first. */
  #foldTail(): void {
    this.#sql.run("INSERT OR IGNORE INTO log SELECT at, bytes FROM tail");
    this.#sql.run("DELETE FROM tail");
  }

  #delete(n: number): void {
    this.#sql.run(`DELETE FROM log WHERE ${OF_ROOM}`, n, 0);
    this.#sql.run("DELETE FROM mail WHERE room = ?", n);
    this.#sql.run("DELETE FROM bundle_uses WHERE room = ?", n);
    this.#sql.run("DELETE FROM rooms WHERE n = ?", n);
  }

  #latest({ game, key }: RoomName): RoomRow | undefined {
    return this.#sql
      .all<RoomRow>("SELECT * FROM rooms WHERE game = ? AND key = ? ORDER BY n DESC LIMIT 1", game, key)
      .at(0);
  }

  #liveNode(id: string | null): NodeInfo | undefined {
    const found = this.#sql
      .all<{ info: string }>("SELECT info FROM nodes WHERE id = ? AND expires_at > ?", id, Date.now())
      .at(0);
    return found && JSON.parse(found.info);
  }

  #nextSeq(n: number): number {
    const sql = `SELECT at - (?1 << 36) + 1 AS seq FROM log WHERE ${OF_ROOM} ORDER BY at DESC LIMIT 1`;
    return this.#sql.all<{ seq: number }>(sql, n, 0).at(0)?.seq ?? 0;
  }

  #records(n: number, fromSeq: number): Uint8Array[] {
    const rows = this.#sql.all<{ bytes: ArrayBuffer }>(
      `SELECT bytes FROM log WHERE ${OF_ROOM} ORDER BY at`,
      n,
      fromSeq,
    );
    return rows.map(({ bytes }) => new Uint8Array(bytes));
  }
}
