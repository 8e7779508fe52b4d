import type { Written } from "../../../core/journal/record.ts";
import type { Logs } from "../tables/tables.ts";
import type { FrameBatch } from "./frame-batch.ts";
import type { SqliteConnection } from "./sqlite-connection.ts";

const COMMITS_PER_FOLD = 40;
/** What a record's key and cell take in the file. */
const RECORD_BYTES = 14;

/** The key of record `?2` of room `?1`. The driver binds numbers as floats, which `<<` and `|` turn back. */
const AT = "(?1 << 36 | ?2)";
const OF_ROOM = `at >= ${AT} AND at < ((?1 + 1) << 36)`;
/** Whether a room is node `?2`'s, at the epoch that an entry of a `FrameBatch` names. */
const IS_WRITERS = "rooms.id = value ->> 0 AND epoch = value ->> 1 AND coalesce(owner, ?2) = ?2";

/** Checkpoints go straight to the table `log`, and frames by way of `tail`. */
export class SqliteLogs implements Logs {
  readonly #sql: SqliteConnection;
  #commits = 0;

  constructor(sql: SqliteConnection) {
    this.#sql = sql;
  }

  /** A commit's frames in one statement. Returns the rooms that are no longer the writer's. */
  appendBatch(nodeId: string, { count, index, bytes }: FrameBatch): string[] {
    if (++this.#commits % COMMITS_PER_FOLD === 0) this.#foldTail();
    const insert = `INSERT INTO tail SELECT n << 36 | (value ->> 2), substr(?3, (value ->> 3) + 1, value ->> 4)
      FROM json_each(?1) CROSS JOIN rooms ON ${IS_WRITERS}`;
    if (count === 0 || this.#sql.run(insert, index, nodeId, blobOf(bytes)) === count) return [];
    return this.#sql
      .all<{ room: string }>(
        `SELECT DISTINCT value ->> 0 AS room FROM json_each(?1) WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE ${IS_WRITERS})`,
        index,
        nodeId,
      )
      .map(({ room }) => room);
  }

  append(room: number, firstSeq: number, records: readonly Written[]): boolean {
    for (const [index, { bytes, isCheckpoint }] of records.entries()) {
      const query = `REPLACE INTO ${isCheckpoint ? "log" : "tail"} VALUES (${AT}, ?3)`;
      this.#sql.run(query, room, firstSeq + index, blobOf(bytes));
    }
    // A file does not go back while it is open.
    return true;
  }

  /** A log starts with a checkpoint, so the tail need not be read. */
  isEmpty(room: number): boolean {
    return this.#sql.all(`SELECT 1 FROM log WHERE ${OF_ROOM} LIMIT 1`, room, 0).length === 0;
  }

  nextSeq(room: number): number {
    this.#foldTail();
    const query = `SELECT at - (?1 << 36) + 1 AS seq FROM log WHERE ${OF_ROOM} ORDER BY at DESC LIMIT 1`;
    return this.#sql.all<{ seq: number }>(query, room, 0).at(0)?.seq ?? 0;
  }

  read(room: number, fromSeq: number): Uint8Array[] {
    this.#foldTail();
    return this.#sql
      .all<{ bytes: ArrayBuffer }>(`SELECT bytes FROM log WHERE ${OF_ROOM} ORDER BY at`, room, fromSeq)
      .map(({ bytes }) => new Uint8Array(bytes));
  }

  size(room: number): number {
    this.#foldTail();
    const query = `SELECT total(length(bytes) + ${RECORD_BYTES}) AS size FROM log WHERE ${OF_ROOM}`;
    return this.#sql.all<{ size: number }>(query, room, 0)[0].size;
  }

  delete(room: number, beforeSeq = 2 ** 36 - 1): void {
    this.#foldTail();
    this.#sql.run(`DELETE FROM log WHERE at >= (?1 << 36) AND at < ${AT}`, room, beforeSeq);
  }

  #foldTail(): void {
    if (this.#sql.all("SELECT 1 FROM tail LIMIT 1").length === 0) return;
    this.#sql.run("INSERT OR IGNORE INTO log SELECT at, bytes FROM tail");
    this.#sql.run("DELETE FROM tail");
  }
}

function blobOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
