import { statSync } from "node:fs";
import Database from "libsql";
import { JournalMark } from "./sqlite-mark.ts";
import { SCHEMA, SCHEMA_VERSION } from "./sqlite-schema.ts";

/** SQLite cuts the write-ahead log back to this when it starts over, so a longer one has yet to be checkpointed. */
const WAL_BYTES = 4 * 1024 * 1024;
const UNMARKED_PER_LOOK = 8;
/** A larger file would hold up each start for too long. Its damage is found when it is read. */
const MOST_CHECKED_BYTES = 512 * 1024 * 1024;
// FULL, since clients throw their events away on our word that they are durable.
const SETTINGS = "PRAGMA busy_timeout = 2000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";

/** One open journal file, with its statements prepared once. Using it after `close` makes the driver end the process. */
export class SqliteConnection {
  readonly #file: string;
  readonly #mark: JournalMark;
  readonly #database: Database.Database;
  /** Holds the write lock during a checkpoint, which the connection that checkpoints cannot do itself. */
  readonly #locker: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  #hasChanges = false;
  #unmarkedCount = 0;

  constructor(file: string) {
    this.#file = file;
    this.#mark = new JournalMark(file);
    this.#database = new Database(file);
    this.#database.exec(
      `${SETTINGS}; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = ${WAL_BYTES}`,
    );
    const [{ user_version: version }] = this.all<{ user_version: number }>("PRAGMA user_version");
    if (version > SCHEMA_VERSION) throw new Error("a newer Tickwork wrote it. Upgrade Tickwork");
    if (statSync(file).size <= MOST_CHECKED_BYTES) {
      const [{ quick_check: flaw }] = this.all<{ quick_check: string }>("PRAGMA quick_check(1)");
      if (flaw !== "ok") throw new Database.SqliteError(flaw.split("\n").at(-1) ?? flaw, "SQLITE_CORRUPT");
    }
    this.#locker = new Database(file);
    this.#locker.exec(SETTINGS);
    this.atomically(() => {
      this.#database.exec(SCHEMA);
      if (version < SCHEMA_VERSION) this.#database.exec(`PRAGMA user_version = ${SCHEMA_VERSION}`);
      const [latest] = this.all<{ value: number }>("SELECT value FROM counters WHERE name = 'transactions'");
      this.#mark.check(latest?.value ?? 0);
    });
  }

  /** Unless `isMarked` is false, the loss of this transaction would be noticed. That costs one more page. */
  atomically<Result>(work: () => Result, isMarked = true): Result {
    if (this.#database.inTransaction) return work();
    // Unmarked ones come 20 times a second, and a look at the log's size costs a tenth of one.
    const mayCheckpoint = isMarked || ++this.#unmarkedCount % UNMARKED_PER_LOOK === 0;
    if (mayCheckpoint && this.#walBytes() > WAL_BYTES) this.#checkpoint();
    // Only this can meet a lock. A prepared statement that does is not reset by the driver, and fails every later commit.
    this.#database.exec("BEGIN IMMEDIATE");
    try {
      this.#hasChanges = false;
      const result = work();
      const latest = isMarked && this.#hasChanges ? this.#countTransaction() : undefined;
      this.run("COMMIT");
      if (latest) this.#mark.write(latest);
      return result;
    } finally {
      // A full disk may have rolled it back already.
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
    }
  }

  /** Returns how many rows it changed. */
  run(sql: string, ...parameters: unknown[]): number {
    const { changes } = this.#statement(sql).run(parameters.map((parameter) => parameter ?? null));
    this.#hasChanges ||= changes > 0;
    return changes;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#statement(sql).all(parameters) as Row[];
  }

  close(): void {
    // So that the one file is whole, for a copy or a backup.
    this.#checkpoint();
    this.#locker.close();
    this.#database.close();
    this.#mark.close();
  }

  #walBytes(): number {
    return statSync(`${this.#file}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  }

  #countTransaction(): number {
    return this.all<{ value: number }>(
      "INSERT INTO counters VALUES ('transactions', 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value",
    )[0].value;
  }

  /**
   * Before 3.51.3, SQLite can corrupt a file when one connection commits while another checkpoints
   * (sqlite.org/wal.html, "The WAL-Reset Bug"). Nobody can commit while the write lock is held.
   */
  #checkpoint(): void {
    try {
      this.#locker.exec("BEGIN IMMEDIATE");
      this.#database.exec("PRAGMA wal_checkpoint(PASSIVE)");
    } catch {
      // As when SQLite's own checkpoint fails: the log still holds everything, and the next transaction tries again.
    } finally {
      if (this.#locker.inTransaction) this.#locker.exec("ROLLBACK");
    }
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
