// It runs in a worker, which Node loads from source in tests: only syntax that can be stripped, and no imports of ours.
import Database from "libsql";
import type { FrameBatch } from "./frame-batch.ts";
import type {
  Chores,
  Claimed,
  Committed,
  Located,
  Mail,
  NodeInfo,
  Pin,
  RoomName,
  RoomWrite,
  Slip,
  Store,
  StoredReport,
} from "./store.ts";

const SCHEMA_VERSION = 1;
const COMMITS_PER_FOLD = 40;
const MOST_DUE = 50;
const MOST_PURGED = 20;
const REPORTS_PER_SWEEP = 500;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS nodes (id TEXT PRIMARY KEY, url TEXT, info TEXT NOT NULL, expires_at INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS rooms (
    n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, game TEXT NOT NULL, key TEXT NOT NULL,
    owner TEXT, epoch INTEGER NOT NULL DEFAULT 0, checkpoint_seq INTEGER NOT NULL DEFAULT 0,
    memo TEXT, listing TEXT, wake_at INTEGER, ended_at INTEGER
  );
  CREATE INDEX IF NOT EXISTS rooms_by_name ON rooms (game, key);
  CREATE INDEX IF NOT EXISTS rooms_listed ON rooms (game) WHERE listing IS NOT NULL;
  CREATE INDEX IF NOT EXISTS rooms_waking ON rooms (wake_at) WHERE wake_at IS NOT NULL;
  CREATE INDEX IF NOT EXISTS rooms_ended ON rooms (ended_at) WHERE ended_at IS NOT NULL;
  -- The key is the room's number times 2^36 plus the record's, so each room's records lie together.
  CREATE TABLE IF NOT EXISTS log (at INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
  -- New frames wait here in order of arrival, so that a commit writes a page or two and not one for each room.
  CREATE TABLE IF NOT EXISTS tail (at INTEGER NOT NULL, bytes BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS mail (serial INTEGER PRIMARY KEY AUTOINCREMENT, room INTEGER NOT NULL, json TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS mail_by_room ON mail (room);
  CREATE TABLE IF NOT EXISTS reports (id TEXT PRIMARY KEY, game TEXT NOT NULL, node TEXT NOT NULL, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS bundles (hash TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS bundle_states (hash TEXT PRIMARY KEY, unused_since INTEGER);
  -- The last of a room's checkpoints that names a bundle.
  CREATE TABLE IF NOT EXISTS bundle_uses (room INTEGER NOT NULL, hash TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (room, hash));
  CREATE INDEX IF NOT EXISTS bundle_uses_by_hash ON bundle_uses (hash);
  CREATE TABLE IF NOT EXISTS slips (
    board TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL, expires_at INTEGER NOT NULL, PRIMARY KEY (board, id)
  );
  CREATE INDEX IF NOT EXISTS slips_expiring ON slips (expires_at);
  PRAGMA user_version = ${SCHEMA_VERSION};
`;

/** The key of record `?2` of room `?1`. The driver binds numbers as floats, which `<<` and `|` turn back. */
const AT = "(?1 << 36 | ?2)";
const OF_ROOM = `at >= ${AT} AND at < ((?1 + 1) << 36)`;
const LIVE_NODES = "(SELECT id FROM nodes WHERE expires_at > ?1)";
const IS_KNOWN_GAME = "game IN (SELECT value FROM json_each(?2))";
/** Whether a room is at the epoch that an entry of a `FrameBatch` names. */
const IS_WRITERS = "rooms.id = value ->> 0 AND epoch = value ->> 1";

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
export type Synchronous = {
  [Method in keyof Store]: (...parameters: Parameters<Store[Method]>) => Awaited<ReturnType<Store[Method]>>;
};

/** The store in one SQLite file. Several processes on one machine may share it. */
export class SqliteDatabase implements Synchronous {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  #commits = 0;
  /** The row at which the last sweep's page of reports ended. */
  #reportsRead = 0;

  constructor(file: string) {
    this.#database = new Database(file);
    // FULL, since clients throw their events away on our word that they are durable.
    this.#database.exec("PRAGMA busy_timeout = 2000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    const [{ user_version: version }] = this.#all<{ user_version: number }>("PRAGMA user_version");
    if (version > SCHEMA_VERSION) throw new Error("a newer Tickwork wrote it. Upgrade Tickwork");
    if (version < SCHEMA_VERSION) this.#atomically(() => this.#database.exec(SCHEMA));
  }

  beat(node: NodeInfo, leaseMs: number, succeeds: boolean): NodeInfo[] {
    return this.#atomically(() => {
      const nowMs = Date.now();
      this.#run("DELETE FROM nodes WHERE expires_at <= ? OR url = ?", nowMs, succeeds ? node.url : null);
      this.#run(
        "REPLACE INTO nodes VALUES (?, ?, ?, ?)",
        node.id,
        node.url,
        JSON.stringify(node),
        nowMs + leaseMs,
      );
      return this.#all<{ info: string }>("SELECT info FROM nodes").map(({ info }) => JSON.parse(info));
    });
  }

  retire(nodeId: string): void {
    this.#run("DELETE FROM nodes WHERE id = ?", nodeId);
  }

  locate(name: RoomName): Located | undefined {
    const room = this.#latest(name);
    if (!room || room.ended_at !== null) return undefined;
    const owner = this.#liveNode(room.owner);
    return owner || this.#nextSeq(room.n) > 0 ? { id: room.id, owner } : undefined;
  }

  claim(name: RoomName, nodeId: string, freshId?: string): Claimed | Required<Located> | undefined {
    return this.#atomically(() => {
      let room = this.#latest(name);
      if (!room || room.ended_at !== null) {
        if (freshId === undefined) return undefined;
        this.#run("INSERT INTO rooms (id, game, key) VALUES (?, ?, ?)", freshId, name.game, name.key);
        room = this.#latest(name) as RoomRow;
      }
      const owner = room.owner === nodeId ? undefined : this.#liveNode(room.owner);
      if (owner) return { id: room.id, owner };
      this.#foldTail();
      const nextSeq = this.#nextSeq(room.n);
      if (nextSeq === 0 && freshId === undefined) {
        // If the claimer is its owner, it made the claim and then lost the room. It must not hold the key for good.
        this.#run("UPDATE rooms SET owner = NULL WHERE n = ? AND owner = ?", room.n, nodeId);
        return undefined;
      }
      this.#run("UPDATE rooms SET owner = ?, epoch = epoch + 1, listing = NULL WHERE n = ?", nodeId, room.n);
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
    return this.#all("SELECT 1 FROM rooms WHERE id = ? AND ended_at IS NOT NULL", roomId).length > 0;
  }

  commit(nodeId: string, writes: readonly RoomWrite[], batch?: FrameBatch): Committed {
    return this.#atomically(() => {
      const fenced = batch?.count ? this.#writeBatch(batch) : [];
      for (const write of writes) if (!this.#write(nodeId, write)) fenced.push(write.id);
      if (++this.#commits % COMMITS_PER_FOLD === 0) this.#foldTail();
      const mail = this.#all<Mail>(
        "SELECT game, key, serial, json FROM mail CROSS JOIN rooms ON n = room WHERE owner = ? ORDER BY serial",
        nodeId,
      );
      return { fenced, mail };
    });
  }

  post(name: RoomName, json: string, maxWaiting: number): "posted" | "no-such-room" | "full" {
    return this.#atomically(() => {
      if (!this.locate(name)) return "no-such-room";
      const { n } = this.#latest(name) as RoomRow;
      const [{ waiting }] = this.#all<{ waiting: number }>(
        "SELECT count(*) AS waiting FROM mail WHERE room = ?",
        n,
      );
      if (waiting >= maxWaiting) return "full";
      this.#run("INSERT INTO mail (room, json) VALUES (?, ?)", n, json);
      return "posted";
    });
  }

  sweep(nodeId: string, games: readonly string[], keepMs: number): Chores {
    return this.#atomically(() => {
      const nowMs = Date.now();
      const names = JSON.stringify(games);
      const expired = `SELECT n FROM rooms WHERE ended_at <= ? LIMIT ${MOST_PURGED}`;
      for (const { n } of this.#all<RoomRow>(expired, nowMs - keepMs)) this.#delete(n);
      this.#purgeBundles(nowMs, keepMs);
      return {
        due: this.#all<RoomName>(
          `SELECT game, key FROM rooms WHERE n IN (SELECT n FROM rooms WHERE wake_at <= ?1 UNION SELECT room FROM mail)
           AND (owner IS NULL OR owner NOT IN ${LIVE_NODES}) AND ${IS_KNOWN_GAME} ORDER BY random() LIMIT ${MOST_DUE}`,
          nowMs,
          names,
        ),
        reports: this.#nextReports(nodeId, names, nowMs),
      };
    });
  }

  finishReport(id: string): void {
    this.#run("DELETE FROM reports WHERE id = ?", id);
  }

  list(game: string): { key: string; listing: string }[] {
    return this.#all(
      `SELECT key, listing FROM rooms INDEXED BY rooms_listed WHERE game = ?2 AND listing IS NOT NULL AND owner IN ${LIVE_NODES}`,
      Date.now(),
      game,
    );
  }

  readLog(room: RoomName | string): Uint8Array[] | undefined {
    const row =
      typeof room === "string"
        ? this.#all<RoomRow>("SELECT n FROM rooms WHERE id = ?", room).at(0)
        : this.#latest(room);
    return (
      row &&
      this.#atomically(() => {
        this.#foldTail();
        return this.#records(row.n, 0);
      })
    );
  }

  readSlips(board: string, id?: string): Slip[] {
    const sql = "SELECT id, json FROM slips WHERE board = ? AND expires_at > ?";
    return id === undefined
      ? this.#all(sql, board, Date.now())
      : this.#all(`${sql} AND id = ?`, board, Date.now(), id);
  }

  pinSlips(lists: readonly (readonly Pin[])[]): boolean[] {
    const holds = ({ board, id, was }: Pin): boolean =>
      was === undefined || was === (this.readSlips(board, id).at(0)?.json ?? "");
    return this.#atomically(() => {
      const nowMs = Date.now();
      this.#run("DELETE FROM slips WHERE expires_at <= ?", nowMs);
      return lists.map((pins) => {
        if (!pins.every(holds)) return false;
        for (const { board, id, json, forMs = 0 } of pins) {
          if (json === undefined) this.#run("DELETE FROM slips WHERE board = ? AND id = ?", board, id);
          else this.#run("REPLACE INTO slips VALUES (?, ?, ?, ?)", board, id, json, nowMs + forMs);
        }
        return true;
      });
    });
  }

  saveBundle(hash: string, json: string): void {
    this.#atomically(() => {
      this.#run("REPLACE INTO bundles VALUES (?, ?)", hash, json);
      this.#run("REPLACE INTO bundle_states VALUES (?, NULL)", hash);
    });
  }

  loadBundle(hash: string): string | undefined {
    return this.#all<{ json: string }>("SELECT json FROM bundles WHERE hash = ?", hash).at(0)?.json;
  }

  close(): void {
    // So that the one file is whole, for a copy or a backup.
    this.#database.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
    this.#database.close();
  }

  /** Returns the rooms that are no longer the writer's. */
  #writeBatch({ count, index, bytes }: FrameBatch): string[] {
    const { changes } = this.#statement(
      `INSERT INTO tail SELECT n << 36 | (value ->> 2), substr(?2, (value ->> 3) + 1, value ->> 4)
       FROM json_each(?1) CROSS JOIN rooms ON ${IS_WRITERS}`,
    ).run([index, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)]);
    if (changes === count) return [];
    return this.#all<{ room: string }>(
      `SELECT DISTINCT value ->> 0 AS room FROM json_each(?1) WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE ${IS_WRITERS})`,
      index,
    ).map(({ room }) => room);
  }

  /** Says whether the room was still the writer's. */
  #write(nodeId: string, write: RoomWrite): boolean {
    const { id, epoch, firstSeq, records, keepFromSeq, mailTaken, memo, listing, wakeAtMs, parting } = write;
    const n = this.#all<RoomRow>("SELECT n FROM rooms WHERE id = ? AND epoch = ?", id, epoch).at(0)?.n;
    if (n === undefined) return false;
    for (const [index, { bytes, isCheckpoint, code }] of records.entries()) {
      const seq = firstSeq + index;
      const blob = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      this.#run(`REPLACE INTO ${isCheckpoint ? "log" : "tail"} VALUES (${AT}, ?3)`, n, seq, blob);
      if (isCheckpoint) this.#run("UPDATE rooms SET checkpoint_seq = ? WHERE n = ?", seq, n);
      if (code) this.#run("REPLACE INTO bundle_uses VALUES (?, ?, ?)", n, code, seq);
    }
    if (parting || keepFromSeq !== undefined) this.#foldTail();
    for (const report of write.reports ?? []) {
      this.#run(
        "INSERT OR IGNORE INTO reports VALUES (?, ?, ?, ?)",
        report.id,
        report.game,
        nodeId,
        report.json,
      );
    }
    if (keepFromSeq !== undefined) {
      this.#run(`DELETE FROM log WHERE at >= (?1 << 36) AND at < ${AT}`, n, keepFromSeq);
      this.#run("DELETE FROM bundle_uses WHERE room = ? AND seq < ?", n, keepFromSeq);
    }
    if (mailTaken !== undefined) this.#run("DELETE FROM mail WHERE room = ? AND serial <= ?", n, mailTaken);
    if (memo !== undefined) this.#run("UPDATE rooms SET memo = ? WHERE n = ?", memo, n);
    if (listing !== undefined) this.#run("UPDATE rooms SET listing = ? WHERE n = ?", listing, n);
    if (wakeAtMs !== undefined) this.#run("UPDATE rooms SET wake_at = ? WHERE n = ?", wakeAtMs, n);
    if (parting) this.#run("UPDATE rooms SET owner = NULL, listing = NULL WHERE n = ?", n);
    if (parting === "end") {
      this.#run("UPDATE rooms SET ended_at = ?, wake_at = NULL WHERE n = ?", Date.now(), n);
      this.#run("DELETE FROM mail WHERE room = ?", n);
    }
    if (parting && this.#nextSeq(n) === 0) this.#delete(n);
    return true;
  }

  /** Whatever reads or deletes frames calls this first. */
  #foldTail(): void {
    this.#run("INSERT OR IGNORE INTO log SELECT at, bytes FROM tail");
    this.#run("DELETE FROM tail");
  }

  #delete(n: number): void {
    this.#run(`DELETE FROM log WHERE ${OF_ROOM}`, n, 0);
    this.#run("DELETE FROM mail WHERE room = ?", n);
    this.#run("DELETE FROM bundle_uses WHERE room = ?", n);
    this.#run("DELETE FROM rooms WHERE n = ?", n);
  }

  #purgeBundles(nowMs: number, keepMs: number): void {
    const isUsed = `(EXISTS (SELECT 1 FROM bundle_uses WHERE hash = bundle_states.hash)
      OR hash IN (SELECT value FROM nodes, json_each(info, '$.codes') WHERE expires_at > ?1))`;
    this.#run(
      `UPDATE bundle_states SET unused_since = iif(unused_since IS NULL, ?1, NULL) WHERE (unused_since IS NULL) != ${isUsed}`,
      nowMs,
    );
    const stale = "FROM bundle_states WHERE unused_since <= ?";
    this.#run(`DELETE FROM bundles WHERE hash IN (SELECT hash ${stale})`, nowMs - keepMs);
    this.#run(`DELETE ${stale}`, nowMs - keepMs);
  }

  /** Takes over those in the next page whose node is dead, and returns the page's that are this node's. */
  #nextReports(nodeId: string, games: string, nowMs: number): StoredReport[] {
    const after = this.#reportsRead;
    const [{ last, count }] = this.#all<{ last: number | null; count: number }>(
      `SELECT max(n) AS last, count(*) AS count FROM (SELECT rowid AS n FROM reports WHERE rowid > ? ORDER BY rowid LIMIT ${REPORTS_PER_SWEEP})`,
      after,
    );
    this.#reportsRead = count === REPORTS_PER_SWEEP ? Number(last) : 0;
    const inPage = "rowid > ?3 AND rowid <= ?4";
    const parameters = [nowMs, games, after, last, nodeId];
    this.#run(
      `UPDATE reports SET node = ?5 WHERE ${inPage} AND node NOT IN ${LIVE_NODES} AND ${IS_KNOWN_GAME}`,
      ...parameters,
    );
    return this.#all(`SELECT id, game, json FROM reports WHERE ${inPage} AND node = ?5`, ...parameters);
  }

  #latest({ game, key }: RoomName): RoomRow | undefined {
    return this.#all<RoomRow>(
      "SELECT * FROM rooms WHERE game = ? AND key = ? ORDER BY n DESC LIMIT 1",
      game,
      key,
    ).at(0);
  }

  #liveNode(id: string | null): NodeInfo | undefined {
    const found = this.#all<{ info: string }>(
      "SELECT info FROM nodes WHERE id = ? AND expires_at > ?",
      id,
      Date.now(),
    ).at(0);
    return found && JSON.parse(found.info);
  }

  #nextSeq(n: number): number {
    const sql = `SELECT at - (?1 << 36) + 1 AS seq FROM log WHERE ${OF_ROOM} ORDER BY at DESC LIMIT 1`;
    return this.#all<{ seq: number }>(sql, n, 0).at(0)?.seq ?? 0;
  }

  #records(n: number, fromSeq: number): Uint8Array[] {
    const rows = this.#all<{ bytes: ArrayBuffer }>(
      `SELECT bytes FROM log WHERE ${OF_ROOM} ORDER BY at`,
      n,
      fromSeq,
    );
    return rows.map(({ bytes }) => new Uint8Array(bytes));
  }

  #atomically<Result>(work: () => Result): Result {
    this.#run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#run("COMMIT");
      return result;
    } finally {
      // A full disk may have rolled it back already.
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
    }
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #run(sql: string, ...parameters: unknown[]): void {
    this.#statement(sql).run(parameters.map((parameter) => parameter ?? null));
  }

  #all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#statement(sql).all(parameters) as Row[];
  }
}
